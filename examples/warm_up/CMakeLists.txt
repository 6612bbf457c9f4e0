cmake_minimum_required(VERSION 3.20)
project(warm_up LANGUAGES CXX)

if(NOT TARGET KokkosOverlays::sdk)
  find_package(KokkosOverlays REQUIRED)
endif()

add_library(warm_up MODULE warm_up.cpp)
target_link_libraries(warm_up PRIVATE KokkosOverlays::sdk)
