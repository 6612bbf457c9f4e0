#include "chainer/fence_owner.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "chainer/chain.hpp"
#include "chainer/span_table.hpp"
#include "chainer/stream_capture.hpp"
#include "kokkos_overlays/detail/plugin.hpp"
#include "kokkos_overlays/messages.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::detail {
namespace {

using RunningKernels = SpanTable<Running, &ThreadState::running>;

std::atomic<void (*)(std::uint32_t)> fence_action{nullptr};

bool has_fence() {
  if (fence_action.load() != nullptr) return true;
  static Once once;
  if (once.first()) {
    warn(
        "Kokkos's fence action did not reach this overlay, so times are unfenced: on a device they "
        "are launch times. An overlay from kokkos-tools hands on neither the fence nor regions; "
        "list ours before it.");
  }
  return false;
}

template <class Test>
bool any_other_thread(Test&& test) {
  const ThreadState* self = &this_thread();
  for (const ThreadState* thread = first_thread(); thread != nullptr; thread = thread->next) {
    if (thread != self && test(*thread)) return true;
  }
  return false;
}

bool in_host_kernel(const ThreadState& thread) {
  return thread.uses_host && (thread.running.id.load(std::memory_order_acquire) & id_on_host) != 0;
}

bool host_kernel_open_elsewhere() { return any_other_thread(in_host_kernel); }

/// Slots first: a span on its way to the table is counted there before it leaves its slot.
bool host_kernel_open() {
  return in_host_kernel(this_thread()) || host_kernel_open_elsewhere() ||
         RunningKernels::instance().holds_host_span();
}

std::uint64_t activity_elsewhere() {
  std::uint64_t steps = 0;
  any_other_thread([&](const ThreadState& thread) {
    steps += thread.last_kernel_id % (std::uint64_t{1} << id_thread_shift);
    steps -= thread.running.occupied() ? 1 : 0;
    return false;
  });
  return steps;
}

bool in_use_elsewhere(std::uint32_t device) {
  return any_other_thread([&](const ThreadState& thread) {
    return thread.running.occupied() && thread.running.payload.device == device;
  });
}

bool fence(std::uint32_t device) {
  EventState& event = this_thread().event;
  if (event.fence == FenceState::fenced) return true;
  const bool kokkos_is_alive = phase.load() == Phase::running || this_thread().finalizing;
  if (!kokkos_is_alive || !has_fence() || host_kernel_open()) return false;
  if (driver_is_capturing(device)) return false;
  // From Kokkos 3.5 on, the action comes back to us with fence events, which nobody should see.
  static constexpr CallbackTable nobody{};
  const ReentryScope scope(event, &nobody);
  fence_action.load()(device);
  event.fence = FenceState::fenced;
  return true;
}

std::string name_of(const Running& kernel) {
  if (const char* name = kernel.name) return support::readable_name(name);
  constexpr std::size_t word_size = sizeof(std::uint64_t);
  const std::size_t length = kernel.length;
  std::string text(std::max(length, word_size), '\0');
  for (std::size_t i = 0; i * word_size < length; ++i) {
    const std::uint64_t word = kernel.copy[i];
    std::memcpy(&text[std::min(i * word_size, text.size() - word_size)], &word, word_size);
  }
  text.resize(length);
  return support::readable_name(text);
}

}  // namespace

const Owner own_services{[] { return &this_thread().event; },
                         fence,
                         has_fence,
                         host_kernel_open,
                         host_kernel_open_elsewhere,
                         activity_elsewhere,
                         in_use_elsewhere};

void take_fence_action(const ProvideToolActions& event) {
  fence_action = event.actions.fence;
  find_drivers();  // Kokkos starts its back ends before its tools.
}

void displace_running(ThreadState& thread) { RunningKernels::instance().displace(thread); }

bool close_running_elsewhere(std::uint64_t id) {
  return RunningKernels::instance().close(id).has_value();
}

OpenKernels open_kernels() {
  OpenKernels open;
  RunningKernels::instance().for_each([&](std::uint64_t id, const Running& kernel) {
    ++open.count;
    open.any_on_host = open.any_on_host || (id & id_on_host) != 0;
    constexpr std::size_t enough = 5;
    if (open.names.size() == enough) return;
    std::string name = name_of(kernel);
    if (std::find(open.names.begin(), open.names.end(), name) == open.names.end()) {
      open.names.push_back(std::move(name));
    }
  });
  return open;
}

void warn_of_open_kernels() {
  const OpenKernels open = open_kernels();
  static Once once;  // Finalize may follow an exit.
  if (open.count == 0 || !once.first()) return;
  warn(support::count_of(open.count, "kernel is", "kernels are") + " still open at the end: " +
       support::quote_some(open.names) + ". An exception may have skipped the end." +
       (open.any_on_host ? " While a host kernel is open, nothing is fenced." : ""));
}

}  // namespace kokkos_overlays::detail
