// A tool that, like TAU and Caliper, keeps a stack for each thread. It aborts on an end that is not
// for the innermost span of the calling thread, or that comes when the stack is destroyed.
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace {

constexpr std::uint64_t region = 0;
thread_local bool destroyed = false;
thread_local struct Stack : std::vector<std::uint64_t> {
  ~Stack() { destroyed = true; }
} open_spans;

void close_span(std::uint64_t id) {
  if (destroyed || open_spans.empty() || open_spans.back() != id) std::abort();
  open_spans.pop_back();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void kokkosp_begin_parallel_for(const char*, std::uint32_t, std::uint64_t* id) {
  static std::uint64_t last_id = 0;  // Unprotected, for ThreadSanitizer to see concurrent calls.
  *id = ++last_id;
  open_spans.push_back(*id);
}
void kokkosp_end_parallel_for(std::uint64_t id) { close_span(id); }
void kokkosp_push_profile_region(const char*) { open_spans.push_back(region); }
void kokkosp_pop_profile_region() { close_span(region); }
}
#pragma GCC visibility pop
