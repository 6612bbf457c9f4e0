if(NOT TARGET ko_cli_support OR NOT TARGET job)
  return()
endif()

add_executable(code_program program.cpp)
target_compile_options(code_program PRIVATE -g1)
target_include_directories(code_program PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(code_program PRIVATE ko_kokkos ${CMAKE_DL_LIBS})
# The tests compile it in several ways. This target gives it to the linters.
add_library(code_caller OBJECT caller.cpp)
ko_add_test_tool(first_library library.cpp NAME=first_work)
ko_add_test_tool(other_library library.cpp NAME=other_work)

ko_add_test(code
  SOURCES events_test.cpp formats_test.cpp sampling_test.cpp
  LIBRARIES ko_cli_support ko_cpu_probe ko_workloads nlohmann_json::nlohmann_json
  NEEDS cg code_program)
if(Libdw_FOUND)
  ko_add_test_sources(code sources_test.cpp)
endif()
