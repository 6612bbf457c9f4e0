find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  ko_left_out("the tests" Catch2 catch2)
  return()
endif()
include(Catch)

add_subdirectory(support)
add_subdirectory(tools)

# ko_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [NEEDS <target>...] [LABEL <label>])
# A Catch2 program whose cases become CTest tests, labelled <label> or else <name>. NEEDS lists
# what it loads or runs.
function(ko_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LABEL "SOURCES;LIBRARIES;NEEDS")
  if(NOT arg_LABEL)
    set(arg_LABEL ${name})
  endif()
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE ko_test_main ${arg_LIBRARIES})
  if(arg_NEEDS)
    add_dependencies(test_${name} ${arg_NEEDS})
  endif()
  catch_discover_tests(test_${name} TEST_PREFIX "${name}: "
    PROPERTIES LABELS ${arg_LABEL} TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")
endfunction()

ko_add_test(support SOURCES support/process_test.cpp)

add_subdirectory(profile)
add_subdirectory(cli)
add_subdirectory(nsight)

if(TARGET kp_sampler)
  add_subdirectory(chainer)
  add_subdirectory(gpu)
  add_subdirectory(sampler)
  add_subdirectory(real)
  add_subdirectory(package)
  add_subdirectory(promises)
  add_subdirectory(fuzz)
  add_subdirectory(docs)
endif()
add_subdirectory(overlays)
