// The calls and times of profiling sections, which need not nest with regions or each other.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "kokkos_overlays/messages.hpp"
#include "profile/profile.hpp"
#include "sampler/tables/names.hpp"

namespace kokkos_overlays::sampler {

/// All threads share it. Every call is timed.
///
/// A tool may give all its sections one id, or write none. So the program gets an id of this table,
/// and the functions that take one return the tool's. They return nothing for an unknown id.
class SectionTable {
 public:
  explicit SectionTable(std::uint64_t max_rows) : max_rows_(max_rows), names_(max_rows) {}

  std::uint32_t create(const char* name, std::uint32_t tool_id);
  /// A section that is started again while it runs is timed until its last stop.
  std::optional<std::uint32_t> start(std::uint32_t id, double now);
  std::optional<std::uint32_t> stop(std::uint32_t id, double now);
  std::optional<std::uint32_t> destroy(std::uint32_t id, double now);

  /// A running section counts until `now`.
  std::vector<profile::Section> rows(double now) const;

 private:
  struct Total {
    std::uint64_t calls = 0;
    double seconds = 0;
  };
  struct Section {
    const Name* name;
    std::uint32_t tool_id;
    std::uint64_t running = 0;
    double started = 0;
  };

  void finish(Section& section, double now);

  mutable std::mutex mutex_;
  std::uint64_t max_rows_;
  Once full_warning_;
  NameTable names_;
  std::unordered_map<const Name*, Total> totals_;
  std::map<std::uint32_t, Section> live_;
  std::uint32_t last_id_ = 0;
};

}  // namespace kokkos_overlays::sampler
