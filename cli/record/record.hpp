// `kokkos-overlay record`: runs a program under the sampler.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kokkos_overlays::cli {

struct RecordOptions {
  std::string output;
  std::optional<std::string> rate;
  std::optional<std::string> budget;
  std::string include;
  std::optional<std::string> tuning_cache;
  std::vector<std::string> tools;
  std::vector<std::string> settings;  ///< Each `NAME=VALUE`.
  std::vector<std::string> tags;      ///< The same.
  bool dry_run = false;
  std::vector<std::string> command;
};

/// Returns only from a dry run: otherwise this process becomes the program.
void record(const RecordOptions& options);

}  // namespace kokkos_overlays::cli
