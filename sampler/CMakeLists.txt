# The statistics, which need neither Kokkos's interface nor a clock of their own.
add_library(ko_sampling STATIC
  budget.cpp
  estimate.cpp
  schedule.cpp)
target_include_directories(ko_sampling PUBLIC "${PROJECT_SOURCE_DIR}")

ko_add_overlay(sampler
  catalog.cpp
  coverage.cpp
  output.cpp
  picker.cpp
  sampler.cpp
  settings.cpp
  sites.cpp
  snapshot.cpp
  summary.cpp)
target_link_libraries(kp_sampler PRIVATE ko_sampling ko_profile)
target_include_directories(kp_sampler PRIVATE "${PROJECT_SOURCE_DIR}")
