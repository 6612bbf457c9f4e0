#include "probes/cpu/ring.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>
#include <system_error>

namespace kokkos_overlays::probes::cpu {
namespace {

/// It holds ten seconds of samples at the default rate, and counts as locked memory.
constexpr std::size_t ring_bytes = 32U << 10U;

[[noreturn]] void refuse(const char* call, int error, const char* hint) {
  throw std::runtime_error(std::string(call) + " failed with \"" +
                           std::generic_category().message(error) + "\"; " + hint);
}

}  // namespace

SampleRing::SampleRing(std::uint64_t rate) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_TASK_CLOCK;
  event.sample_period = 1'000'000'000 / rate;
  event.sample_type = PERF_SAMPLE_IP;
  event.exclude_kernel = event.exclude_hv = 1;
  const auto descriptor =
      static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  if (descriptor < 0) {
    refuse("perf_event_open", errno,
           "it needs kernel.perf_event_paranoid at 2 or less, and a container that allows it");
  }
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* memory = mmap(nullptr, page + std::max(page, ring_bytes), PROT_READ | PROT_WRITE,
                      MAP_SHARED, descriptor, 0);
  const int error = errno;
  close(descriptor);  // The mapping keeps the event alive.
  if (memory == MAP_FAILED) refuse("mapping their buffer", error, "raise ulimit -l");
  page_ = static_cast<perf_event_mmap_page*>(memory);
}

void SampleRing::read(std::vector<std::uintptr_t>& addresses) {
  addresses.clear();
  const char* data = reinterpret_cast<const char*>(page_) + page_->data_offset;
  const std::uint64_t size = page_->data_size;
  const std::uint64_t end = __atomic_load_n(&page_->data_head, __ATOMIC_ACQUIRE);
  constexpr std::uint64_t longest_record = 64;
  has_overflowed_ = has_overflowed_ || end - position() + longest_record > size;
  // Records are aligned to eight bytes, so a header or an address never wraps around.
  perf_event_header header{};
  for (std::uint64_t at = position(); at < end; at += header.size) {
    std::memcpy(&header, data + at % size, sizeof header);
    if (header.size == 0) break;
    if (header.type == PERF_RECORD_SAMPLE)
      std::memcpy(&addresses.emplace_back(), data + (at + sizeof header) % size, sizeof at);
  }
  __atomic_store_n(&page_->data_tail, end, __ATOMIC_RELEASE);
}

}  // namespace kokkos_overlays::probes::cpu
