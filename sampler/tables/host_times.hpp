// Turns one thread's tree into times on the host that add up.
//
// Each span's time is estimated from its own samples, so the spans within one could sum to more
// than it. They are then scaled down, the most uncertain ones first. Exact times never change.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "profile/profile.hpp"
#include "sampler/tables/open_spans.hpp"
#include "sampler/tables/page_allocator.hpp"

namespace kokkos_overlays::sampler {

/// Why the trees are read.
enum class Moment : std::uint8_t {
  window_end,  ///< The readings become the start of the history's next window.
  flush,
  /// A kernel, fence or copy that is still open has probably lost its end to an exception, so its
  /// open call gets no time.
  run_end,
};

/// A site at one moment.
struct HostTime {
  const Site* site = nullptr;
  std::uint64_t calls = 0;
  std::uint64_t samples = 0;
  double seconds = 0;
  double certain = 0;  ///< The part of `seconds` that was measured and not estimated.
  double low = 0;      ///< Without `bounded`, it is `certain`.
  double high = 0;     ///< It has a meaning only with `bounded`.
  double self = 0;  ///< The part of `seconds` outside the spans and the sampler's waits within it.
  double mpi = 0;   ///< The part of `self` in MPI calls, which count as the span's own code.
  double nested_kernels = 0;  ///< The part of `seconds` in host kernels within it.
  double floor = 0;  ///< `certain`, and each untimed call as short as the fastest timed one.
  /// By so much `high` may rise for stalls that nothing has met, if the span around has the time.
  double unnoticed = 0;
  /// The index of the span whose time contains this one's: the parent, unless that is irregular.
  std::uint32_t holder = 0;
  bool timed = false;
  bool bounded = false;
  bool partial = false;  ///< No sample stands for the untimed calls.
  bool holds_kernels = false;
  bool irregular = false;  ///< The spans within it may or may not be part of its time.

  void store(profile::TimeEstimate& row) const;
};

struct OpenCall {
  const Site* site;
  double seconds;
};

struct SiteWait {
  std::uint32_t holder;  ///< The index of the span whose time contains the waits.
  PathId path;
  std::uint64_t calls;
  double seconds;
};

struct ThreadTimes {
  PageVector<HostTime> spans;  ///< By the index of the site. The root has the wall time.
  std::uint64_t calls = 0;     ///< Of all spans.
  std::vector<SiteWait> waits;
  std::vector<OpenCall> open;                ///< The outermost comes first.
  std::optional<OpenSpans::Wait> open_wait;  ///< `waits` includes it.
};

/// What a site has recorded up to one moment, or between two.
struct SiteReading {
  std::uint64_t calls = 0;
  std::uint64_t ended_calls = 0;
  Samples samples;
  /// The time of the open call. Between two moments, it is negative if that call has ended, and so
  /// takes the part that lay before the first moment out of the samples.
  double open_seconds = 0;
  double waited = 0;  ///< In the sampler's own fences directly within the span.
  Stalls stalls = {};
  bool is_open = false;  ///< At the later moment.

  double untimed_calls() const {
    return static_cast<double>(ended_calls - std::min(ended_calls, samples.count()));
  }
  SiteReading since(const SiteReading& earlier) const;
};

/// Stores a reading. A program with very many names has sites with one call, which need little.
class StoredReading {
 public:
  void store(const SiteReading& reading);
  SiteReading load() const;

 private:
  double only_call_seconds_ = 0;
  std::unique_ptr<SiteReading> whole_;
};

/// One thread's readings at one moment, by the index of the site.
using ThreadReadings = std::deque<StoredReading>;

/// The tree's thread may be running. It has waited `queued` seconds for a core.
ThreadTimes measure_thread(const SpanTree& tree, const OpenSpans& open, double now, Moment moment,
                           double queued);

/// A stretch of the run, and the thread's readings at its start.
struct Stretch {
  double start = 0;
  ThreadReadings& readings;
  /// It is called with each site's part of the stretch, while the tree's mutex is held.
  std::function<void(const Site&, const SiteReading&)> visit;
};

/// The same for a stretch that ends at `now`. Calls for which the stretch has no sample take their
/// usual time, so that the spans around them get the right rest; their span is marked `partial`.
ThreadTimes measure_stretch(const SpanTree& tree, const OpenSpans& open, const Stretch& stretch,
                            double now, Moment moment);

/// Divides the thread's wall time by the innermost open kernel, fence or copy.
profile::Breakdown breakdown_of(const ThreadTimes& times);

/// The part of the breakdown's host code in MPI calls.
double mpi_seconds_of(const ThreadTimes& times);

/// The time in which the thread's launch calls waited for the device. It is empty without a device.
std::optional<double> launch_wait_of(const ThreadTimes& times);

/// Makes the times add up, and fills in what follows from them. `measure_thread` calls it.
void reconcile(ThreadTimes& times);

}  // namespace kokkos_overlays::sampler
