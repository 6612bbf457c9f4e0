// Adds up the profiles of one run's ranks, one at a time: memory grows with the number of distinct
// rows, and with the ranks by little more than a file name each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "cli/run/run.hpp"
#include "profile/profile.hpp"

namespace kokkos_overlays::cli {

class Merger {
 public:
  /// Throws, with the cause, if the profile cannot be of the same run as those before it.
  void add(const profile::Profile& profile, const std::string& file);
  Run finish() &&;

 private:
  /// What the profile being added gives to one node.
  struct Part {
    std::optional<double> seconds;
    std::size_t rows = 0;
    const profile::Row* last_row = nullptr;
  };

  struct Entry {
    Node node;
    std::vector<std::size_t> children;
    Part part;
    Spread extremes;
    std::size_t ranks_seen = 0;
    bool spread_known = true;
  };

  /// Two trees in one table: regions under the first entry, kernels alone under the second.
  static constexpr std::size_t root = 0;
  static constexpr std::size_t all_kernels = 1;

  void add_ranks(const profile::Profile& profile, const std::string& file);
  void add_header(const profile::Profile& profile);
  void add_row(const profile::Row& row);
  /// The entry under `parent` for a region, or with `kernel` for that row's kernel.
  std::size_t child(std::size_t parent, const std::string& name, const profile::Row* kernel);
  static void add_part_to_spread(Entry& entry, const profile::Profile& profile);
  Node build(std::size_t index);

  Run run_;
  std::map<std::uint64_t, std::string> file_of_rank_;
  std::vector<Entry> entries_{2};
  std::unordered_map<std::string, std::size_t> index_;
  std::vector<std::size_t> touched_;  ///< The entries that have a part.
  std::string key_;                   ///< Kept for its capacity.
};

}  // namespace kokkos_overlays::cli
