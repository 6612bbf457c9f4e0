# Data flows from a policy through a timer into a table, and from there to the output. Each of these
# is a library that sees only those before it.
function(ko_add_sampler_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  list(TRANSFORM arg_SOURCES PREPEND ${name}/)
  add_library(ko_${name} STATIC ${arg_SOURCES})
  ko_layer(ko_${name} PUBLIC sampler/${name})
  target_link_libraries(ko_${name} PUBLIC ${arg_USES})
  target_compile_options(ko_${name} PRIVATE -fno-plt)
endfunction()

ko_add_sampler_layer(policy
  SOURCES budget.cpp budget_policy.cpp policy.cpp schedule.cpp span_policy.cpp wait_tracker.cpp
    window_policy.cpp
  USES ko_sdk)
ko_add_sampler_layer(timers
  SOURCES clock.cpp trace_join.cpp trace_timer.cpp
  USES ko_policy ko_support)
if(CUPTI_FOUND)
  target_sources(ko_timers PRIVATE timers/cupti.cpp)
  target_link_libraries(ko_timers PRIVATE ko_cupti_headers)
  if(BUILD_TESTING)
    add_library(ko_no_cupti OBJECT timers/no_cupti.cpp)  # Compiling it is the test.
    target_link_libraries(ko_no_cupti PRIVATE ko_timers)
  endif()
else()
  target_sources(ko_timers PRIVATE timers/no_cupti.cpp)
endif()
ko_add_sampler_layer(tables
  SOURCES catalog.cpp estimate.cpp history.cpp history_rows.cpp host_times.cpp kernel_rows.cpp
    memory.cpp mpi_rows.cpp names.cpp open_spans.cpp row_index.cpp sections.cpp site.cpp snapshot.cpp
    span_tree.cpp successor_rows.cpp successors.cpp trend.cpp
  USES ko_policy ko_timers ko_profile)
ko_add_sampler_layer(output
  SOURCES background_thread.cpp coverage.cpp daemon_check.cpp exit_guard.cpp flush_schedule.cpp
    placement.cpp profile_file.cpp ranking.cpp summary.cpp watch.cpp worker.cpp
  USES ko_tables)

ko_add_overlay(sampler
  code_recorder.cpp
  code_source.cpp
  device_timers.cpp
  flusher.cpp
  host_timeline.cpp
  launches.cpp
  mpi_calls.cpp
  process_source.cpp
  profile_source.cpp
  reporter.cpp
  sampler.cpp
  settings.cpp
  thread.cpp
  tool_regions.cpp)
ko_layer(kp_sampler PRIVATE sampler)
target_link_libraries(kp_sampler PRIVATE ko_output ko_cpu_probe ko_mpi_probe ko_process_probe fmt::fmt-header-only)
foreach(target IN ITEMS kp_sampler ko_policy ko_timers ko_tables)
  ko_optimize_sanitized(${target})
endforeach()
