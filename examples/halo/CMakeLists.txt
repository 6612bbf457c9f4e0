# The solver on its own: cmake -S examples/halo -B build-halo -DKokkos_ROOT=<prefix>
cmake_minimum_required(VERSION 3.20)
project(halo LANGUAGES CXX)

include(../Standalone.cmake)
find_package(MPI REQUIRED COMPONENTS CXX)
target_link_libraries(halo PRIVATE MPI::MPI_CXX)
