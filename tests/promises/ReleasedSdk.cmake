# Builds the first release's SDK, as `ko_released_sdk`, from the git history. `released_source` is
# then the folder with that release's files. Where there is no such history, neither is defined.

set(released_commit a40c46f6aadac198601f4be3cbb6c7545e727cca)
set(folder "${CMAKE_CURRENT_BINARY_DIR}/${released_commit}")

find_package(Git QUIET)
if(Git_FOUND AND NOT EXISTS "${folder}")
  execute_process(
    COMMAND "${GIT_EXECUTABLE}" archive -o "${folder}.tar" ${released_commit}
            common examples/warm_up
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" RESULT_VARIABLE status ERROR_QUIET)
  if(status EQUAL 0)
    file(ARCHIVE_EXTRACT INPUT "${folder}.tar" DESTINATION "${folder}")
  endif()
endif()
if(NOT EXISTS "${folder}")
  ko_left_out("the tests of the released SDK" "the git history of this source" git)
  return()
endif()
set(released_source "${folder}")

# Released code cannot be mended, so it is neither sanitized nor linted, and its warnings are off.
# It is compiled without optimization, to save time.
if(KOKKOS_OVERLAYS_SANITIZE)
  return()
endif()
file(GLOB sources "${folder}/common/chainer/*.cpp" "${folder}/common/support/*.cpp")
add_library(ko_released_sdk STATIC ${sources})
set_target_properties(ko_released_sdk PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(ko_released_sdk PRIVATE KO_VERSION="0.1.0")
target_compile_options(ko_released_sdk PUBLIC -O0 -w)
target_include_directories(ko_released_sdk
  PUBLIC "${folder}/common/include" PRIVATE "${folder}/common")
target_link_libraries(ko_released_sdk PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(ko_released_sdk INTERFACE
  "LINKER:-z,nodelete" "LINKER:--version-script=${folder}/common/exports.map")
