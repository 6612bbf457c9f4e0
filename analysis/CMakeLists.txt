if(NOT Boost_FOUND)
  return()
endif()

add_library(ko_analysis STATIC
  diff/comparison.cpp
  diff/gate.cpp
  diff/side.cpp
  diff/statistics.cpp
  folding.cpp
  merge.cpp
  ranks.cpp
  run.cpp)
ko_layer(ko_analysis PUBLIC analysis)
target_link_libraries(ko_analysis PUBLIC ko_profile PRIVATE Boost::headers)
