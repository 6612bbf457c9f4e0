# libFuzzer targets for the parsers that we wrote. They are part of a build with Clang and
# AddressSanitizer, in which only the libraries with parsers are instrumented for them.
set(KOKKOS_OVERLAYS_FUZZ_SECONDS 5 CACHE STRING "How long CTest runs each fuzzer")
add_custom_target(fuzzers)
add_dependencies(tests fuzzers)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND KOKKOS_OVERLAYS_SANITIZE MATCHES address)
  set(has_fuzzers TRUE)
  foreach(library IN ITEMS ko_support ko_profile ko_pattern ko_sdk)
    if(TARGET ${library})
      # Tracking the stack's depth would give every plugin thread-local storage.
      target_compile_options(${library} PRIVATE
        -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth)
    endif()
  endforeach()
endif()

function(ko_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;SEEDS")
  if(NOT has_fuzzers)
    # Compiled all the same, for the compiler and clang-tidy to see.
    add_library(fuzz_${name} OBJECT ${name}.cpp)
  else()
    add_executable(fuzz_${name} ${name}.cpp ${arg_SOURCES})
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
    set(corpus "${CMAKE_CURRENT_BINARY_DIR}/corpus/${name}")
    file(MAKE_DIRECTORY "${corpus}")
    file(COPY seeds/${name} ${arg_SEEDS} DESTINATION "${corpus}")
    add_test(NAME "fuzz: ${name}" COMMAND fuzz_${name} -seed=1 -timeout=20 -max_len=4096
      -max_total_time=${KOKKOS_OVERLAYS_FUZZ_SECONDS} "${corpus}")
    set_tests_properties("fuzz: ${name}" PROPERTIES LABELS fuzz)
  endif()
  target_include_directories(fuzz_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
endfunction()

ko_add_fuzzer(library_list LIBRARIES ko_sdk ko_support)
target_include_directories(fuzz_library_list PRIVATE "${PROJECT_SOURCE_DIR}/common")
ko_add_fuzzer(names LIBRARIES ko_support SEEDS ../cli/data/real-names.txt)
ko_add_fuzzer(output_path LIBRARIES ko_profile)
ko_add_fuzzer(profile LIBRARIES ko_profile
  SEEDS seeds/profile_tables ../cli/data/version-1.json ../cli/data/whole-run.json)
ko_add_fuzzer(settings SOURCES ../../sampler/settings.cpp LIBRARIES ko_sdk ko_support ko_policy)
ko_add_fuzzer(tuning_cache
  SOURCES ../../overlays/tuner/cache.cpp ../../overlays/tuner/search.cpp
  LIBRARIES ko_support nlohmann_json::nlohmann_json
  SEEDS ../promises/data/tuning-1.json)
if(TARGET kp_filter)
  ko_add_fuzzer(filter_file
    SOURCES ../../overlays/filter/name_file.cpp
    LIBRARIES ko_pattern ko_support)
endif()
