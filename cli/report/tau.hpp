// One rank as the text of TAU's profiles.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "analysis/run.hpp"

namespace kokkos_overlays::cli {

/// TAU's viewers join rows by name, so one writer serves all ranks of a run.
class TauWriter {
 public:
  /// A profile for each of TAU's threads: the host's timeline, and the device's if there is one.
  std::vector<std::string> profiles_of(const analysis::Run& rank);

  /// A name that TAU's readers leave as it is, and that no other row has.
  const std::string& timer_of(const analysis::Node& node, std::string_view suffix);

 private:
  using Key = std::tuple<profile::SpanKind, std::string, std::string, std::string, std::string>;
  std::map<Key, std::string> timers_;
  std::set<std::string> taken_;
};

/// Whether the first kilobyte of a file is that of a profile from a TauWriter.
bool is_our_tau_profile(std::string_view start);

}  // namespace kokkos_overlays::cli
