if(NOT TARGET cg OR NOT TARGET kokkos-overlay OR NOT TARGET kp_filter OR Kokkos_ENABLE_CUDA)
  return()
endif()

# The same code is a program, and a module for Python.
add_library(job_steps OBJECT ../real/programs/job.cpp)
target_link_libraries(job_steps PUBLIC ko_kokkos)
add_executable(job)
target_link_libraries(job PRIVATE job_steps)

ko_add_test(jobs
  SOURCES harm_test.cpp on_error_test.cpp process_test.cpp runs_test.cpp slow_disk.cpp
  LIBRARIES ko_workloads ko_profile ko_virtual_time
  NEEDS job many_events kokkos-overlay current_probe)
foreach(target sdk_0_1_probe static_host)
  if(TARGET ${target})
    add_dependencies(test_jobs ${target})
  endif()
endforeach()

if(TRILINOS_KOKKOS_CORE MATCHES "[.]so$" AND NOT KOKKOS_OVERLAYS_SANITIZE)
  add_library(job_module MODULE)
  target_link_libraries(job_module PRIVATE job_steps)
  set_target_properties(job_module PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-tools")
  add_dependencies(test_jobs job_module)
endif()
