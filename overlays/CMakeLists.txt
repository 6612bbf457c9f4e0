ko_add_overlay(tee tee/tee.cpp)
ko_add_overlay(guard
  guard/guard.cpp
  guard/nesting.cpp
  guard/repairs.cpp
  guard/resources.cpp
  guard/thread_end.cpp
  guard/turns.cpp)

if(PCRE2_FOUND)
  ko_add_overlay(filter
    filter/criteria.cpp
    filter/filter.cpp
    filter/name_file.cpp
    filter/pattern.cpp
    filter/verdicts.cpp)
  target_link_libraries(kp_filter PRIVATE PCRE2::8BIT)
endif()

if(CUDAToolkit_FOUND AND NVTX3_INCLUDE_DIR)
  ko_add_overlay(nsight nsight/capture.cpp nsight/domain.cpp nsight/driver.cpp nsight/nsight.cpp)
  target_include_directories(kp_nsight SYSTEM PRIVATE
    "${NVTX3_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
endif()
