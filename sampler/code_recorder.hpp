// Records where in the program's code the time goes: samples of the thread that initialized Kokkos,
// each with its open span, and the call stack of each row's first call.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "probes/cpu/histogram.hpp"
#include "probes/cpu/ring.hpp"
#include "sampler/tables/tables.hpp"

namespace kokkos_overlays::sampler {

class CodeRecorder {
 public:
  using Address = probes::cpu::Address;

  /// Begins to sample the calling thread, unless the rate is 0. That may take the kernel 20 ms.
  explicit CodeRecorder(std::uint64_t rate);
  /// The same thread calls it, on one object of the process. Until then nothing is recorded.
  void start(ThreadTables& thread);

  /// Gives the new samples to the span that is open. The sampled thread calls it before it changes
  /// its tree, and the watch thread calls it during long spans.
  [[gnu::noinline]] void collect();

  /// Keeps the calling thread's stack for `owner`.
  [[gnu::noinline]] void note_call(const void* owner, bool is_region = false);
  void note_if_first_call(const Site& site) {
    if (site.calls == 1) note_call(&site, site.kind() == SpanKind::region);
  }

  struct Contents {
    std::uint64_t rate = 0;  ///< It is 0 without samples.
    std::optional<std::string> missed;
    probes::cpu::Histogram::Counts counts;  ///< Each context is a site.
    std::map<const void*, std::vector<Address>> call_stacks;
    std::vector<Address> latest;  ///< The last few samples, in any span, if they are recent.
    double cost_seconds = 0;
  };
  /// Any thread may call it.
  Contents contents();

 private:
  void collect_locked();
  bool is_never_the_caller(const Address& frame) const;

  std::atomic<bool> has_started_{false};
  std::atomic<std::size_t> stacks_taken_{0};
  std::vector<std::string> tools_;  ///< The file names of the list.

  std::mutex mutex_;  ///< It guards the rest.
  ThreadTables* thread_ = nullptr;
  std::uint64_t rate_ = 0;
  std::optional<probes::cpu::SampleRing> ring_;
  std::optional<std::string> refusal_;
  probes::cpu::ModuleMap modules_;
  probes::cpu::Histogram histogram_;
  std::map<const void*, std::vector<Address>> call_stacks_;
  std::vector<std::uintptr_t> batch_;
  std::array<Address, 32> latest_{};
  std::uint64_t samples_ = 0;
  double last_sample_ = 0;  ///< In seconds since 1970.
};

}  // namespace kokkos_overlays::sampler
