# Each overlay may use its own folder, the support library and the probes, but no other overlay.
function(ko_add_overlay_folder name)
  list(TRANSFORM ARGN PREPEND ${name}/)
  ko_add_overlay(${name} ${ARGN})
  ko_layer(kp_${name} PRIVATE overlays/${name})
  target_link_libraries(kp_${name} PRIVATE ko_support)
endfunction()

ko_add_overlay_folder(tee tee.cpp)
ko_add_overlay_folder(guard guard.cpp nesting.cpp repairs.cpp resources.cpp tool_lock.cpp)
ko_add_overlay_folder(mpi mpi.cpp)
target_link_libraries(kp_mpi PRIVATE ko_mpi_probe)

if(PCRE2_FOUND)
  ko_add_overlay_folder(filter criteria.cpp filter.cpp name_file.cpp verdicts.cpp)
  target_link_libraries(kp_filter PRIVATE ko_pattern)
endif()

if(TARGET nlohmann_json::nlohmann_json)
  ko_add_overlay_folder(tuner
    cache.cpp catalog.cpp platform.cpp problem.cpp search.cpp summary.cpp tuner.cpp variable.cpp)
  target_link_libraries(kp_tuner PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
endif()

if(CUDAToolkit_FOUND AND NVTX3_INCLUDE_DIR)
  ko_add_overlay_folder(nsight capture.cpp domain.cpp driver.cpp nsight.cpp)
  target_include_directories(kp_nsight SYSTEM PRIVATE
    "${NVTX3_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
endif()
