ko_add_test_tool(thread_bound thread_bound_tool.cpp)

add_library(ko_test_streams STATIC broken_streams.cpp crew.cpp random_stream.cpp stream_check.cpp)
target_link_libraries(ko_test_streams PUBLIC ko_test_host)

# TAU has to start a program of its own.
add_executable(play_broken_stream play_broken_stream.cpp)
target_link_libraries(play_broken_stream PRIVATE ko_test_streams)

ko_add_test(guard
  SOURCES guard_test.cpp guard_exit_test.cpp guard_peers_test.cpp guard_random_test.cpp
          guard_threads_test.cpp
  LIBRARIES ko_test_streams
  NEEDS play_broken_stream)

if(NOT TARGET kp_filter OR NOT TARGET kp_sampler)
  return()
endif()

ko_add_test(filter
  SOURCES filter_test.cpp filter_cost_test.cpp filter_coverage_test.cpp filter_file_test.cpp
  LIBRARIES ko_test_host)
# filter_cost_test.cpp stands in for a function of PCRE2.
set_target_properties(test_filter PROPERTIES ENABLE_EXPORTS ON)

ko_add_test(tee SOURCES tee_test.cpp LIBRARIES ko_test_streams)
ko_add_test(chains
  SOURCES any_order_test.cpp random_chains_test.cpp
  LIBRARIES ko_test_streams nlohmann_json::nlohmann_json)
if(TARGET kp_nsight)
  target_compile_definitions(test_chains PRIVATE KO_HAS_NSIGHT)
endif()
