// `kokkos-overlay survey`: ranks many runs by the core time that they waste.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace kokkos_overlays::cli {

struct SurveyOptions {
  std::vector<std::string> folders;
  std::string by = "run";
  std::string since;
  std::vector<std::string> tags;
  std::string table;  ///< One of `report_tables`, for a long table of the profiles themselves.
  std::string format;
  std::string output;
  std::size_t top = 20;
};

/// Returns the exit status.
int survey(const SurveyOptions& options);

}  // namespace kokkos_overlays::cli
