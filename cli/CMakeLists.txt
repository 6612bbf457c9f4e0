if(NOT CLI11_FOUND OR NOT utf8proc_FOUND OR NOT TARGET ko_analysis)
  return()
endif()

# The pages go into the program, which thus needs no data files.
foreach(file page.css page.html page.js plots.html plots.js report.html report.js)
  string(REPLACE . _ name ${file})
  file(READ pages/${file} ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pages/${file})
endforeach()
configure_file(pages/page_sources.hpp.in page_sources.hpp @ONLY)

add_executable(kokkos-overlay
  main.cpp
  advise/advise.cpp
  advise/wording.cpp
  diff/diff.cpp
  diff/formats.cpp
  diff/json.cpp
  diff/table.cpp
  format/csv.cpp
  format/grid.cpp
  format/listing.cpp
  format/markdown.cpp
  format/page.cpp
  format/plots.cpp
  io/archives.cpp
  io/console.cpp
  io/files.cpp
  io/find.cpp
  io/load.cpp
  io/output.cpp
  io/process.cpp
  record/launch.cpp
  record/old_profiles.cpp
  record/profile_name.cpp
  record/program.cpp
  record/record.cpp
  record/settings.cpp
  record/tools.cpp
  report/csv.cpp
  report/facts.cpp
  report/figures.cpp
  report/folded.cpp
  report/function_listings.cpp
  report/hatchet.cpp
  report/history.cpp
  report/html.cpp
  report/listings.cpp
  report/mpi_listings.cpp
  report/notes.cpp
  report/report.cpp
  report/table.cpp
  report/tau.cpp
  report/tau_folder.cpp
  scaling/scaling.cpp
  sources/sources.cpp
  status/places.cpp
  status/status.cpp
  survey/survey.cpp
  survey/trends.cpp)

# ko_use_if_found(<target> <source> <stand-in>) adds the source if its library has been found. The
# stand-in says what the command lacks, and compiling it is its test.
function(ko_use_if_found library source stand_in)
  if(NOT TARGET ${library})
    target_sources(kokkos-overlay PRIVATE ${stand_in})
    return()
  endif()
  target_sources(kokkos-overlay PRIVATE ${source})
  target_link_libraries(kokkos-overlay PRIVATE ${library})
  if(BUILD_TESTING)
    cmake_path(GET stand_in STEM name)
    add_library(ko_${name} OBJECT ${stand_in})
    ko_layer(ko_${name} PRIVATE cli)
    target_link_libraries(ko_${name} PRIVATE ko_analysis)
  endif()
endfunction()
ko_use_if_found(Libdw::Libdw sources/debug_info.cpp sources/no_debug_info.cpp)
ko_use_if_found(LibArchive::LibArchive io/unpack.cpp io/no_unpack.cpp)

ko_layer(kokkos-overlay PRIVATE cli)
ko_optimize_less(kokkos-overlay)
# CLI11, and the writer of nlohmann/json, are each compiled in one batch.
get_target_property(sources kokkos-overlay SOURCES)
set_target_properties(kokkos-overlay PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP text)
set_source_files_properties(advise/advise.cpp diff/json.cpp format/page.cpp format/plots.cpp
  report/hatchet.cpp report/html.cpp scaling/scaling.cpp survey/survey.cpp
  PROPERTIES UNITY_GROUP json)
set_source_files_properties(main.cpp PROPERTIES UNITY_GROUP options COMPILE_OPTIONS -O0)
target_include_directories(kokkos-overlay PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(kokkos-overlay PRIVATE
  ko_analysis Threads::Threads
  CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json utf8proc::utf8proc)
target_compile_definitions(kokkos-overlay PRIVATE
  KO_VERSION="${PROJECT_VERSION}" KO_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
install(TARGETS kokkos-overlay RUNTIME DESTINATION bin)
