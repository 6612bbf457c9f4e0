add_library(ko_gpu_workload OBJECT costs.cpp workload.cpp)
target_link_libraries(ko_gpu_workload PUBLIC ko_test_host ko_timers)

# The witness compiles the clock itself: ko_test_host depends on every tool.
set(clock ../support/simulated_device.cpp)

add_executable(simulated_gpu_workload simulated_gpu.cpp)
target_link_libraries(simulated_gpu_workload PRIVATE ko_gpu_workload ko_virtual_time)
ko_add_test_tool(simulated_witness "witness.cpp;${clock}")

if(CUPTI_FOUND)
  # Once a test has loaded it by path, the loader answers the sampler's request with it.
  ko_add_test_tool(stand_in_cupti "stand_in_cupti.cpp;${clock}")
  target_link_libraries(stand_in_cupti PRIVATE ko_cupti_headers Threads::Threads)
  target_link_options(stand_in_cupti PRIVATE "LINKER:-soname,libcupti.so.13")
endif()

add_library(ko_gpu_platform STATIC platform.cpp slowdown.cpp)
target_link_libraries(ko_gpu_platform PUBLIC ko_test_host ko_profile)
add_dependencies(ko_gpu_platform simulated_gpu_workload)

# The CUDA runtime does not work under the sanitizers, and the toolkit is for this processor.
if(CUDAToolkit_FOUND AND NOT KOKKOS_OVERLAYS_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  # The toolkit is also found where its nvcc is not on PATH.
  if(NOT DEFINED ENV{CUDACXX} AND CUDAToolkit_NVCC_EXECUTABLE)
    set(ENV{CUDACXX} "${CUDAToolkit_NVCC_EXECUTABLE}")
  endif()
  include(CheckLanguage)
  check_language(CUDA)
  set(nvcc_works "${CMAKE_CUDA_COMPILER}")
endif()
if(nvcc_works)
  # Machine code for every generation: a driver older than the toolkit cannot compile its PTX.
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS}
      AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.23)
    set(CMAKE_CUDA_ARCHITECTURES all-major)
  endif()
  enable_language(CUDA)
  add_library(ko_cuda_gpu STATIC cuda_gpu.cpp spin.cu)
  set_target_properties(ko_cuda_gpu PROPERTIES CUDA_STANDARD 17)
  target_include_directories(ko_cuda_gpu PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(ko_cuda_gpu PRIVATE CUDA::cudart_static)

  add_executable(gpu_workload)
  target_link_libraries(gpu_workload PRIVATE ko_cuda_gpu ko_gpu_workload)
  ko_add_test_tool(cuda_witness "witness.cpp;${clock}")
  target_link_libraries(cuda_witness PRIVATE ko_cuda_gpu)
  add_dependencies(ko_gpu_platform gpu_workload)
elseif(NOT KOKKOS_OVERLAYS_SANITIZE)
  ko_left_out(gpu_workload nvcc nvidia-cuda-toolkit)
endif()

target_compile_definitions(ko_gpu_platform PRIVATE
  KO_HAS_CUDA_WORKLOAD=$<TARGET_EXISTS:gpu_workload>
  KO_HAS_CUDA_KOKKOS=$<BOOL:${Kokkos_ENABLE_CUDA}>)
if(TARGET cg)
  add_dependencies(ko_gpu_platform cg)
endif()
if(Kokkos_ENABLE_CUDA)
  add_executable(instances ../real/programs/instances.cpp)
  target_link_libraries(instances PRIVATE ko_kokkos)
  add_dependencies(ko_gpu_platform instances)
endif()

ko_add_test(gpu SOURCES hardware_test.cpp sampling_test.cpp LIBRARIES ko_gpu_platform)
target_compile_definitions(test_gpu PRIVATE KO_SIMULATED=false
  KO_HAS_OPENMP=$<BOOL:${Kokkos_ENABLE_OPENMP}> KO_HAS_SERIAL=$<BOOL:${Kokkos_ENABLE_SERIAL}>)
if(TARGET kokkos-overlay)
  add_dependencies(test_gpu kokkos-overlay)
endif()
set_property(DIRECTORY APPEND PROPERTY
  TEST_INCLUDE_FILES "${CMAKE_CURRENT_SOURCE_DIR}/one_at_a_time.cmake")

# `ctest -L gpu` takes a pattern, so this label must not contain that word.
ko_add_test(simulated_gpu LABEL simulated SOURCES sampling_test.cpp simulation_test.cpp
  LIBRARIES ko_gpu_platform NEEDS bench_gpu)
target_compile_definitions(test_simulated_gpu PRIVATE KO_SIMULATED=true
  KO_HAS_HOST_CG=$<AND:$<TARGET_EXISTS:cg>,$<NOT:$<BOOL:${Kokkos_ENABLE_CUDA}>>>)

# The kit is one archive for a GPU node that has no compiler.
set(kit_targets bench_gpu test_gpu a empty_fenced)
foreach(target IN ITEMS kokkos-overlay gpu_workload cuda_witness)
  if(TARGET ${target})
    list(APPEND kit_targets ${target})
  endif()
endforeach()
if(Kokkos_ENABLE_CUDA)
  list(APPEND kit_targets cg instances)
endif()
get_target_property(plugins ko_plugins MANUALLY_ADDED_DEPENDENCIES)
list(APPEND kit_targets ${plugins})
list(TRANSFORM kit_targets REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE kit_files)
set(kit "${PROJECT_BINARY_DIR}/kokkos-overlays-gpu-kit.tar.gz")
add_custom_command(OUTPUT "${kit}"
  COMMAND "${CMAKE_COMMAND}" "-DBUILD=${PROJECT_BINARY_DIR}" "-DFILES=${kit_files}"
    "-DARCHIVE=${kit}" -P "${CMAKE_CURRENT_SOURCE_DIR}/kit.cmake"
  DEPENDS ${kit_targets} kit.cmake run
  VERBATIM)
add_custom_target(gpu_kit DEPENDS "${kit}")
