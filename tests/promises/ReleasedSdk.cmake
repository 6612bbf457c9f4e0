find_package(Git QUIET)

# ko_add_released_sdk(<release> <commit>)
# Builds that release's SDK, as `ko_sdk_<release>`, from the git history. `source_<release>` is then
# the folder with its files. Where there is no such history, neither is defined.
function(ko_add_released_sdk release commit)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/sdk_${release}")
  if(Git_FOUND AND NOT EXISTS "${folder}")
    execute_process(
      COMMAND "${GIT_EXECUTABLE}" archive -o "${folder}.tar" ${commit}
              common examples/warm_up overlays/tee
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" RESULT_VARIABLE status ERROR_QUIET)
    if(status EQUAL 0)
      file(ARCHIVE_EXTRACT INPUT "${folder}.tar" DESTINATION "${folder}")
    endif()
  endif()
  if(NOT EXISTS "${folder}")
    ko_left_out("the tests of the SDK ${release}" "the git history of this source" git)
    return()
  endif()
  set(source_${release} "${folder}" PARENT_SCOPE)

  # Released code cannot be mended, so it is neither sanitized nor linted, and its warnings are off.
  # It is compiled without optimization, to save time.
  if(KOKKOS_OVERLAYS_SANITIZE)
    return()
  endif()
  set(sdk ko_sdk_${release})
  file(GLOB sources "${folder}/common/chainer/*.cpp" "${folder}/common/support/*.cpp")
  add_library(${sdk} STATIC ${sources})
  set_target_properties(${sdk} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0)
  string(REPLACE _ . version ${release})
  target_compile_definitions(${sdk} PRIVATE KO_VERSION="${version}")
  target_compile_options(${sdk} PUBLIC -O0 -w)
  target_include_directories(${sdk}
    PUBLIC "${folder}/common/include" PRIVATE "${folder}/common" "${UTFCPP_INCLUDE_DIR}")
  target_link_libraries(${sdk}
    PUBLIC Threads::Threads ${CMAKE_DL_LIBS} PRIVATE fmt::fmt-header-only)
  target_link_options(${sdk} INTERFACE
    "LINKER:-z,nodelete" "LINKER:--version-script=${folder}/common/exports.map")
endfunction()
