// Writes a profile as JSON, a row at a time, so that its size never sits in memory twice.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace kokkos_overlays::profile {

class Writer {
 public:
  using Sink = std::function<void(std::string_view)>;

  /// Starts with `header`'s keys; its `kernels` are not written.
  Writer(const Profile& header, Sink sink);
  void add(const Row& row);
  void finish();

 private:
  Sink sink_;
  std::string pending_;
  bool first_row_ = true;
};

/// Writes a whole profile.
void write(const Profile& profile, const Writer::Sink& sink);

}  // namespace kokkos_overlays::profile
