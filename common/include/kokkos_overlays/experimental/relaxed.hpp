#pragma once

#include <atomic>

namespace kokkos_overlays::experimental {

/// A value that one thread writes and others may read, at the price of a plain load or store.
template <class T>
class Relaxed {
 public:
  constexpr Relaxed(T value = T()) : value_(value) {}
  Relaxed(const Relaxed& other) : value_(other) {}
  Relaxed& operator=(const Relaxed& other) {
    value_.store(other, std::memory_order_relaxed);
    return *this;
  }
  Relaxed& operator=(T value) {
    value_.store(value, std::memory_order_relaxed);
    return *this;
  }
  operator T() const { return value_.load(std::memory_order_relaxed); }

  /// A thread that acquires this value, or a later one from the same writer, also sees all that the
  /// writer did before it.
  void publish(T value) { value_.store(value, std::memory_order_release); }
  T acquire() const { return value_.load(std::memory_order_acquire); }

 private:
  std::atomic<T> value_;
};

}  // namespace kokkos_overlays::experimental

#define KOKKOS_OVERLAY_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define KOKKOS_OVERLAY_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
