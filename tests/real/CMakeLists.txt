# Under a CUDA Kokkos the programs need a device: tests/gpu has those tests.
if(NOT TARGET cg OR Kokkos_ENABLE_CUDA)
  return()
endif()

foreach(program awkward many_events phases)
  add_executable(${program} programs/${program}.cpp)
  target_link_libraries(${program} PRIVATE ko_kokkos Threads::Threads)
endforeach()

ko_add_test(real
  SOURCES kokkos_test.cpp lightning_test.cpp tools_test.cpp whole_run_test.cpp
  LIBRARIES ko_workloads ko_profile
  NEEDS awkward cg many_events phases)
target_compile_definitions(test_real PRIVATE "KO_KOKKOS_TUNES=$<IN_LIST:TUNING,${Kokkos_OPTIONS}>")
