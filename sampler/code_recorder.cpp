#include "sampler/code_recorder.hpp"

#include <pthread.h>

#include <algorithm>
#include <stdexcept>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "profile/identity.hpp"
#include "support/loaded_library.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// Only the first rows get a stack, and regions leave most of the room to the others.
constexpr std::size_t most_stacks = 4096;
constexpr std::size_t most_stacks_before_region = 1024;
constexpr std::size_t most_frames_read = 64;
/// Without optimization, a View's allocation passes through a dozen functions of Kokkos.
constexpr std::size_t most_frames_kept = 16;

/// Nothing in the process can time the interrupt. `./dev bench cpu` gives about these figures
/// in a virtual machine, where interrupts are slowest.
constexpr double cost_of_sample = 15e-6;
constexpr double cost_of_stack = 4e-6;

OpenSpans* sampled_spans = nullptr;

/// The program may send an event while it holds the loader's lock, so that lock comes before ours.
template <class Work>
void with_loader_and(std::mutex& mutex, Work work) {
  const experimental::CriticalSection section;
  support::for_each_loaded_object([&](const dl_phdr_info& /*executable*/) {
    const experimental::Lock lock(mutex);
    work();
    return false;
  });
}

}  // namespace

CodeRecorder::CodeRecorder(std::uint64_t rate) {
  if (rate == 0) return;
  try {
    ring_.emplace(rate);
    rate_ = rate;
  } catch (const std::runtime_error& error) {
    refusal_ = error.what();
  }
}

void CodeRecorder::start(ThreadTables& thread) {
  if (has_started_) return;
  const experimental::Lock lock(mutex_);
  for (const std::string& entry : experimental::list_entries())
    tools_.emplace_back(support::file_name_of(entry));
  thread_ = &thread;
  has_started_ = true;
  if (!ring_) return;
  sampled_spans = &thread.open;
  pthread_atfork(nullptr, nullptr, [] { sampled_spans->expect_no_samples(); });
  thread.open.expect_samples(ring_->head(), ring_->position());
}

void CodeRecorder::collect() {
  if (!has_started_ || !thread_->open.has_samples()) return;
  with_loader_and(mutex_, [&] { collect_locked(); });
}

/// The sampled thread cannot leave its span until the end of this.
void CodeRecorder::collect_locked() {
  if (ring_) ring_->read(batch_);
  modules_.update();
  if (!ring_) return;
  const Site& site = thread_->tree.current_for_any_thread();
  // The time in a fence, a copy or an MPI call has a row that says more than its functions do.
  const bool counts =
      info_of(site.kind()).barrier == profile::Barrier::none && !thread_->open.is_waiting();
  for (const std::uintptr_t sample : batch_) {
    const Address address = modules_.locate_sample(sample);
    latest_[samples_++ % latest_.size()] = address;
    if (counts) histogram_.add({&site, address});
  }
  if (!batch_.empty()) last_sample_ = profile::unix_time();
  thread_->open.expect_samples(ring_->head(), ring_->position());
}

bool CodeRecorder::is_never_the_caller(const Address& frame) const {
  const std::string_view name = support::file_name_of(frame.module->path);
  return std::find(tools_.begin(), tools_.end(), name) != tools_.end() ||
         support::starts_with_any(name, {"libkp_", "libkokkos", "libtrilinos_", "libtpetra",
                                         "libteuchos", "libmpi_", "libmpifort", "libmpichfort"});
}

void CodeRecorder::note_call(const void* owner, bool is_region) {
  if (!has_started_ || stacks_taken_ >= (is_region ? most_stacks_before_region : most_stacks))
    return;
  ++stacks_taken_;
  std::array<std::uintptr_t, most_frames_read> callers{};
  std::size_t count = 0;
  support::for_each_caller([&](std::uintptr_t address) {
    callers[count] = address;
    return ++count < callers.size();
  });

  with_loader_and(mutex_, [&] {
    collect_locked();
    std::vector<Address> stack;
    for (std::size_t i = 0; i < count && stack.size() < most_frames_kept; ++i) {
      const Address frame = modules_.locate(callers[i]);
      // The C library is what calls `main` and starts threads.
      if (frame.module == nullptr || support::contains(frame.module->path, "/libc.so")) break;
      if (!is_never_the_caller(frame)) stack.push_back(frame);
    }
    if (!stack.empty()) call_stacks_.emplace(owner, std::move(stack));
  });
}

CodeRecorder::Contents CodeRecorder::contents() {
  collect();
  const experimental::Lock lock(mutex_);
  Contents contents{rate_,
                    refusal_,
                    histogram_.counts(),
                    call_stacks_,
                    {},
                    static_cast<double>(samples_) * cost_of_sample +
                        static_cast<double>(stacks_taken_) * cost_of_stack};
  if (ring_ && ring_->has_overflowed())
    contents.missed = "a span outlasted their buffer, which only the watch thread can empty";
  constexpr double recent = 0.5;
  if (profile::unix_time() - last_sample_ < recent)
    contents.latest.assign(latest_.begin(), latest_.begin() + std::min(samples_, latest_.size()));
  return contents;
}

}  // namespace kokkos_overlays::sampler
