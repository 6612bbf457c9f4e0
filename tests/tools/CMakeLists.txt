# ko_add_test_tool(<name> <source> <definition>...) builds test-tools/lib<name>.so.
add_custom_target(ko_test_tools)
function(ko_add_test_tool name source)
  add_library(${name} MODULE ${source})
  target_compile_definitions(${name} PRIVATE ${ARGN})
  target_include_directories(${name} PRIVATE
    "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/common/include")
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-tools")
  add_dependencies(ko_test_tools ${name})
endfunction()

ko_add_test_tool(a recorder.cpp NAME="a" FIRST_ID=100)
ko_add_test_tool(b recorder.cpp NAME="b" FIRST_ID=5000)
ko_add_test_tool(no_tuner recorder.cpp NAME="no_tuner" FIRST_ID=9000 NO_TUNER)
ko_add_test_tool(reduce_only recorder.cpp NAME="reduce_only" FIRST_ID=100 REDUCE_ONLY)
ko_add_test_tool(pointer_form recorder.cpp NAME="pointer_form" FIRST_ID=100 POINTER_FORM)
ko_add_test_tool(foreign_kokkos_sampler foreign_sampler.cpp)
ko_add_test_tool(undefined_symbol broken.cpp UNDEFINED_SYMBOL)
ko_add_test_tool(no_tool broken.cpp)
# The sampler knows these by their file names.
ko_add_test_tool(amdhip64 stand_in_hip.cpp)
ko_add_test_tool(rccl broken.cpp)
ko_add_test_tool(answering_overlay answering_overlay.cpp)
target_link_libraries(answering_overlay PRIVATE KokkosOverlays::sdk)
ko_add_test_tool(empty empty.cpp)
ko_add_test_tool(thread_in_constructor thread_in_constructor.cpp)
ko_add_test_tool(timing empty.cpp TIMING)
ko_add_test_tool(empty_fenced empty.cpp FENCED)
# Without these Clang would bind a tool's calls of its own exports, which GCC leaves to the loader.
target_compile_options(a PRIVATE -fsemantic-interposition)
