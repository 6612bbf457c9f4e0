# Keeps each folder to the layers that docs/architecture.md allows it.
#
# The source root is on no product target's include path. Each target gets a directory of links
# that holds only its own folder, so a header can be included only by a target that links its owner.

# ko_layer(<target> <PUBLIC|PRIVATE|INTERFACE> <folder> [AS <name>])
# Lets <target> include the headers of <folder>, which is relative to the source root, as
# "<folder>/x.hpp" or "<name>/x.hpp".
function(ko_layer target scope folder)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" AS "")
  if(NOT arg_AS)
    set(arg_AS "${folder}")
  endif()
  set(root "${PROJECT_BINARY_DIR}/layers/${target}")
  get_filename_component(parent "${root}/${arg_AS}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${root}/${arg_AS}" SYMBOLIC)
  target_include_directories(${target} ${scope} "$<BUILD_INTERFACE:${root}>")
endfunction()

# Include paths cannot hide the SDK's private namespace, which its templates need, so a search of
# the sources fails the build instead.
add_custom_target(ko_check_private_access ALL
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
    -P "${PROJECT_SOURCE_DIR}/cmake/CheckPrivateAccess.cmake"
  VERBATIM)
