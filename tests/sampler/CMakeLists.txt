# Workloads on the simulated device, which the benchmarks run too.
add_library(ko_workloads STATIC sampled_run.cpp workloads.cpp)
target_link_libraries(ko_workloads PUBLIC ko_test_host nlohmann_json::nlohmann_json)
ko_optimize_less(ko_workloads)

ko_add_test(sampler
  SOURCES
    accuracy_test.cpp
    cupti_test.cpp
    fast_path_test.cpp
    host_times_test.cpp
    long_regions_test.cpp
    picking_test.cpp
    profile_test.cpp
    resources_test.cpp
    rows_test.cpp
    settings_test.cpp
    summary_test.cpp
    unsafe_fences_test.cpp
    watch_test.cpp
    whole_run_test.cpp
  LIBRARIES ko_workloads ko_policy ko_profile ko_virtual_time)
add_executable(launch_with_driver launch_with_driver.cpp)
target_link_libraries(launch_with_driver PRIVATE ko_test_host)
add_dependencies(test_sampler launch_with_driver)
set_source_files_properties(cupti_test.cpp PROPERTIES
  COMPILE_DEFINITIONS KO_REAL_CUPTI="${CUDA_cupti_LIBRARY}")
if(TARGET kokkos-overlay)
  add_dependencies(test_sampler kokkos-overlay)
endif()

# The layers by themselves, without a plugin around them.
ko_add_test(sampler_layers
  SOURCES estimate_test.cpp flush_schedule_test.cpp policy_test.cpp tables_test.cpp timer_test.cpp
    ../../sampler/output/flush_schedule.cpp  # The rest of its library needs a plugin.
  LIBRARIES ko_workloads ko_tables
  LABEL sampler)
