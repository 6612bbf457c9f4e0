add_library(ko_profile STATIC
  bound.cpp
  code.cpp
  history.cpp
  identity.cpp
  json_text.cpp
  memory_check.cpp
  mpi.cpp
  output_path.cpp
  process.cpp
  reader.cpp
  tally.cpp
  timelines.cpp
  writer.cpp)
ko_layer(ko_profile PUBLIC profile)
# The SDK has the one list of back ends, in a header that needs nothing else.
target_include_directories(ko_profile PRIVATE "${PROJECT_SOURCE_DIR}/common/include")
target_link_libraries(ko_profile PUBLIC ko_support
  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
