// What a survey keeps of each run, and the plots of a program's time over its runs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/scaling.hpp"
#include "analysis/waste.hpp"
#include "cli/format/plots.hpp"

namespace kokkos_overlays::cli {

struct SurveyedRun {
  std::string name;
  std::optional<std::string> job_id;
  std::optional<std::string> user;
  std::string program;
  std::optional<std::string> started;
  std::map<std::string, std::string> tags;
  analysis::RunSize size;
  double start = 0;  ///< In seconds since 1970. It is 0 if it is unknown.
  double wall_seconds = 0;
  bool is_complete = true;  ///< It has finished, and all its ranks were read.
  analysis::Waste waste;
};

/// For each of the programs with most runs, its wall time against the date and against each tag.
std::vector<Plot> trend_plots(const std::vector<SurveyedRun>& runs);

}  // namespace kokkos_overlays::cli
