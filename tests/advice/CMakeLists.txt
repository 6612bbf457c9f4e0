if(NOT TARGET kokkos-overlay)
  return()
endif()

# The benchmark runs these programs too.
add_library(ko_advised_runs STATIC advised_run.cpp)
target_link_libraries(ko_advised_runs PUBLIC ko_test_host PRIVATE nlohmann_json::nlohmann_json)
ko_optimize_less(ko_advised_runs)
# The advice is then the same with and without debug information.
target_link_options(ko_advised_runs INTERFACE "LINKER:--build-id=none")
add_dependencies(ko_advised_runs kokkos-overlay)
if(TARGET waste)
  add_dependencies(ko_advised_runs waste)
endif()

ko_add_test(advice
  SOURCES advice_test.cpp backends_test.cpp
  LIBRARIES ko_advised_runs ko_profile ko_virtual_time)
if(TARGET waste AND NOT Kokkos_ENABLE_CUDA)
  target_compile_definitions(test_advice PRIVATE KO_HAS_EXAMPLE)
endif()
