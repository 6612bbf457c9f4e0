// The guard: gives a tool one properly nested stream, one call at a time, whatever the program
// sends.
#include <kokkos_overlays/overlay.hpp>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/fences.hpp"
#include "kokkos_overlays/experimental/threads.hpp"
#include "overlays/guard/nesting.hpp"
#include "overlays/guard/resources.hpp"
#include "overlays/guard/tool_lock.hpp"
#include "support/known_tools.hpp"
#include "support/rank.hpp"

namespace kokkos_overlays::guard {
namespace {

using experimental::Callback;
using experimental::set_of;

/// TAU closes other threads' spans itself, and aborts if we do. Tools with one stack abort if we
/// do not, and nothing in the interface tells the two kinds apart.
bool tool_is_tau() {
  const std::vector<experimental::BranchInfo> branches = experimental::branches_behind();
  return !branches.empty() &&
         support::recognize_tool(branches.front().entries.front()) == support::KnownTool::tau;
}

template <class Event, class... Events>
constexpr bool is_one_of = (std::is_same_v<Event, Events> || ...);

template <class Event>
constexpr bool is_span_event = is_one_of<Event, PushRegion, PopRegion, BeginKernel, EndKernel,
                                         BeginDeepCopy, EndDeepCopy, BeginFence, EndFence>;
template <class Event>
constexpr bool is_resource_event = is_one_of<Event, Allocate, Deallocate, CreateSection,
                                             StartSection, StopSection, DestroySection>;

class Guard {
 public:
  using PerThread = Thread;

  /// A tool that exports neither end of a copy or fence cannot mind how they nest, and they would
  /// cost it other threads' kernels. Alone, as a checker, we mind everything.
  void on(const Setup&, callback_chainer&, Thread& thread) {
    thread.is_home = true;
    const experimental::CallbackSet wanted = experimental::wanted_behind();
    for (const auto pair : {experimental::copy_callbacks, experimental::fence_callbacks}) {
      if (wanted != 0 && (wanted & pair) == 0) unchecked_ |= pair;
    }
  }

  template <class Event, class = decltype(experimental::callback_of(std::declval<Event>()))>
  void on(const Event& event, callback_chainer& next, Thread& thread) {
    if ((unchecked_ & set_of(experimental::callback_of(event))) != 0) return next(event);
    ToolLock lock(mutex_, next);
    if constexpr ((set_of(experimental::callback_of(Event{})) & experimental::fenced_callbacks) !=
                  0) {
      if (experimental::tools_want_fence(next, experimental::callback_of(event)) && lock &&
          !finalized_) {
        fence_unlocked(event, next, thread, lock);
      }
    }
    if (!lock) {
      note_lost_event();
      thread.drop(event);
    } else if (!finalized_) {
      deliver(event, next, thread);
    }
  }

  void on(const Finalize&, callback_chainer& next, Thread& thread) {
    if (const ToolLock lock(mutex_, next); lock) {
      finalize(next, thread);
    } else {
      note_lost_event();
    }
    repairs_.conclude();
  }

  /// After a failure the tool's report would pass for that of a whole run.
  void on(const Exit& event, callback_chainer& next, Thread& thread) {
    mutex_.hurry();
    if (event.status == 0) finalize_for_program(next, thread);
    repairs_.conclude();
    next(event);
  }

 private:
  template <class Event>
  void deliver(const Event& event, callback_chainer& next, Thread& thread) {
    nesting_.catch_up(next, thread);
    if constexpr (is_span_event<Event>) {
      nesting_.on(event, next, thread);
      watch(experimental::callback_of(event), next, thread);
    } else if constexpr (is_resource_event<Event>) {
      resources_.on(event, next);
    } else {
      next(event);
    }
  }

  /// A fence lasts as long as a kernel, and no other thread should wait for that.
  template <class Event>
  void fence_unlocked(const Event& event, callback_chainer& next, Thread& thread, ToolLock& lock) {
    nesting_.catch_up(next, thread);
    if (const std::optional<std::uint32_t> device = nesting_.would_forward(event, thread)) {
      lock.release_during([&] { next.fence(*device); });
    }
  }

  /// Has the thread close what it leaves open, while the tool's thread-local objects still live.
  /// Any callback's first call may create some, and what is registered last runs first.
  void watch(Callback callback, callback_chainer& next, Thread& thread) {
    if ((thread.watched & set_of(callback)) != 0 || !nesting_.is_innermost(thread)) return;
    thread.watched |= set_of(callback);
    experimental::at_thread_end([this, &next, &thread] { close_own(next, thread); });
  }

  /// The home thread comes here at the start of exit, when static objects may yet pop its regions.
  void close_own(callback_chainer& next, Thread& thread) {
    if (thread.is_home) mutex_.hurry();
    const ToolLock lock(mutex_, next);
    if (!lock || finalized_) return;
    nesting_.catch_up(next, thread);
    if (thread.is_home) return nesting_.end_own_ahead(next, thread);
    nesting_.close_own(next, thread, "by a thread that ended");
  }

  void finalize(callback_chainer& next, Thread& thread) {
    if (std::exchange(finalized_, true)) return;
    nesting_.catch_up(next, thread);
    resources_.stop_all_sections(next);
    if (tool_is_tau()) {
      nesting_.close_own(next, thread, "at the end");
      nesting_.abandon_all();
    } else {
      nesting_.close_all(next);
    }
    next(Finalize{});
  }

  /// An MPI tool's finalize is collective: it would hang, or find MPI gone.
  void finalize_for_program(callback_chainer& next, Thread& thread) {
    const ToolLock lock(mutex_, next);
    if (lock && finalized_) return;
    const support::Rank& rank = support::own_rank();
    repairs_.note(Repair::no_finalize, [&] {
      const std::string exited = "the program exited without Kokkos::finalize, ";
      if (!lock) return exited + "during a call of the tool, which is therefore not finalized.";
      return exited + nesting_.where() +
             (rank.launched() ? ". The tool is not finalized, because " + rank.variable +
                                    " is set and it might call MPI."
                              : ", so the guard finalizes the tool.");
    });
    if (lock && !rank.launched()) finalize(next, thread);
  }

  void note_lost_event() {
    repairs_.note(Repair::tool_busy, [] {
      return std::string("a call of the tool has not returned, and events are dropped until then.");
    });
  }

  Setting<CheckLevel> level_{
      "REPAIRS", CheckLevel::warn,
      "Report each kind of repair when it first happens, and the counts at the end. error: also "
      "turn an exit status of 0 into 3"};
  experimental::CallbackSet unchecked_ = 0;
  ToolMutex mutex_;
  bool finalized_ = false;
  Repairs repairs_{*level_};
  Nesting nesting_{repairs_};
  Resources resources_{repairs_, nesting_};
};

}  // namespace
}  // namespace kokkos_overlays::guard

KOKKOS_OVERLAY(kokkos_overlays::guard::Guard, "GUARD")
