// Turns all threads' regions, kernels, copies and fences into one properly nested stream.
//
// space-time-stack keeps one stack for all threads, and TAU one for each, so a span must also end
// on the thread that began it. Hence the stack has two tiers: regions of the home thread, and above
// them the spans of one thread, which has the tool to itself until they end. Only a pop of the home
// thread can find another's span in its way, and that thread will come by again.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kokkos_overlays/overlay.hpp"
#include "overlays/guard/repairs.hpp"
#include "overlays/guard/span_stack.hpp"
#include "overlays/guard/thread.hpp"

namespace kokkos_overlays::guard {

/// The caller holds the ToolLock.
class Nesting {
 public:
  explicit Nesting(Repairs& repairs) : repairs_(repairs) {}

  void on(const PushRegion& event, callback_chainer& next, Thread& thread);
  void on(const BeginKernel& event, callback_chainer& next, Thread& thread);
  void on(const BeginDeepCopy& event, callback_chainer& next, Thread& thread);
  void on(const BeginFence& event, callback_chainer& next, Thread& thread);
  template <class Event>
  auto on(const Event& event, callback_chainer& next, Thread& thread)
      -> decltype(thread.end(event), void()) {
    finish(thread.end(event), next, thread);
  }

  /// The device to fence for, if the event would be forwarded now.
  std::optional<std::uint32_t> would_forward(const PushRegion& event, const Thread& thread) const;
  std::optional<std::uint32_t> would_forward(const PopRegion& event, const Thread& thread) const;
  std::optional<std::uint32_t> would_forward(const BeginKernel& event, const Thread& thread) const;
  std::optional<std::uint32_t> would_forward(const EndKernel& event, const Thread& thread) const;

  /// Sends the ends of this thread that had to wait.
  void catch_up(callback_chainer& next, Thread& thread) {
    if (!thread.owed.empty() || has_waiting_pop(thread)) send_late_ends(next, thread);
  }
  /// Closes the innermost spans, as far as they are this thread's.
  void close_own(callback_chainer& next, const Thread& thread, const char* when);
  /// Sends their ends now, but holds nothing against the program, which may still send its own.
  void end_own_ahead(callback_chainer& next, const Thread& thread);
  void close_all(callback_chainer& next);
  /// Only reports what is open.
  void abandon_all();

  /// Whether the innermost open span is this thread's.
  bool is_innermost(const Thread& thread) const {
    return !stack_.empty() && stack_.back().thread == &thread;
  }
  /// "in region 'x'" or "outside any region".
  std::string where() const;

 private:
  std::optional<std::size_t> find(End end) const;
  bool has_waiting_pop(const Thread& thread) const {
    return is_innermost(thread) && stack_.back().popped;
  }
  void send_late_ends(callback_chainer& next, Thread& thread);
  bool is_blocked(const Thread& thread) const;
  bool has_room_for_region(const Thread& thread) const;
  bool admit(Kind kind, const char* name, callback_chainer& next, const Thread& thread);
  bool admit_with_repair(Kind kind, const char* name, callback_chainer& next, const Thread& thread);
  void open(Kind kind, Key key, const char* name, const Thread& thread, std::uint32_t device = 0);
  void finish(End end, callback_chainer& next, const Thread& thread);
  void finish_with_repair(End end, callback_chainer& next, const Thread& thread);
  static void send_end(Span& span, callback_chainer& next);
  void close_top(callback_chainer& next);
  void close_left_open(std::size_t from, callback_chainer& next, const char* when);

  std::string describe_too_deep(const char* name) const;
  std::string describe_left_open(std::size_t from, const char* when) const;
  void note_unpaired(End end);

  Repairs& repairs_;
  SpanStack stack_;
  std::size_t open_regions_ = 0;
  Key last_key_ = unpaired;
  SpanName last_closed_region_;
};

}  // namespace kokkos_overlays::guard
