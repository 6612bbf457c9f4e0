// Samples of one thread's instruction pointer, which Linux writes into shared memory. They need no
// signal, and no privilege up to perf_event_paranoid=2.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <vector>

namespace kokkos_overlays::probes::cpu {

/// It is never unmapped, since events can arrive during static destruction. A forked child does not
/// inherit the mapping, and must not use it. One that `_Fork` or a raw `clone` has made runs no
/// fork handler, and so must send no event.
class SampleRing {
 public:
  /// Samples the calling thread `rate` times in each second that it runs outside the kernel. Throws
  /// std::runtime_error, with the cause as a clause, if the system refuses.
  explicit SampleRing(std::uint64_t rate);

  /// This word differs from `position()` while there are new samples.
  const std::uint64_t* head() const {
    return reinterpret_cast<const std::uint64_t*>(&page_->data_head);
  }
  std::uint64_t position() const { return page_->data_tail; }

  /// Replaces `addresses` with the new samples. One thread at a time may call it.
  void read(std::vector<std::uintptr_t>& addresses);
  /// Whether samples have been lost, because nobody read them in time.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  perf_event_mmap_page* page_;
  bool has_overflowed_ = false;
};

}  // namespace kokkos_overlays::probes::cpu
