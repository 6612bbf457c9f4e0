# How everything in this tree is compiled, and where it lands.

option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)
option(KOKKOS_OVERLAYS_WERROR "Treat compiler warnings as errors" OFF)
set(KOKKOS_OVERLAYS_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Most of a file's compile time goes into the templates that all files share.
option(CMAKE_UNITY_BUILD "Compile a target's sources in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)

# ko_optimize_less(<target>) is for code whose speed no user feels, and halves its compile time.
function(ko_optimize_less target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# ko_optimize_sanitized(<target>) is for code through which the tests send millions of events. All
# other code of a sanitized build takes less time to run unoptimized than to optimize.
function(ko_optimize_sanitized target)
  if(KOKKOS_OVERLAYS_SANITIZE)
    target_compile_options(${target} PRIVATE -O1)
  endif()
endfunction()

# The build tree has the installed tree's shape, so the command finds its plugins in both. It is
# always lib/, never lib64/: job scripts hold the path.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>")
if(KOKKOS_OVERLAYS_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
endif()
if(KOKKOS_OVERLAYS_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${KOKKOS_OVERLAYS_SANITIZE}>"
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    # Each side of the C interface declares its own structs: they agree in layout, not in type.
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=function>")
  endif()
  add_compile_definitions(KO_SANITIZED)
  add_link_options("-fsanitize=${KOKKOS_OVERLAYS_SANITIZE}")
endif()
