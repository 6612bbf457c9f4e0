# Each program prints ratios that it measured side by side. `./dev bench` runs them.
if(NOT TARGET ko_workloads)
  return()
endif()

if(TARGET ko_gpu_platform)
  add_executable(bench_gpu gpu.cpp)
  target_link_libraries(bench_gpu PRIVATE ko_gpu_platform)
endif()

# Times under a sanitizer mean nothing. Only the benchmark above has tests of its own.
if(KOKKOS_OVERLAYS_SANITIZE)
  return()
endif()

function(ko_add_benchmark name source)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE ko_workloads ${ARGN})
endfunction()

ko_add_benchmark(launch launch_cost.cpp)
ko_add_benchmark(device device_slowdown.cpp)
ko_add_benchmark(statistics statistics.cpp ko_tables ko_virtual_time)
ko_add_benchmark(host host_errors.cpp ko_profile)
ko_add_benchmark(job long_job.cpp)
ko_add_benchmark(tuner tuner.cpp)

if(TARGET ko_kokkos AND Kokkos_ENABLE_SERIAL OR TRILINOS_KOKKOS_CORE)
  add_executable(empty_work ../tests/real/programs/empty_work.cpp)
  target_link_libraries(empty_work PRIVATE ko_kokkos)
  ko_add_benchmark(kokkos kokkos_cost.cpp)
  add_dependencies(bench_kokkos empty_work)
endif()

if(TARGET many_events)
  ko_add_benchmark(cost whole_cost.cpp ko_profile)
  add_dependencies(bench_cost many_events)
endif()

if(TARGET ko_kokkos_kernels)
  add_executable(kernels_cg kernels_cg.cpp)
  target_link_libraries(kernels_cg PRIVATE ko_kokkos_kernels)
  ko_add_benchmark(solver solver_slowdown.cpp)
  add_dependencies(bench_solver kernels_cg)
endif()

if(TARGET halo)
  add_executable(mpi_calls mpi_calls.cpp)
  target_link_libraries(mpi_calls PRIVATE ko_test_host ko_mpi::openmpi)
  ko_add_benchmark(mpi mpi_cost.cpp ko_profile)
  add_dependencies(bench_mpi halo mpi_calls)
endif()

if(TARGET kokkos-overlay)
  add_executable(bench_advice advice.cpp)
  target_link_libraries(bench_advice PRIVATE ko_advised_runs ko_virtual_time)
  add_executable(bench_diff diff_rates.cpp)
  target_link_libraries(bench_diff PRIVATE ko_test_process ko_analysis)
  add_executable(bench_merge merge_scale.cpp)
  target_link_libraries(bench_merge PRIVATE ko_test_process ko_profile)
  add_dependencies(bench_merge kokkos-overlay)
endif()

# These only start other programs, so their own speed is in no figure.
foreach(name IN ITEMS advice cost gpu kokkos mpi solver)
  if(TARGET bench_${name})
    target_compile_options(bench_${name} PRIVATE -O0)
  endif()
endforeach()
