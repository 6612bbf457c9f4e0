# What an example needs to be built on its own. It defines the program ${PROJECT_NAME}.
set(CMAKE_CXX_STANDARD 17 CACHE STRING "C++ standard")
set(CMAKE_CXX_EXTENSIONS OFF)  # nvcc has none.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/../cmake")
include(ChooseKokkos)
if(NOT TARGET ko_kokkos)
  message(FATAL_ERROR "${PROJECT_NAME} needs Kokkos: set Kokkos_DIR or Kokkos_ROOT.")
endif()

add_executable(${PROJECT_NAME} ${PROJECT_NAME}.cpp)
target_compile_options(${PROJECT_NAME} PRIVATE -g1)
target_link_libraries(${PROJECT_NAME} PRIVATE ko_kokkos)
