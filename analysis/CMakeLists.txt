if(NOT Boost_FOUND OR NOT PCRE2_FOUND)
  return()
endif()

file(GLOB advice_rules CONFIGURE_DEPENDS advice/rules/*.cpp)
add_library(ko_analysis STATIC
  advice/advice.cpp
  advice/context.cpp
  advice/diagnosis.cpp
  advice/placement.cpp
  advice/sources.cpp
  ${advice_rules}
  diff/causes.cpp
  diff/change.cpp
  diff/comparison.cpp
  diff/conditions.cpp
  diff/gate.cpp
  diff/groups.cpp
  diff/matching.cpp
  diff/notes.cpp
  diff/side.cpp
  diff/source_labels.cpp
  diff/statistics.cpp
  diff/subjects.cpp
  folding.cpp
  functions.cpp
  history.cpp
  merge.cpp
  mpi.cpp
  processes.cpp
  ranks.cpp
  run.cpp
  runs.cpp
  scaling.cpp
  status.cpp
  waste.cpp)
ko_layer(ko_analysis PUBLIC analysis)
ko_optimize_less(ko_analysis)
target_link_libraries(ko_analysis PUBLIC ko_profile PRIVATE ko_pattern Boost::headers)
