if(NOT TARGET ko_cli_support)
  return()
endif()

ko_add_test(many
  SOURCES markdown_test.cpp scaling_test.cpp survey_test.cpp
  LIBRARIES ko_cli_support nlohmann_json::nlohmann_json
  NEEDS kokkos-overlay)
ko_add_test_tool(stale_reads stale_reads.cpp)
add_dependencies(test_many stale_reads)
if(LibArchive_FOUND)
  ko_add_test_sources(many files_test.cpp)
endif()
