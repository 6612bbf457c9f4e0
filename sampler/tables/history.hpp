// How the run changed over time, in at most 64 windows.
//
// Events do nothing for it. When a window ends, the threads' trees are read, and the window gets
// what they have gained since the last reading. Its times therefore rest on its own samples.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "profile/tally.hpp"
#include "sampler/tables/host_times.hpp"
#include "sampler/tables/tables.hpp"

namespace kokkos_overlays::sampler {

class History {
 public:
  using Threads = std::vector<const ThreadTables*>;

  /// A region has only a path. A host kernel has no path, and a device kernel has one because the
  /// samples of one row must not stand for the launches of another.
  struct Key {
    SpanKind kind = SpanKind::region;
    const Name* name = nullptr;
    std::uint32_t backend = 0;
    PathId path = root_path;

    bool is_kernel() const { return kind == SpanKind::kernel; }
    bool operator<(const Key& other) const;
    bool operator==(const Key& other) const { return !(*this < other) && !(other < *this); }
  };

  /// The times of some calls, in a form that can be summed.
  struct Times {
    profile::Tally tally;
    /// The usual time of the calls for which the window has no sample. `tally` leaves it out.
    double unsampled = 0;
    double own = 0;  ///< For a region, the time outside its child regions.
    /// The whole calls that the samples stand for, and their time.
    double whole_calls = 0;
    double whole_seconds = 0;
    bool never_sampled = false;  ///< Some of the calls have no usual time either.

    double seconds() const { return tally.seconds().value_or(0); }
    Times& operator+=(const Times& other);
  };

  struct Entry {
    Key key;
    /// For a device kernel this has only the launches, and their usual time as `unsampled`, because
    /// samples may yet arrive.
    Times recorded;
    Samples picks;

    Times times() const;
  };

  struct Window {
    double start = 0;
    double end = 0;
    std::uint64_t launches = 0;
    profile::Breakdown breakdown;
    std::vector<Entry> entries;       ///< The longest kernels and regions.
    profile::WindowUsage usage = {};  ///< From the start of the run to the window's end.
    double mpi_seconds = 0;
  };

  struct Contents {
    double cell = 1;  ///< In seconds; see profile/history.hpp.
    std::vector<Window> windows;
    /// For each key that some window had no room for, a bit for each cell in which that happened.
    std::map<Key, std::uint64_t> left_out;
    /// The cells in which any key may have been left out, because `left_out` was full.
    std::uint64_t any_left_out = 0;

    /// Changes the keys, which may make some of them equal.
    void rename(const std::function<void(Key&)>& change);
  };

  /// Whether the current window should end. Any thread may ask.
  bool is_due(double now) const { return now >= next_end_.load(std::memory_order_relaxed); }
  /// Ends the current window, if it is still due. The first of `threads` initialized Kokkos, and
  /// later calls may only add to them. They may all go on running.
  void end_window(const Threads& threads, double now, const profile::WindowUsage& usage);
  /// The windows that have ended, and the current one up to `now`.
  Contents until(const Threads& threads, double now, Moment moment,
                 const profile::WindowUsage& usage);

 private:
  void add_window(Contents& contents, const Threads& threads, double now, Moment moment,
                  const profile::WindowUsage& usage);

  std::atomic<double> next_end_{1};
  std::mutex mutex_;  ///< It is taken before a tree's.
  Contents contents_;
  std::vector<ThreadReadings> readings_;  ///< By thread, at the start of the current window.
};

}  // namespace kokkos_overlays::sampler
