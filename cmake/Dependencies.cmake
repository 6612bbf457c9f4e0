# Finds what is installed. Nothing is downloaded; a target whose dependency is missing is left out.

function(ko_left_out what dependency package)
  message(STATUS "Leaving out ${what}: ${dependency} not found (package: ${package})")
endfunction()

find_package(Threads REQUIRED)

find_package(nlohmann_json 3.9 QUIET)
if(NOT nlohmann_json_FOUND)
  ko_left_out("kp_sampler and kokkos-overlay" "nlohmann/json" nlohmann-json3-dev)
endif()

find_package(PCRE2 QUIET MODULE)
if(NOT PCRE2_FOUND)
  ko_left_out(kp_filter PCRE2 libpcre2-dev)
endif()
