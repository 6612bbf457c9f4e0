// Turns all threads' regions, kernels, copies and fences into one properly nested stream.
//
// A span is closed on the thread that opened it wherever that is possible, because tools such as
// TAU keep a stack for each thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kokkos_overlays/detail/threads.hpp"
#include "overlays/guard/repairs.hpp"

namespace kokkos_overlays::guard {

/// A thread's regions or copies as the program sees them, dropped ones too. Their ends carry no
/// id, so only this tells which one an end is for.
class OpenOnThread {
 public:
  static constexpr std::size_t deepest = 1024;
  static constexpr std::uint64_t dropped = 0;

  bool is_full() const { return keys_.size() == deepest; }
  void push(std::uint64_t key) { is_full() ? void(++beyond_) : keys_.push_back(key); }
  std::optional<std::uint64_t> top() const;
  void pop() { beyond_ > 0 ? void(--beyond_) : keys_.pop_back(); }

 private:
  std::vector<std::uint64_t> keys_;
  std::uint64_t beyond_ = 0;
};

struct Thread {
  OpenOnThread regions;
  OpenOnThread copies;
  bool holds_lock = false;

  /// A new thread inherits what the last one left open, and so can still close it.
  void adopt() {}
};

/// The caller holds the guard's lock.
class Nesting {
 public:
  explicit Nesting(Repairs& repairs) : repairs_(repairs) {}

  void on(const PushRegion& event, callback_chainer& next, Thread& thread);
  void on(const PopRegion& event, callback_chainer& next, Thread& thread);
  void on(const BeginKernel& event, callback_chainer& next, Thread& thread);
  void on(const EndKernel& event, callback_chainer& next, Thread& thread);
  void on(const BeginDeepCopy& event, callback_chainer& next, Thread& thread);
  void on(const EndDeepCopy& event, callback_chainer& next, Thread& thread);
  void on(const BeginFence& event, callback_chainer& next, Thread& thread);
  void on(const EndFence& event, callback_chainer& next, Thread& thread);

  /// The device to fence for, if the event would be forwarded now.
  std::optional<std::uint32_t> would_forward(const PushRegion& event, const Thread& thread) const;
  std::optional<std::uint32_t> would_forward(const PopRegion& event, const Thread& thread) const;
  std::optional<std::uint32_t> would_forward(const BeginKernel& event, const Thread& thread) const;
  std::optional<std::uint32_t> would_forward(const EndKernel& event, const Thread& thread) const;

  /// Sends the pops of this thread that had to wait for another's spans.
  void catch_up(callback_chainer& next, const Thread& thread);
  void close_all(callback_chainer& next);

  /// "in region 'x'" or "outside any region".
  std::string where() const;

 private:
  enum class Kind : std::uint8_t { region, kernel, copy, fence };

  struct Span {
    Kind kind;
    std::uint64_t key;  ///< The id of a kernel or fence; our own number for the others.
    const Thread* thread;
    const detail::ThreadState* state;
    std::string name;
    std::uint32_t device = 0;
    bool popped = false;  ///< A region whose pop waits for the spans above it.
  };

  static std::string describe(Kind kind, const char* name);
  std::optional<std::size_t> find(Kind kind, std::uint64_t key) const;
  bool is_blocked(Kind kind, const Thread& thread) const;
  bool admit(Kind kind, const char* name, callback_chainer& next, const Thread& thread);
  void open(Kind kind, std::uint64_t key, const char* name, callback_chainer& next,
            const Thread& thread, std::uint32_t device = 0);
  void end(Kind kind, std::uint64_t key, callback_chainer& next);
  void close_top(callback_chainer& next);
  void close_left_open(std::size_t from, callback_chainer& next, const char* when);

  Repairs& repairs_;
  std::vector<Span> stack_;
  std::size_t open_regions_ = 0;
  std::size_t waiting_pops_ = 0;
  /// The thread that has a kernel, copy or fence open. Until it ends, no other may open anything.
  const Thread* holder_ = nullptr;
  std::uint64_t last_key_ = 0;
  std::string last_closed_region_;
};

}  // namespace kokkos_overlays::guard
