if(TARGET ko_profile)
  ko_add_test(profile SOURCES schema_test.cpp tally_test.cpp
    LIBRARIES ko_profile nlohmann_json::nlohmann_json)
endif()
