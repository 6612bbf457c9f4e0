cmake_minimum_required(VERSION 3.20)
project(KokkosOverlays VERSION 0.3.0 LANGUAGES CXX
  DESCRIPTION "Stackable plugins that make any Kokkos tool cheap and safe")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(BuildOptions)
include(Dependencies)
include(Layers)

add_subdirectory(common)
add_subdirectory(pattern)
add_subdirectory(passthrough)
add_subdirectory(overlays)
if(TARGET nlohmann_json::nlohmann_json)
  add_subdirectory(profile)
  add_subdirectory(sampler)
  add_subdirectory(analysis)
  add_subdirectory(cli)
endif()

include(Packaging)

if(BUILD_TESTING)
  enable_testing()
  include(ChooseKokkos)
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
