ko_add_test(chainer
  SOURCES fence_test.cpp forwarding_test.cpp loading_test.cpp program_test.cpp text_test.cpp
  LIBRARIES ko_test_host)

# Compiling it is the test.
if(TARGET ko_kokkos)
  add_library(interface_layout OBJECT interface_layout.cpp)
  target_include_directories(interface_layout PRIVATE "${PROJECT_SOURCE_DIR}/common/include")
  target_link_libraries(interface_layout PRIVATE ko_kokkos)
endif()
