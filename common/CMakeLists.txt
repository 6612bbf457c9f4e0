# What the plugins and the command share, but the SDK does not show.
add_library(ko_support STATIC
  support/names.cpp
  support/rank.cpp
  support/signal_shield.cpp
  support/text.cpp)
target_include_directories(ko_support PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
