// The guard: gives a tool one properly nested stream, one call at a time, whatever the program
// sends.
#include <kokkos_overlays/overlay.hpp>

#include <chrono>
#include <mutex>
#include <thread>

#include "chainer/chain.hpp"
#include "overlays/guard/nesting.hpp"
#include "overlays/guard/resources.hpp"

namespace kokkos_overlays::guard {
namespace {

using detail::Callback;
using detail::chain;

/// The right to call the tool.
class Turn {
 public:
  Turn(std::mutex& mutex, Thread& thread) : mutex_(mutex), thread_(thread), taken_(take()) {
    if (taken_) thread_.holds_lock = true;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (!taken_) return;
    thread_.holds_lock = false;
    mutex_.unlock();
  }
  explicit operator bool() const { return taken_; }

 private:
  bool take() {
    if (thread_.holds_lock) return false;  // The tool, or a signal handler, has called exit.
    if (mutex_.try_lock()) return true;
    if (!chain().owner().host_kernel_open()) {
      mutex_.lock();
      return true;
    }
    // The tool may be in a fence of its own, waiting for the very host kernel that we are part of.
    // Better to lose one event than the job.
    using std::chrono::steady_clock;
    const auto deadline = steady_clock::now() + std::chrono::seconds(2);
    while (!mutex_.try_lock()) {
      if (steady_clock::now() > deadline && chain().owner().host_kernel_open()) return false;
      std::this_thread::yield();
    }
    return true;
  }

  std::mutex& mutex_;
  Thread& thread_;
  bool taken_;
};

class Guard {
 public:
  using PerThread = Thread;

  /// A tool that exports neither end of a copy or fence cannot mind how they nest, and they would
  /// cost it other threads' kernels. Alone, as a checker, we mind everything.
  void on(const Setup&, callback_chainer&) {
    const detail::CallbackSet wanted = chain().wanted();
    for (const auto pair : {detail::set_of(Callback::begin_deep_copy, Callback::end_deep_copy),
                            detail::set_of(Callback::begin_fence, Callback::end_fence)}) {
      if (wanted != 0 && (wanted & pair) == 0) unchecked_ |= pair;
    }
  }

  template <class Event, class = decltype(detail::callback_of(std::declval<Event>()))>
  void on(const Event& event, callback_chainer& next, Thread& thread) {
    if ((unchecked_ & detail::set_of(detail::callback_of(event))) != 0) return next(event);
    if constexpr ((detail::set_of(detail::callback_of(Event{})) & detail::fenced_callbacks) != 0) {
      fence_before_turn(event, next, thread);
    }
    const Turn turn(mutex_, thread);
    if (!turn || finalized_) return;
    nesting_.catch_up(next, thread);
    if constexpr (detail::handles<void, Nesting, const Event&, callback_chainer&, Thread&>) {
      nesting_.on(event, next, thread);
    } else if constexpr (detail::handles<void, Resources, const Event&, callback_chainer&>) {
      resources_.on(event, next);
    } else {
      next(event);
    }
  }

  void on(const Finalize&, callback_chainer& next, Thread& thread) {
    const Turn turn(mutex_, thread);
    if (turn && !finalized_) finalize(next);
  }

  /// After a failure the tool's report would pass for that of a whole run. And an MPI tool's
  /// finalize is collective: it would hang, or find MPI gone.
  void on(const Exit& event, callback_chainer& next, Thread& thread) {
    if (const Turn turn(mutex_, thread); turn && !finalized_) {
      if (event.status == 0 && !detail::own_rank().launched()) {
        repairs_.note(Repair::no_finalize, [&] {
          return "the program exited without Kokkos::finalize, " + nesting_.where() +
                 ", so the guard finalizes the tool.";
        });
        finalize(next);
      } else {
        repairs_.conclude();
      }
    }
    next(event);
  }

 private:
  /// A fence lasts as long as a kernel, and no other thread should wait for that.
  template <class Event>
  void fence_before_turn(const Event& event, callback_chainer& next, Thread& thread) {
    if (!detail::tools_want_fence(next, detail::callback_of(event))) return;
    std::optional<std::uint32_t> device;
    if (const Turn turn(mutex_, thread); turn) device = nesting_.would_forward(event, thread);
    if (device) next.fence(*device);
  }

  void finalize(callback_chainer& next) {
    finalized_ = true;
    resources_.stop_all_sections(next);
    nesting_.close_all(next);
    next(Finalize{});
    repairs_.conclude();
  }

  Setting<detail::CheckLevel> level_{
      "REPAIRS", detail::CheckLevel::warn,
      "Report each kind of repair when it first happens, and the counts at the end. error: also "
      "turn an exit status of 0 into 3"};
  detail::CallbackSet unchecked_ = 0;
  std::mutex mutex_;
  bool finalized_ = false;
  Repairs repairs_{*level_};
  Nesting nesting_{repairs_};
  Resources resources_{repairs_, nesting_};
};

}  // namespace
}  // namespace kokkos_overlays::guard

KOKKOS_OVERLAY(kokkos_overlays::guard::Guard, "GUARD")
