// A run through the sampler, with the profile that it wrote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/chain_run.hpp"

namespace ko_test {

/// Read straight from the JSON, not through the project's own reader.
struct SampledRow {
  std::string name;
  std::string kind;
  std::string backend;
  Lines regions;
  std::uint64_t launches = 0;
  std::uint64_t samples = 0;
  std::uint64_t unused_samples = 0;
  std::optional<double> seconds;
  std::optional<double> low;
  std::optional<double> high;
  bool latency_bound = false;
};

struct SampledRun : ChainRun {
  std::string text;  ///< The file; empty if there is none.
  std::vector<SampledRow> rows;

  /// A top-level value, as JSON.
  std::string key(const std::string& name) const;
  /// Throws unless exactly one row has that name.
  const SampledRow& row(const std::string& name) const;
};

/// A name without digits, which is therefore never folded.
std::string lettered(int number);

std::vector<SampledRow> parse_rows(const std::string& profile);

SampledRun run_sampled(const std::string& short_names, Environment short_settings,
                       const Program& program, const ChainOptions& options = {});

}  // namespace ko_test
