if(TARGET ko_profile_reader)
  ko_add_test(profile SOURCES schema_test.cpp tally_test.cpp LIBRARIES ko_profile_reader)
endif()
