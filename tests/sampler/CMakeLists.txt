# Workloads on the simulated device, which the benchmarks run too.
add_library(ko_workloads STATIC sampled_run.cpp workloads.cpp)
target_link_libraries(ko_workloads PUBLIC ko_test_host nlohmann_json::nlohmann_json)

ko_add_test(sampler
  SOURCES
    accuracy_test.cpp
    estimate_test.cpp
    fast_path_test.cpp
    picking_test.cpp
    profile_test.cpp
    rows_test.cpp
    settings_test.cpp
    summary_test.cpp
  LIBRARIES ko_workloads ko_sampling ko_virtual_time)
