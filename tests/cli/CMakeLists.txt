if(NOT TARGET kokkos-overlay)
  return()
endif()

add_library(ko_cli_support STATIC page.cpp support.cpp)
target_link_libraries(ko_cli_support PUBLIC ko_test_main ko_profile nlohmann_json::nlohmann_json)

ko_add_test(cli
  SOURCES diff_test.cpp input_test.cpp merge_test.cpp page_test.cpp report_test.cpp
    tau_test.cpp whole_run_test.cpp
    diff_support.cpp diff_names_test.cpp diff_rates_test.cpp diff_whole_run_test.cpp
  LIBRARIES ko_cli_support
  NEEDS kokkos-overlay)

if(NOT TARGET kp_filter)
  return()
endif()
ko_add_test_sources(cli names_test.cpp record_test.cpp)
add_dependencies(test_cli ko_plugins ko_test_tools)
ko_add_test_sources(cli history_test.cpp status_test.cpp)
target_link_libraries(test_cli PRIVATE ko_workloads ko_virtual_time)

foreach(version 3.6 3.7 4.6 13 16)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/kokkos-${version}")
  add_library(kokkos_${version} SHARED kokkos_by_name.cpp)
  target_compile_definitions(kokkos_${version} PRIVATE LIBRARY)
  set_target_properties(kokkos_${version} PROPERTIES
    OUTPUT_NAME kokkoscore SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY "${folder}")
  add_executable(links_kokkos_${version} kokkos_by_name.cpp)
  target_link_libraries(links_kokkos_${version} PRIVATE kokkos_${version})
  set_target_properties(links_kokkos_${version} PROPERTIES
    OUTPUT_NAME program RUNTIME_OUTPUT_DIRECTORY "${folder}")
  add_dependencies(test_cli links_kokkos_${version})
endforeach()

if(TARGET cg)
  ko_add_test_sources(cli real_runs_test.cpp)
  target_link_libraries(test_cli PRIVATE ko_test_host)
  add_dependencies(test_cli cg)
  if(NOT Kokkos_ENABLE_CUDA)
    add_executable(hanging hanging.cpp)
    target_link_libraries(hanging PRIVATE ko_kokkos)
    add_dependencies(test_cli hanging)
  endif()
endif()
