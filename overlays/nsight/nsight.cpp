// The nsight overlay: an NVTX range for each region and kernel that reaches it and, on request, the
// CUDA profiler switched on for just those kernels.
//
// A range lies within the next tool's begin and end, and a kernel's range within its capture:
// Nsight Systems records no range that was pushed before the capture began.
#include <kokkos_overlays/overlay.hpp>

#include <optional>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/experimental/threads.hpp"
#include "overlays/nsight/capture.hpp"
#include "overlays/nsight/domain.hpp"
#include "overlays/nsight/range_stack.hpp"

namespace kokkos_overlays::nsight {
namespace {

class Nsight {
 public:
  static constexpr std::uint32_t link_traits = experimental::Traits::observes;

  struct PerThread {
    RangeStack ranges;
    Domain::KnownLabels labels;
    std::uint32_t device = 0;  ///< Of the latest kernel, for the fence at its end.

    void adopt() { ranges.clear(); }
  };

  void on(const Setup&, callback_chainer&) {
    if (!*captures_) return;
    if (const std::optional<Driver> driver = Driver::open()) capture_.emplace(*driver);
  }

  void on(const BeginKernel& event, callback_chainer& next, PerThread& thread) {
    close_ended(thread);
    // So many open kernels have lost their ends, and the new one is of more use.
    if (thread.ranges.full()) close_innermost(thread);
    thread.device = event.device;
    if (capture_) next.fence(event.device);
    next(event);
    if (capture_) capture_->begin(*event.id, event.name, event.device);
    domain_.push(event.name, thread.labels);
    thread.ranges.push_kernel(*event.id);
  }

  void on(const EndKernel& event, callback_chainer& next, PerThread& thread) {
    if (capture_) next.fence(thread.device);
    if (const std::optional<std::size_t> place = thread.ranges.find_kernel(event.id)) {
      close_from(*place, thread);
    } else {
      end_elsewhere(event.id);
    }
    next(event);
  }

  void on(const PushRegion& event, callback_chainer& next, PerThread& thread) {
    close_ended(thread);
    next(event);
    if (thread.ranges.push_region()) domain_.push(event.name, thread.labels);
  }

  void on(const PopRegion& event, callback_chainer& next, PerThread& thread) {
    close_from(thread.ranges.end_region().value_or(thread.ranges.size()), thread);
    next(event);
  }

  void on(const Finalize& event, callback_chainer& next, PerThread& thread) {
    close_all(next, thread);
    next(event);
  }

  void on(const Exit& event, callback_chainer& next, PerThread& thread) {
    close_all(next, thread);
    next(event);
  }

 private:
  /// A capture ends with its range, so that a lost end does not have the rest of the run replayed.
  void close_innermost(PerThread& thread) {
    domain_.pop();
    const std::optional<std::uint64_t> kernel = thread.ranges.pop();
    if (kernel && capture_) capture_->end(*kernel);
  }

  void close_ended(PerThread& thread) {
    while (thread.ranges.innermost_has_ended()) close_innermost(thread);
  }

  void close_from(std::size_t place, PerThread& thread) {
    while (thread.ranges.size() > place) close_innermost(thread);
    close_ended(thread);
  }

  void close_all(callback_chainer& next, PerThread& thread) {
    for (; thread.ranges.size() > 0; thread.ranges.pop()) domain_.pop();
    if (capture_ && !experimental::is_interrupted(next)) capture_->end_all();
  }

  /// A task may end on another thread than it began on.
  void end_elsewhere(std::uint64_t id) {
    experimental::for_each_thread<PerThread>(
        [&](PerThread& other) { other.ranges.mark_ended(id); });
    if (capture_) capture_->end(id);
  }

  Setting<bool> captures_{"CAPTURE", false,
                          "Fence, and start and stop the CUDA profiler, around each kernel"};
  Domain domain_;
  std::optional<Capture> capture_;
};

}  // namespace
}  // namespace kokkos_overlays::nsight

KOKKOS_OVERLAY(kokkos_overlays::nsight::Nsight, "NSIGHT")
