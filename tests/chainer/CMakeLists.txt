ko_add_test(chainer
  SOURCES
    fence_test.cpp
    forwarding_test.cpp
    loading_test.cpp
    program_test.cpp
    sdk_test.cpp
    text_test.cpp
    transparency_test.cpp
  LIBRARIES ko_test_host ko_sdk)

include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LINK_OPTIONS -static)
check_cxx_source_compiles("#include <string>\nint main() { return std::stoi(\"0\"); }" KO_LINKS_STATICALLY)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(KO_LINKS_STATICALLY AND NOT KOKKOS_OVERLAYS_SANITIZE)
  add_executable(static_host static_host.cpp)
  target_link_libraries(static_host PRIVATE ko_test_host -static)
  add_dependencies(test_chainer static_host)
endif()

# Compiling it is the test.
if(TARGET ko_kokkos)
  add_library(interface_layout OBJECT interface_layout.cpp)
  target_include_directories(interface_layout PRIVATE "${PROJECT_SOURCE_DIR}/common/include")
  target_link_libraries(interface_layout PRIVATE ko_kokkos)
endif()
