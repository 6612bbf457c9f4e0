// All threads' counts and samples at one moment, merged into rows.
#pragma once

#include <cstdint>
#include <vector>

#include "kokkos_overlays/events.hpp"
#include "profile/profile.hpp"
#include "sampler/catalog.hpp"
#include "sampler/estimate.hpp"

namespace kokkos_overlays::sampler {

class Snapshot {
 public:
  /// A row without its texts, which stay in the catalog until they are written.
  struct Entry {
    const Name* name;
    std::uint32_t path;
    KernelKind kind;
    std::uint8_t backend;
    bool latency_bound;
    std::uint64_t launches;
    std::uint64_t samples;
    std::uint64_t unused_samples;
    double fastest;
    double slowest;
    Estimate estimate;

    /// Long launches are the likeliest to be disturbed, so the samples that are left run low.
    bool is_biased() const { return 20 * unused_samples > samples + unused_samples; }
  };

  /// Other threads may go on launching.
  Snapshot(const Catalog& catalog, bool fenced);

  /// The longest first.
  const std::vector<Entry>& entries() const { return entries_; }
  /// Overwrites `row`, whose memory a caller can thus use again.
  void describe(const Entry& entry, profile::Row& row) const;

  std::uint64_t launches() const;
  std::uint64_t samples() const;

 private:
  struct ShownPath {
    std::uint32_t parent;
    const Name* name;
  };
  class PathMerger;

  std::vector<ShownPath> paths_{{0, nullptr}};
  std::vector<Entry> entries_;
};

}  // namespace kokkos_overlays::sampler
