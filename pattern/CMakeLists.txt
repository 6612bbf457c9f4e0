if(NOT PCRE2_FOUND)
  return()
endif()

# The filter and the command share this. It is not in the support library, which needs no PCRE2.
add_library(ko_pattern STATIC pattern.cpp)
ko_layer(ko_pattern PUBLIC pattern)
target_link_libraries(ko_pattern PUBLIC PCRE2::8BIT PRIVATE ko_support)
