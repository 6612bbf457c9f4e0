// The shared half of the span bookkeeping that kokkos_overlays/detail/spans.hpp describes.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "kokkos_overlays/detail/thread_state.hpp"
#include "kokkos_overlays/experimental/locks.hpp"

namespace kokkos_overlays::detail {

/// The spans that `slot` of each thread has no room for.
template <class Payload, SpanSlot<Payload> ThreadState::*slot>
class SpanTable {
 public:
  /// Never destroyed, like everything that an event can reach.
  static SpanTable& instance() {
    static auto* table = new SpanTable;
    return *table;
  }

  /// Moves the span in `thread`'s slot here. Past the bound, that thread's oldest is forgotten.
  void displace(ThreadState& thread) {
    const Lock lock(mutex_);
    const std::uint64_t id = (thread.*slot).id.load();
    if (id == id_vacant) return;
    if (spans_.size() >= most) {
      const auto oldest = spans_.lower_bound(id >> id_thread_shift << id_thread_shift);
      erase(oldest != spans_.end() ? oldest : spans_.begin());
    }
    spans_.emplace(id, (thread.*slot).payload);
    if ((id & id_on_host) != 0) ++on_host_;
    (thread.*slot).id.store(id_vacant);
  }

  /// Closes a span that is here, or in another thread's slot: a task may end on a new thread.
  std::optional<Payload> close(std::uint64_t id) {
    if (id == id_vacant) return std::nullopt;
    const Lock lock(mutex_);
    if (const auto found = spans_.find(id); found != spans_.end()) {
      const Payload payload = found->second;
      erase(found);
      return payload;
    }
    for (ThreadState* thread = first_thread(); thread != nullptr; thread = thread->next) {
      if ((thread->*slot).id.load() != id) continue;
      const Payload payload = (thread->*slot).payload;
      if ((thread->*slot).id.compare_exchange_strong(id, id_vacant)) return payload;
      break;
    }
    return std::nullopt;
  }

  bool holds_host_span() const { return on_host_.load() > 0; }

  /// Calls `visit(id, payload)` for every open span, here or in a slot.
  template <class Visit>
  void for_each(Visit&& visit) {
    if (!is_interrupted(this_thread())) {
      const Lock lock(mutex_);
      for (const auto& [id, payload] : spans_) visit(id, payload);
    }
    for (ThreadState* thread = first_thread(); thread != nullptr; thread = thread->next) {
      const std::uint64_t id = (thread->*slot).id.load();
      if (id != id_vacant) visit(id, (thread->*slot).payload);
    }
  }

 private:
  static constexpr std::size_t most = 65536;
  using Map = std::map<std::uint64_t, Payload>;

  void erase(typename Map::iterator span) {
    if ((span->first & id_on_host) != 0) --on_host_;
    spans_.erase(span);
  }

  std::mutex mutex_;
  Map spans_;
  std::atomic<std::size_t> on_host_{0};
};

}  // namespace kokkos_overlays::detail
