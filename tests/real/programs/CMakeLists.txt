# Our Kokkos programs on their own, so that a test can build them against a peer's Kokkos.
cmake_minimum_required(VERSION 3.20)
project(real_programs LANGUAGES CXX)

add_subdirectory(../../../examples/cg example)
set_target_properties(cg PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Only the benchmark of the advice needs it.
add_executable(waste EXCLUDE_FROM_ALL ../../../examples/waste/waste.cpp)
target_link_libraries(waste PRIVATE ko_kokkos)

get_directory_property(kokkos_options DIRECTORY ../../../examples/cg DEFINITION Kokkos_OPTIONS)
if(TUNING IN_LIST kokkos_options)
  add_executable(tiles ../../../examples/tiles/tiles.cpp)
  target_link_libraries(tiles PRIVATE ko_kokkos)
endif()

find_package(Threads REQUIRED)
foreach(program awkward empty_work instances job many_events phases)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE ko_kokkos Threads::Threads)
endforeach()

add_executable(code_program ../../code/program.cpp)
target_compile_options(code_program PRIVATE -g1)
target_include_directories(code_program PRIVATE ../../..)
target_link_libraries(code_program PRIVATE ko_kokkos ${CMAKE_DL_LIBS})
