# Defines ko_kokkos, and ko_kokkos_kernels where that is found too. A Kokkos named by Kokkos_DIR or
# Kokkos_ROOT wins; otherwise Debian's is used.
#
# Debian's CMake package is broken, and a plain find_package(Kokkos) picks it even when Kokkos_ROOT
# points elsewhere. So the search is kept to the named place, and Debian's files are found by hand.

include(LeftOut)

foreach(variable Kokkos_DIR Kokkos_ROOT)
  if(NOT ${variable} AND DEFINED ENV{${variable}})
    set(${variable} "$ENV{${variable}}")
  endif()
endforeach()

if(Kokkos_DIR OR Kokkos_ROOT)
  find_package(Kokkos REQUIRED CONFIG NO_DEFAULT_PATH PATHS ${Kokkos_DIR} ${Kokkos_ROOT})
  add_library(ko_kokkos INTERFACE)
  target_link_libraries(ko_kokkos INTERFACE Kokkos::kokkos)
  # A CUDA Kokkos puts a launcher of its own before each command, to swap the compiler for nvcc.
  # With ccache in between it does not see the compiler.
  get_property(kokkos_launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  if(kokkos_launcher MATCHES kokkos_launch_compiler)
    set(CMAKE_CXX_COMPILER_LAUNCHER "")
  endif()
  return()
endif()

find_path(TRILINOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos)
find_library(TRILINOS_KOKKOS_CORE trilinos_kokkoscore)
find_library(TRILINOS_KOKKOS_CONTAINERS trilinos_kokkoscontainers)
find_library(TRILINOS_KOKKOS_KERNELS trilinos_kokkoskernels)

if(NOT TRILINOS_INCLUDE_DIR OR NOT TRILINOS_KOKKOS_CORE)
  ko_left_out("the Kokkos examples and their tests" Kokkos libtrilinos-kokkos-dev)
  return()
endif()
add_library(ko_kokkos INTERFACE)
target_include_directories(ko_kokkos SYSTEM INTERFACE "${TRILINOS_INCLUDE_DIR}")
target_link_libraries(ko_kokkos INTERFACE "${TRILINOS_KOKKOS_CORE}" ${CMAKE_DL_LIBS})

if(NOT TRILINOS_KOKKOS_KERNELS)
  ko_left_out(kernels_cg "Kokkos Kernels" libtrilinos-kokkos-kernels-dev)
  return()
endif()
add_library(ko_kokkos_kernels INTERFACE)
target_link_libraries(ko_kokkos_kernels INTERFACE
  "${TRILINOS_KOKKOS_KERNELS}" "${TRILINOS_KOKKOS_CONTAINERS}" ko_kokkos)
