if(NOT TARGET kp_nsight)
  return()
endif()

ko_add_test_tool(nvtx_recorder nvtx_recorder.cpp NVTX_NO_IMPL)
target_include_directories(nvtx_recorder SYSTEM PRIVATE "${NVTX3_INCLUDE_DIR}")

# Once a test has loaded it by path, the loader answers the overlay's request with it.
ko_add_test_tool(stand_in_driver stand_in_driver.cpp)
target_include_directories(stand_in_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_options(stand_in_driver PRIVATE "LINKER:-soname,libcuda.so.1")

ko_add_test(nsight SOURCES capture_test.cpp nsys_test.cpp ranges_test.cpp LIBRARIES ko_test_host)
target_include_directories(test_nsight SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
if(TARGET cg)
  add_dependencies(test_nsight cg)
endif()
