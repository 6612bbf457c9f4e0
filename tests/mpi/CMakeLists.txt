if(NOT TARGET ko_virtual_time)
  return()
endif()

# Against a stand-in for MPI. These also run on Arm and under ThreadSanitizer.
add_library(stand_in_mpi SHARED stand_in.cpp)
add_library(serial_mpi SHARED stand_in.cpp)
target_compile_definitions(serial_mpi PRIVATE SERIAL)
foreach(mpi IN ITEMS stand_in serial)
  target_include_directories(${mpi}_mpi PUBLIC "${PROJECT_SOURCE_DIR}")
  ko_add_test_tool(calls_${mpi} stand_in_caller.cpp)
  target_link_libraries(calls_${mpi} PRIVATE ${mpi}_mpi)
endforeach()

ko_add_test(mpi_probe LABEL mpi
  SOURCES interception_test.cpp
  LIBRARIES ko_test_host ko_profile stand_in_mpi)
if(TARGET kp_nsight)
  target_compile_definitions(test_mpi_probe PRIVATE KO_HAS_NSIGHT)
endif()
ko_add_test(mpi_loading LABEL mpi SOURCES loading_test.cpp LIBRARIES ko_test_host ko_profile)

if(NOT TARGET ko_advised_runs)
  return()
endif()
ko_add_test(mpi
  SOURCES analysis_test.cpp hang_test.cpp real_test.cpp
  LIBRARIES ko_advised_runs ko_cli_support ko_virtual_time stand_in_mpi)
target_compile_definitions(test_mpi PRIVATE
  "KO_MPI_HEADERS=\"$<JOIN:${KO_openmpi_INCLUDE_DIRS};${KO_mpich_INCLUDE_DIRS},:>\"")
if(TARGET halo)
  add_dependencies(test_mpi halo)
endif()

# The same program for each MPI, linked in each of the ways that give it other offset tables.
if(KOKKOS_OVERLAYS_SANITIZE)
  return()
endif()
set(options_lazy -pie LINKER:-z,lazy)
set(options_now -pie LINKER:-z,now,-z,relro)
set(options_fixed -no-pie LINKER:-z,lazy)
set(flags_now -fno-plt)
set(flags_fixed -fno-pie)
foreach(mpi IN LISTS KO_MPIS)
  foreach(form IN ITEMS lazy now fixed)
    add_executable(mpi_${mpi}_${form} program.cpp)
    target_link_libraries(mpi_${mpi}_${form} PRIVATE ko_test_host ko_mpi::${mpi})
    target_compile_options(mpi_${mpi}_${form} PRIVATE -O0 ${flags_${form}})
    target_link_options(mpi_${mpi}_${form} PRIVATE ${options_${form}})
    add_dependencies(test_mpi mpi_${mpi}_${form})
  endforeach()
  ko_add_test_tool(pmpi_${mpi} pmpi_tool.cpp)
  target_link_libraries(pmpi_${mpi} PRIVATE ko_mpi::${mpi})
endforeach()
