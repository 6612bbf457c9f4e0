if(NOT TARGET kp_filter OR NOT TARGET kokkos-overlay)
  return()
endif()

ko_add_test(promises
  SOURCES profiles_test.cpp sdk_0_2_test.cpp sdk_test.cpp stacking_test.cpp tuning_test.cpp
    whole_run_test.cpp
  LIBRARIES ko_test_host nlohmann_json::nlohmann_json
  NEEDS kokkos-overlay)

include(ReleasedSdk.cmake)
ko_add_released_sdk(0_1 a40c46f6aadac198601f4be3cbb6c7545e727cca)
ko_add_released_sdk(0_2 4066021817d13ed78ce50926eae1d8085acca38b)

# ko_add_outside_overlay(<name> <source> <sdk>...)
# Builds test-tools/lib<sdk>_<name>.so with each of those SDKs that this build has, as an outsider
# would: it sees the SDK and nothing else of this tree.
function(ko_add_outside_overlay name source)
  foreach(sdk IN LISTS ARGN)
    string(REPLACE ko_current KokkosOverlays::sdk library ko_${sdk})
    if(TARGET ${library})
      add_library(${sdk}_${name} MODULE "${source}")
      target_link_libraries(${sdk}_${name} PRIVATE ${library})
      target_compile_options(${sdk}_${name} PRIVATE -O0)
      set_target_properties(${sdk}_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-tools")
      add_dependencies(test_promises ${sdk}_${name})
    endif()
  endforeach()
endfunction()

ko_add_outside_overlay(probe probe.cpp current sdk_0_1 sdk_0_2)
ko_add_outside_overlay(second_probe second_probe.cpp current sdk_0_2)
ko_add_outside_overlay(catch_all catch_all.cpp current sdk_0_2)
if(source_0_1)
  # Release 0.2 has the same source.
  ko_add_outside_overlay(warm_up "${source_0_1}/examples/warm_up/warm_up.cpp"
    current sdk_0_1 sdk_0_2)
endif()
if(TARGET ko_sdk_0_2)
  # It uses the experimental part of the SDK, so it must stack with later releases, but need not
  # compile with them.
  ko_add_outside_overlay(tee "${source_0_2}/overlays/tee/tee.cpp" sdk_0_2)
  target_include_directories(sdk_0_2_tee PRIVATE "${source_0_2}/common")
endif()

target_compile_definitions(test_promises PRIVATE
  KO_HAS_HISTORY=$<BOOL:${source_0_2}>
  KO_HAS_RELEASED_SDK=$<TARGET_EXISTS:ko_sdk_0_2>
  KO_HAS_NSIGHT=$<TARGET_EXISTS:kp_nsight>)
