# Under a CUDA Kokkos the programs need a device: tests/gpu has those tests.
if(NOT TARGET cg OR Kokkos_ENABLE_CUDA)
  return()
endif()

add_executable(awkward programs/awkward.cpp)
target_link_libraries(awkward PRIVATE ko_kokkos Threads::Threads)

ko_add_test(real SOURCES kokkos_test.cpp tools_test.cpp LIBRARIES ko_workloads NEEDS awkward cg)
