find_package(CLI11 2.0 QUIET)
if(NOT CLI11_FOUND)
  ko_left_out(kokkos-overlay CLI11 libcli11-dev)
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
  diff/comparison.cpp
  diff/diff.cpp
  diff/formats.cpp
  diff/gate.cpp
  diff/side.cpp
  diff/statistics.cpp
  io/console.cpp
  io/grid.cpp
  io/output.cpp
  record/launch.cpp
  record/profile_name.cpp
  record/program.cpp
  record/record.cpp
  record/settings.cpp
  record/tools.cpp
  report/csv.cpp
  report/figures.cpp
  report/folded.cpp
  report/hatchet.cpp
  report/html.cpp
  report/merged_profile.cpp
  report/notes.cpp
  report/report.cpp
  report/table.cpp
  run/load.cpp
  run/merger.cpp
  run/run.cpp)
ko_layer(kokkos-overlay PRIVATE cli)
target_include_directories(kokkos-overlay PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(kokkos-overlay PRIVATE
  ko_profile_reader CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(kokkos-overlay PRIVATE
  KO_VERSION="${PROJECT_VERSION}" KO_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")
install(TARGETS kokkos-overlay RUNTIME DESTINATION bin)
