# Defines ko_mpi::openmpi and ko_mpi::mpich for those of the two that are installed, and lists their
# names in KO_MPIS. Only examples, tests and benchmarks use them: the product needs no MPI to build.
# CMake's own FindMPI finds only one.

include(LeftOut)
find_package(PkgConfig QUIET)

set(KO_MPIS "")
foreach(entry IN ITEMS "openmpi;ompi-c" "mpich;mpich")
  list(GET entry 0 name)
  list(GET entry 1 module)
  if(PkgConfig_FOUND AND NOT CMAKE_CROSSCOMPILING)
    pkg_check_modules(KO_${name} QUIET ${module})
  endif()
  find_program(KO_${name}_LAUNCHER mpirun.${name})
  if(NOT KO_${name}_FOUND OR NOT KO_${name}_LAUNCHER)
    ko_left_out("the programs for ${name}" ${name} lib${name}-dev)
    continue()
  endif()
  list(GET KO_${name}_LINK_LIBRARIES 0 library)
  add_library(ko_mpi::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(ko_mpi::${name} INTERFACE ${KO_${name}_INCLUDE_DIRS})
  target_compile_definitions(ko_mpi::${name} INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(ko_mpi::${name} INTERFACE ${library})
  list(APPEND KO_MPIS ${name})
endforeach()
