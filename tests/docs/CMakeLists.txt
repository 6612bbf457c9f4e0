# The page covers every overlay, so it can be made and checked only where all are built.
if(TARGET kp_filter AND TARGET kp_nsight)
  add_executable(settings_page settings_page.cpp)
  target_link_libraries(settings_page PRIVATE ko_test_host)
  ko_add_test(docs SOURCES docs_test.cpp NEEDS settings_page)
endif()
