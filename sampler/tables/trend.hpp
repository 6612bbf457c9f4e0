// How a peak of allocated bytes rose over the run, in constant space.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace kokkos_overlays::sampler {

class Trend {
 public:
  /// The peak has risen to `bytes`.
  void note(double now, std::uint64_t bytes);
  /// In bytes a second, if it rose steadily until `now`.
  std::optional<double> growth(double now) const;

 private:
  /// Joins the cells in pairs until `now` lies within them.
  void make_room(double now);

  double cell_seconds_ = 1e-3;
  std::array<std::uint64_t, 16> peaks_{};  ///< By cell. It is 0 where the peak did not rise.
};

}  // namespace kokkos_overlays::sampler
