# The solver on its own: cmake -S examples/cg -B build-cg -DKokkos_ROOT=<prefix>
cmake_minimum_required(VERSION 3.20)
project(cg LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17 CACHE STRING "C++ standard")
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(Dependencies)
include(ChooseKokkos)

add_executable(cg cg.cpp)
target_link_libraries(cg PRIVATE ko_kokkos)
