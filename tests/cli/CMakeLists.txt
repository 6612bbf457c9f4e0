if(NOT TARGET kokkos-overlay)
  return()
endif()

add_library(ko_test_cli STATIC support.cpp)
target_link_libraries(ko_test_cli PUBLIC ko_test_main ko_profile_reader)

ko_add_test(cli
  SOURCES test_diff.cpp test_input.cpp test_merge.cpp test_page.cpp test_report.cpp
  LIBRARIES ko_test_cli nlohmann_json::nlohmann_json
  NEEDS kokkos-overlay)
