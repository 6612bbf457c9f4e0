// The profile's file.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "kokkos_overlays/messages.hpp"
#include "profile/profile.hpp"
#include "sampler/output/placement.hpp"
#include "sampler/tables/snapshot.hpp"

namespace kokkos_overlays::sampler {

class ProfileFile {
 public:
  explicit ProfileFile(Placement placement);

  /// It is empty where no profile is wanted.
  const std::string& path() const { return placement_.path; }
  const std::string& run_id() const { return placement_.run_id; }
  std::uint64_t bytes_written() const { return bytes_written_; }

  /// Returns true for one caller, if the file was there before this run.
  bool claim_stale_file() { return placement_.replaces && stale_claim_.first(); }

  /// Only one call may run at a time. A failure is reported once, and leaves the last good profile.
  /// A `final` profile reaches the disk before it replaces that one.
  bool write(const profile::Header& header, const Snapshot& snapshot, bool final);
  /// These two make a flush now, and write it later.
  static std::string text_of(const profile::Header& header, const Snapshot& snapshot);
  void write(const std::string& flush);
  /// A forked child cannot read the tables, whose locks may be held for ever. It marks the profile
  /// that its parent wrote, or without one writes only `header`.
  void mark_daemonized(const profile::Header& header);
  /// Lets another program have the path, if no profile is there.
  void release();

 private:
  template <class Content>
  bool replace(bool final, Content&& content);

  Placement placement_;
  std::optional<unsigned> mode_;  ///< That of the profile that `record` removed.
  std::atomic<std::uint64_t> bytes_written_{0};
  Once stale_claim_;
  Once release_;
  Once failure_warning_;
};

}  // namespace kokkos_overlays::sampler
