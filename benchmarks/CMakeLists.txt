# Each program prints ratios that it measured side by side. `./dev bench` runs them.

if(TARGET kokkos-overlay)
  add_executable(bench_merge merge_scale.cpp)
  target_link_libraries(bench_merge PRIVATE ko_test_process ko_profile_reader)
  add_dependencies(bench_merge kokkos-overlay)
endif()
