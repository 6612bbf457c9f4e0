add_compile_options(-g1)  # It gives the reports their source lines.

if(TARGET ko_kokkos)
  foreach(example cg tiles waste)
    add_executable(${example} ${example}/${example}.cpp)
    target_link_libraries(${example} PRIVATE ko_kokkos)
  endforeach()
  if(TARGET ko_mpi::openmpi)
    add_executable(halo halo/halo.cpp)
    target_link_libraries(halo PRIVATE ko_kokkos ko_mpi::openmpi)
  endif()
endif()

add_subdirectory(warm_up)
