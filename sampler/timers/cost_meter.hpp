// Estimates the time that one thread spends on some frequent, brief work, by timing a few pieces.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kokkos_overlays/experimental/relaxed.hpp"
#include "sampler/timers/clock.hpp"

namespace kokkos_overlays::sampler {

class CostMeter {
 public:
  /// Its scope is one piece of the work.
  class Piece {
   public:
    Piece(CostMeter& meter, const Clock& clock) : meter_(meter), clock_(clock) {
      meter.pieces_ = meter.pieces_ + 1;
      if (KOKKOS_OVERLAY_UNLIKELY(meter.pieces_ % timed_one_in == 0)) start_ = clock.now();
    }
    Piece(const Piece&) = delete;
    Piece& operator=(const Piece&) = delete;
    ~Piece() {
      if (KOKKOS_OVERLAY_LIKELY(start_ < 0)) return;
      const double seconds = clock_.now() - start_ - clock_.reading_cost();
      meter_.add(std::clamp(seconds, 0.0, longest_piece) * timed_one_in);
    }

   private:
    CostMeter& meter_;
    const Clock& clock_;
    double start_ = -1;
  };

  /// Adds work that the caller has timed.
  void add(double seconds) { seconds_ = seconds_ + seconds; }

  // Any thread may call these.
  double seconds() const { return seconds_; }
  std::uint64_t pieces() const { return pieces_; }

 private:
  /// It is a prime, which no loop is likely to fall in step with.
  static constexpr std::uint32_t timed_one_in = 251;
  /// The thread may lose its core, so one piece counts for no more than a slow tool's event takes.
  static constexpr double longest_piece = 50e-6;

  experimental::Relaxed<std::uint64_t> pieces_;
  experimental::Relaxed<double> seconds_;
};

}  // namespace kokkos_overlays::sampler
