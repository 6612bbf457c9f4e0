// The profile's file, and when it is rewritten.
#pragma once

#include <atomic>
#include <string>

#include "profile/profile.hpp"
#include "sampler/settings.hpp"
#include "sampler/snapshot.hpp"

namespace kokkos_overlays::sampler {

class Output {
 public:
  /// Refuses a path that cannot be written.
  explicit Output(const Settings& settings);

  /// Empty where no profile is wanted.
  const std::string& path() const { return path_; }

  /// True for one caller each time that a flush is due.
  bool claim_flush(double now);
  /// True for one caller, if the file was there before this run.
  bool claim_stale_file() { return stale_.load() && stale_.exchange(false); }

  /// One call at a time. A failure is reported once, and leaves the last good profile.
  bool write(const profile::Profile& header, const Snapshot& snapshot);

 private:
  std::string path_;
  double period_;
  std::atomic<double> next_flush_;
  std::atomic<bool> stale_{false};
  bool warned_ = false;
};

}  // namespace kokkos_overlays::sampler
