# Read by CTest. Tests that shared the device would time each other's kernels.
if(test_gpu_TESTS)
  set_tests_properties(${test_gpu_TESTS} PROPERTIES RUN_SERIAL TRUE TIMEOUT 1200)
endif()
