#include "sampler/tables/history.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "kokkos_overlays/experimental/locks.hpp"
#include "profile/history.hpp"

namespace kokkos_overlays::sampler {
namespace {

using Contents = History::Contents;
using Entry = History::Entry;
using Key = History::Key;
using Times = History::Times;
using Window = History::Window;

// A window keeps more than the profile shows, so that sums over joined windows are seldom partial.
constexpr std::size_t kept_kernels = 40;
constexpr std::size_t kept_regions = 24;
constexpr std::size_t most_left_out = 8192;

bool is_device_kernel(const Key& key) {
  return key.is_kernel() && !experimental::is_synchronous(key.backend);
}

Key key_of(const Site& site) {
  if (site.kind() == SpanKind::region) return {SpanKind::region, nullptr, 0, site.path};
  Key key{SpanKind::kernel, site.row_name, site.tag().backend(), root_path};
  if (is_device_kernel(key)) key.path = site.path;
  return key;
}

profile::Tally tally_of(std::uint64_t calls, const profile::TimeEstimate& time) {
  return profile::Tally(profile::WindowSpan{time, calls, {}});
}

/// Sets the mean of whole calls from an estimate for `calls` of them.
void set_whole_calls(Times& times, const Samples& samples, std::uint64_t calls) {
  const Estimate estimate = samples.estimate(calls);
  if (!estimate.seconds) return;
  times.whole_seconds = *estimate.seconds;
  times.whole_calls =
      static_cast<double>(estimate.partial ? samples.count() : std::max(calls, samples.count()));
}

/// Gives `calls` the usual time of the samples of the whole run.
void set_unsampled(Times& times, const Samples& all, std::uint64_t calls) {
  times.never_sampled = calls > 0 && all.count() == 0;
  if (all.count() == 0) return;
  const double usual = all.steady_count() > 0 ? all.steady_mean() : all.fastest();
  times.unsampled = usual * static_cast<double>(calls);
}

double size_of(const Entry& entry) {
  if (!entry.key.is_kernel()) return entry.recorded.own;
  const Times times = entry.times();
  return times.seconds() + times.unsampled;
}

/// Sums the window's entries that have the same key, and keeps the longest of each kind. `surplus`
/// keeps so many more of each, for a window that is not yet whole.
void keep_longest(Window& window, Contents& contents, std::size_t surplus = 0) {
  std::vector<Entry>& entries = window.entries;
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.key < b.key; });
  std::vector<std::pair<double, Entry*>> by_size;
  for (Entry& entry : entries) {
    Entry* sum = by_size.empty() ? nullptr : by_size.back().second;
    if (sum != nullptr && sum->key == entry.key) {
      sum->recorded += entry.recorded;
      sum->picks.merge(entry.picks);
    } else {
      by_size.emplace_back(0, &entry);
    }
  }
  for (auto& [size, entry] : by_size) size = size_of(*entry);
  std::sort(by_size.begin(), by_size.end(), std::greater<>());

  const std::size_t cell = profile::cells_of(window.start, window.end, contents.cell).first;
  std::vector<Entry> kept;
  kept.reserve(std::min(by_size.size(), kept_kernels + kept_regions + 2 * surplus));
  std::size_t kernels = 0;
  std::size_t regions = 0;
  for (const auto& [size, entry] : by_size) {
    if (entry->key.is_kernel() ? kernels++ < kept_kernels + surplus
                               : regions++ < kept_regions + surplus) {
      kept.push_back(*entry);
    } else {
      const bool has_room =
          contents.left_out.size() < most_left_out || contents.left_out.count(entry->key) > 0;
      (has_room ? contents.left_out[entry->key] : contents.any_left_out) |= std::uint64_t{1}
                                                                            << cell;
    }
  }
  window.entries = std::move(kept);
}

std::uint64_t in_doubled_cells(std::uint64_t cells) {
  std::uint64_t doubled = 0;
  for (std::size_t cell = 0; cell < profile::most_windows; ++cell) {
    doubled |= (cells >> cell & 1U) << (cell / 2);
  }
  return doubled;
}

/// Doubles the length of the cells until `now` lies within them.
void make_room(Contents& contents, double now) {
  for (; contents.cell < profile::cell_seconds(now); contents.cell *= 2) {
    for (auto& [key, cells] : contents.left_out) cells = in_doubled_cells(cells);
    contents.any_left_out = in_doubled_cells(contents.any_left_out);
  }
}

void join(Window& kept, const Window& next, Contents& contents) {
  kept.end = next.end;
  kept.usage = next.usage;
  kept.launches += next.launches;
  kept.mpi_seconds += next.mpi_seconds;
  profile::merge_columns(kept.breakdown, next.breakdown);
  kept.entries.insert(kept.entries.end(), next.entries.begin(), next.entries.end());
  keep_longest(kept, contents);
}

void add_late_sample(Contents& contents, const Key& key, const Measurement& sample) {
  const auto window = std::find_if(contents.windows.begin(), contents.windows.end(),
                                   [&](const Window& w) { return sample.launched < w.end; });
  if (window == contents.windows.end()) return;
  for (Entry& entry : window->entries) {
    if (entry.key == key) add_sample(entry.picks, sample);
  }
}

/// Collects one thread's part of a window.
class Collector {
 public:
  Collector(Contents& contents, Window& window, bool renews)
      : contents_(contents), window_(window), renews_(renews) {}

  /// The tree's mutex is held.
  void add(const Site& site, const SiteReading& part) {
    const bool is_kernel = site.kind() == SpanKind::kernel;
    if (!is_kernel && site.kind() != SpanKind::region) return;
    if (is_kernel) window_.launches += part.calls;
    Entry entry{key_of(site), {}, {}};
    if (is_device_kernel(entry.key)) return add_device_kernel(site, part.calls, entry);
    if (part.calls == 0 && part.ended_calls == 0 && !part.is_open) return;
    set_whole_calls(entry.recorded, part.samples, part.ended_calls);
    if (part.samples.steady_count() == 0 && part.ended_calls > part.samples.count()) {
      set_unsampled(entry.recorded, site.samples(), part.ended_calls - part.samples.count());
    }
    const Times& times = entry.recorded;
    on_host_.push_back({site.index, times.never_sampled, times.unsampled, times.whole_calls,
                        times.whole_seconds, part.calls});
  }

  /// The times on the host are known only when they have been fitted into the window.
  void add(const ThreadTimes& thread) {
    PageVector<double> in_child_regions(thread.spans.size());
    for (const HostTime& span : thread.spans) {
      if (span.site->kind() != SpanKind::region) continue;
      const Site* outer = span.site->parent;
      while (outer->parent != nullptr && outer->kind() != SpanKind::region) outer = outer->parent;
      in_child_regions[outer->index] += span.seconds;
    }
    for (const OnHost& part : on_host_) {
      const HostTime& span = thread.spans[part.site];
      const double seconds = span.partial ? std::min(span.certain, span.seconds) : span.seconds;
      profile::TimeEstimate time{span.samples, seconds, {}, {}};
      if (span.bounded) {
        time.seconds_low = std::min(span.low, seconds);
        time.seconds_high = span.high;
      }
      Times times{tally_of(part.calls, time)};
      times.never_sampled = part.never_sampled;
      times.unsampled = part.unsampled;
      times.whole_calls = part.whole_calls;
      times.whole_seconds = part.whole_seconds;
      times.own = std::max(0.0, seconds - in_child_regions[part.site]);
      keep({key_of(*span.site), times, {}});
    }
  }

 private:
  /// What a site on the host needs until its time is known. An Entry would be five times as large.
  struct OnHost {
    std::uint32_t site;
    bool never_sampled;
    double unsampled;
    double whole_calls;
    double whole_seconds;
    std::uint64_t calls;
  };

  void keep(const Entry& entry) {
    constexpr std::size_t surplus = 512;
    window_.entries.push_back(entry);
    if (window_.entries.size() == 4 * surplus) keep_longest(window_, contents_, surplus);
  }

  void add_device_kernel(const Site& site, std::uint64_t launches, Entry& entry) {
    entry.recorded.tally = tally_of(launches, {0, 0.0, {}, {}});
    PickedKernel* kernel = site.extras ? site.extras->picked.get() : nullptr;
    set_unsampled(entry.recorded, kernel != nullptr ? kernel->samples() : Samples(), launches);
    if (kernel != nullptr) {
      for (const Measurement& sample : kernel->recent.late) {
        add_late_sample(contents_, entry.key, sample);
      }
      entry.picks = kernel->recent.samples;
      if (renews_) kernel->recent = {window_.end, {}, {}};
    }
    if (launches > 0) keep(entry);
  }

  Contents& contents_;
  Window& window_;
  bool renews_;
  PageVector<OnHost> on_host_;
};

}  // namespace

bool History::Key::operator<(const Key& other) const {
  if (name != other.name) return std::less<>()(name, other.name);
  return std::tie(backend, path) < std::tie(other.backend, other.path);
}

History::Times& History::Times::operator+=(const Times& other) {
  tally += other.tally;
  for (const auto member :
       {&Times::unsampled, &Times::own, &Times::whole_calls, &Times::whole_seconds}) {
    this->*member += other.*member;
  }
  never_sampled = never_sampled || other.never_sampled;
  return *this;
}

History::Times History::Entry::times() const {
  if (!is_device_kernel(key) || picks.count() == 0) return recorded;
  const std::uint64_t launches = recorded.tally.launches();
  const Estimate estimate = picks.estimate_from_picks(launches);
  Times times{tally_of(launches, {std::min(picks.count(), launches), estimate.seconds, estimate.low,
                                  estimate.high})};
  set_whole_calls(times, picks, launches);
  if (estimate.partial) set_unsampled(times, picks, launches - picks.count());
  return times;
}

void History::Contents::rename(const std::function<void(Key&)>& change) {
  for (Window& window : windows) {
    for (Entry& entry : window.entries) change(entry.key);
  }
  for (const auto& [key, cells] : std::exchange(left_out, {})) {
    Key changed = key;
    change(changed);
    left_out[changed] |= cells;
  }
}

void History::add_window(Contents& contents, const Threads& threads, double now, Moment moment,
                         const profile::WindowUsage& usage) {
  const double start = contents.windows.empty() ? 0 : contents.windows.back().end;
  if (now <= start) return;
  make_room(contents, now);
  readings_.resize(std::max(readings_.size(), threads.size()));
  Window window{start, now, 0, {}, {}, usage};
  for (std::size_t i = 0; i < threads.size(); ++i) {
    Collector collector(contents, window, moment == Moment::window_end);
    const Stretch stretch{start, readings_[i], [&](const Site& site, const SiteReading& part) {
                            collector.add(site, part);
                          }};
    const ThreadTimes times =
        measure_stretch(threads[i]->tree, threads[i]->open, stretch, now, moment);
    collector.add(times);
    if (i > 0) continue;
    window.breakdown = breakdown_of(times);
    window.mpi_seconds = mpi_seconds_of(times);
  }
  keep_longest(window, contents);
  contents.windows.push_back(std::move(window));
  profile::join_windows(contents.windows, contents.cell,
                        [&](Window& kept, const Window& next) { join(kept, next, contents); });
}

void History::end_window(const Threads& threads, double now, const profile::WindowUsage& usage) {
  const experimental::Lock lock(mutex_);
  if (!is_due(now)) return;
  add_window(contents_, threads, now, Moment::window_end, usage);
  next_end_ = (std::floor(now / contents_.cell) + 1) * contents_.cell;
}

History::Contents History::until(const Threads& threads, double now, Moment moment,
                                 const profile::WindowUsage& usage) {
  const experimental::Lock lock(mutex_);
  Contents contents = contents_;
  add_window(contents, threads, now, moment, usage);
  // The figures of a very short last window would be mostly noise.
  std::vector<Window>& windows = contents.windows;
  if (windows.size() > 1 && windows.back().end - windows.back().start < contents.cell / 4) {
    join(windows[windows.size() - 2], windows.back(), contents);
    windows.pop_back();
  }
  return contents;
}

}  // namespace kokkos_overlays::sampler
