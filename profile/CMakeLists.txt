add_library(ko_profile STATIC
  atomic_file.cpp
  output_path.cpp
  writer.cpp)
target_include_directories(ko_profile PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(ko_profile PUBLIC ko_support PRIVATE nlohmann_json::nlohmann_json)

# Apart, so that no plugin carries a JSON parser into the program.
add_library(ko_profile_reader STATIC reader.cpp)
target_link_libraries(ko_profile_reader PUBLIC ko_profile PRIVATE nlohmann_json::nlohmann_json)
