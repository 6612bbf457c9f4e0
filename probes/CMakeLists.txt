add_library(ko_process_probe STATIC
  process/cpu_limit.cpp
  process/gpus.cpp
  process/host_threads.cpp
  process/system_call.cpp
  process/system_files.cpp
  process/usage.cpp)
ko_layer(ko_process_probe PUBLIC probes/process)
target_link_libraries(ko_process_probe PUBLIC ko_support PRIVATE ${CMAKE_DL_LIBS})

add_library(ko_mpi_probe STATIC
  mpi/call.cpp
  mpi/imports.cpp
  mpi/interceptor.cpp
  mpi/wrappers.cpp)
ko_layer(ko_mpi_probe PUBLIC probes/mpi)
target_link_libraries(ko_mpi_probe PUBLIC ko_support PRIVATE ${CMAKE_DL_LIBS})

add_library(ko_cpu_probe STATIC
  cpu/histogram.cpp
  cpu/modules.cpp
  cpu/ring.cpp
  cpu/symbols.cpp)
ko_layer(ko_cpu_probe PUBLIC probes/cpu)
target_link_libraries(ko_cpu_probe PUBLIC ko_support)
