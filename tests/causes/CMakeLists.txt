if(NOT TARGET ko_advised_runs)
  return()
endif()

ko_add_test(causes
  SOURCES diagnosis_test.cpp memory_test.cpp placement_test.cpp probe_test.cpp process_test.cpp
  LIBRARIES ko_advised_runs ko_cli_support ko_process_probe ko_virtual_time ko_workloads)
if(TARGET job)
  ko_add_test_sources(causes real_test.cpp)
  add_dependencies(test_causes job)
endif()
