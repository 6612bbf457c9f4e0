if(NOT CLI11_FOUND OR NOT utf8proc_FOUND OR NOT TARGET ko_analysis)
  return()
endif()

# The report's page goes into the program, which thus needs no data files.
foreach(language html css js)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/report/page/report.${language}")
  file(READ "${source}" page_${language})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
endforeach()
configure_file(report/page_sources.hpp.in page_sources.hpp @ONLY)

add_executable(kokkos-overlay
  main.cpp
  advise/advise.cpp
  advise/wording.cpp
  diff/diff.cpp
  diff/formats.cpp
  diff/json.cpp
  diff/table.cpp
  io/console.cpp
  io/files.cpp
  io/grid.cpp
  io/load.cpp
  io/output.cpp
  record/launch.cpp
  record/old_profiles.cpp
  record/profile_name.cpp
  record/program.cpp
  record/record.cpp
  record/settings.cpp
  record/tools.cpp
  report/csv.cpp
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
  sources/sources.cpp
  status/find.cpp
  status/places.cpp
  status/process.cpp
  status/status.cpp)
if(Libdw_FOUND)
  target_sources(kokkos-overlay PRIVATE sources/debug_info.cpp)
  target_link_libraries(kokkos-overlay PRIVATE Libdw::Libdw)
  if(BUILD_TESTING)
    add_library(ko_no_debug_info OBJECT sources/no_debug_info.cpp)  # Compiling it is the test.
    ko_layer(ko_no_debug_info PRIVATE cli)
    target_link_libraries(ko_no_debug_info PRIVATE ko_analysis)
  endif()
else()
  target_sources(kokkos-overlay PRIVATE sources/no_debug_info.cpp)
endif()
ko_layer(kokkos-overlay PRIVATE cli)
ko_optimize_less(kokkos-overlay)
# CLI11, and the writer of nlohmann/json, are each compiled in one batch.
get_target_property(sources kokkos-overlay SOURCES)
set_target_properties(kokkos-overlay PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP text)
set_source_files_properties(advise/advise.cpp diff/json.cpp report/hatchet.cpp report/html.cpp
  PROPERTIES UNITY_GROUP json)
set_source_files_properties(main.cpp PROPERTIES UNITY_GROUP options COMPILE_OPTIONS -O0)
target_include_directories(kokkos-overlay PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(kokkos-overlay PRIVATE
  ko_analysis Threads::Threads
  CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json utf8proc::utf8proc)
target_compile_definitions(kokkos-overlay PRIVATE
  KO_VERSION="${PROJECT_VERSION}" KO_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
install(TARGETS kokkos-overlay RUNTIME DESTINATION bin)
