# Free of Catch2, so that the benchmarks can use it too.
add_library(ko_test_process STATIC process.cpp)
target_include_directories(ko_test_process PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(ko_test_process PUBLIC ko_support Threads::Threads)
target_compile_definitions(ko_test_process PRIVATE KO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(CMAKE_CROSSCOMPILING_EMULATOR)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  target_compile_definitions(ko_test_process PUBLIC KO_EMULATOR="${emulator}")
endif()

add_library(ko_test_host STATIC chain_run.cpp fake_kokkos.cpp fake_operations.cpp real_kokkos.cpp
  simulated_device.cpp instance_events.cpp stand_ins.cpp)
target_include_directories(ko_test_host PUBLIC "${PROJECT_SOURCE_DIR}/common/include")
target_link_libraries(ko_test_host PUBLIC ko_test_process ${CMAKE_DL_LIBS})
ko_optimize_sanitized(ko_test_host)
add_dependencies(ko_test_host ko_test_tools ko_plugins)

add_library(ko_virtual_time OBJECT virtual_time.cpp)
target_include_directories(ko_virtual_time PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(ko_virtual_time PUBLIC ko_support)
target_link_options(ko_virtual_time INTERFACE -rdynamic)

add_library(ko_test_main STATIC catch_main.cpp)
target_link_libraries(ko_test_main PUBLIC ko_test_process Catch2::Catch2)
target_compile_definitions(ko_test_main PUBLIC KO_CATCH_VERSION=${Catch2_VERSION_MAJOR})
target_compile_options(ko_test_main PUBLIC -O0)
