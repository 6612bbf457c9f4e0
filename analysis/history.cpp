#include "analysis/history.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "profile/history.hpp"

namespace kokkos_overlays::analysis {
namespace {

constexpr double least_factor = 1.5;
constexpr double least_effect = 0.02;
/// A window's mean may be off by this factor and still count as precise, or as on a level.
constexpr double tolerance = 1.25;
/// With fewer samples, a kernel whose launches differ in size would seem to change all the time.
constexpr double fewest_samples = 20;

struct Mean {
  std::size_t window;
  double seconds;
  double evidence;  ///< In samples. Each counts for more if every call was timed.
};
using Means = std::vector<Mean>;

Means means_of(const Series& series) {
  Means means;
  for (std::size_t i = 0; i < series.spans.size(); ++i) {
    const profile::WindowSpan* span = series.spans[i];
    if (span == nullptr || span->mean_seconds.value_or(0) <= 0) continue;
    if (span->seconds_high && is_rough(*span)) continue;
    constexpr double worth_if_exact = 4;
    const double worth = span->samples >= span->calls ? worth_if_exact : 1;
    means.push_back({i, *span->mean_seconds, worth * static_cast<double>(span->samples)});
  }
  return means;
}

double median_of(Means means) {
  std::sort(means.begin(), means.end(),
            [](const Mean& a, const Mean& b) { return a.seconds < b.seconds; });
  return means[means.size() / 2].seconds;
}

bool is_near(double seconds, double level, double factor = tolerance) {
  return seconds < factor * level && level < factor * seconds;
}

/// Divides the means into levels. A level ends where enough windows in a row lie far from it, all
/// on one side.
class LevelFinder {
 public:
  explicit LevelFinder(const Means& means) : means_(means), windows_(means.size() < 12 ? 2 : 3) {}

  std::vector<Means> levels() const {
    std::vector<Means> levels(1);
    for (std::size_t i = 0; i < means_.size(); ++i) {
      if (is_established(levels.back()) && leaves(median_of(levels.back()), i))
        levels.emplace_back();
      levels.back().push_back(means_[i]);
    }
    return levels;
  }

  /// Whether enough of the windows agree.
  bool is_established(const Means& level) const {
    if (level.empty()) return false;
    const double median = median_of(level);
    std::size_t windows = 0;
    double evidence = 0;
    for (const Mean& mean : level) {
      if (!is_near(mean.seconds, median)) continue;
      ++windows;
      evidence += mean.evidence;
    }
    return windows >= windows_ && 2 * windows > level.size() && evidence >= fewest_samples;
  }

 private:
  bool leaves(double level, std::size_t from) const {
    const bool rises = means_[from].seconds > level;
    double evidence = 0;
    for (std::size_t i = from; i < means_.size(); ++i) {
      const double seconds = means_[i].seconds;
      if (is_near(seconds, level, least_factor) || (seconds > level) != rises) return false;
      evidence += means_[i].evidence;
      if (i + 1 - from >= windows_ && evidence >= fewest_samples) return true;
    }
    return false;
  }

  const Means& means_;
  std::size_t windows_;
};

double share_of_time(const std::vector<profile::Window>& history, const Series& series,
                     const Means& level) {
  double own = 0;
  double all = 0;
  // The windows in which it did not run count too, or a rare kernel would seem to matter.
  for (std::size_t i = level.front().window; i <= level.back().window; ++i) {
    if (series.spans[i] != nullptr) own += series.spans[i]->seconds.value_or(0);
    all += profile::seconds_of(history[i]);
  }
  return all > 0 ? own / all : 0;
}

double median_queued(const std::vector<profile::Window>& history, Means level) {
  for (Mean& mean : level) mean.seconds = queued_share(history[mean.window]).value_or(0);
  return median_of(level);
}

void add_changes(const std::vector<profile::Window>& history, const Series& series,
                 std::vector<TimeChange>& changes) {
  const Means means = means_of(series);
  const LevelFinder finder(means);
  const std::vector<Means> levels = finder.levels();
  for (std::size_t i = 1; i < levels.size(); ++i) {
    const Means& old = levels[i - 1];
    TimeChange change{&series, levels[i].front().window, 0, median_of(old), median_of(levels[i])};
    if (is_near(change.after, change.before, least_factor)) continue;
    const auto last_old = std::find_if(old.rbegin(), old.rend(), [&](const Mean& mean) {
      return is_near(mean.seconds, change.before);
    });
    change.earliest = last_old->window + 1;
    const auto [fast, slow] = std::minmax(change.before, change.after);
    const Means& slow_level = change.after > change.before ? levels[i] : old;
    change.effect = share_of_time(history, series, slow_level) * (1 - fast / slow);
    const std::pair queued(median_queued(history, old), median_queued(history, levels[i]));
    // A thread that has a core for a share of the time takes that much longer.
    const double expected = (1 - queued.first) / std::max(1e-3, 1 - queued.second);
    if (std::log(expected) / std::log(change.after / change.before) >= 0.5) change.queued = queued;
    if (change.effect >= least_effect) changes.push_back(change);
  }
}

bool coincide(const TimeChange& a, const TimeChange& b) {
  return a.earliest <= b.window + 1 && b.earliest <= a.window + 1;
}

/// Whether `inner` is the same change, seen in a region within that of `outer`.
bool explains(const TimeChange& inner, const TimeChange& outer) {
  const profile::Path& long_path = inner.series->path;
  const profile::Path& short_path = outer.series->path;
  return !short_path.empty() && long_path.size() > short_path.size() &&
         std::equal(short_path.begin(), short_path.end(), long_path.begin()) &&
         coincide(inner, outer);
}

}  // namespace

bool Series::has_means() const {
  std::ptrdiff_t lead = 0;
  for (const profile::WindowSpan* span : spans) {
    if (span != nullptr) lead += span->mean_seconds || span->calls > 0 ? 1 : -1;
  }
  return lead > 0;
}

std::vector<Series> series_of(const std::vector<profile::Window>& history) {
  std::map<std::tuple<profile::Path, std::string, std::string>, Series> by_key;
  const auto add = [&](Series key, std::size_t window, const profile::WindowSpan& span,
                       double seconds) {
    Series& series = by_key.try_emplace({key.path, key.name, key.backend}, key).first->second;
    series.spans.resize(history.size());
    series.spans[window] = &span;
    series.seconds += seconds;
  };
  for (std::size_t i = 0; i < history.size(); ++i) {
    for (const profile::WindowKernel& kernel : history[i].kernels) {
      add({kernel.name, kernel.backend, {}, {}}, i, kernel, kernel.seconds.value_or(0));
    }
    for (const profile::WindowRegion& region : history[i].regions) {
      add({"", "", region.path, {}}, i, region, region.own_seconds);
    }
  }
  std::vector<Series> all;
  all.reserve(by_key.size());
  for (auto& [key, series] : by_key) all.push_back(std::move(series));
  std::stable_sort(all.begin(), all.end(),
                   [](const Series& a, const Series& b) { return a.seconds > b.seconds; });
  return all;
}

std::optional<double> queued_share(const profile::Window& window) {
  const double seconds = profile::seconds_of(window);
  if (!window.run_queue_seconds || seconds <= 0) return std::nullopt;
  return std::min(1.0, *window.run_queue_seconds / seconds);
}

bool is_rough(const profile::WindowSpan& span) {
  if (span.partial) return true;
  if (!span.seconds_low || !span.seconds_high) {
    return span.samples < span.calls && static_cast<double>(span.samples) < fewest_samples;
  }
  const double seconds = span.seconds.value_or(0);
  return *span.seconds_high > tolerance * seconds || tolerance * *span.seconds_low < seconds;
}

std::vector<TimeChange> changes_of(const std::vector<profile::Window>& history,
                                   const std::vector<Series>& all) {
  std::vector<TimeChange> found;
  for (const Series& series : all) add_changes(history, series, found);
  std::vector<TimeChange> changes;
  for (const TimeChange& change : found) {
    const auto is_within = [&](const TimeChange& inner) { return explains(inner, change); };
    if (std::none_of(found.begin(), found.end(), is_within)) changes.push_back(change);
  }
  std::stable_sort(changes.begin(), changes.end(), [](const TimeChange& a, const TimeChange& b) {
    return std::pair(a.series->is_region(), b.effect) < std::pair(b.series->is_region(), a.effect);
  });
  // A busier machine slows everything at once, and one example of that is enough.
  std::vector<TimeChange> distinct;
  for (const TimeChange& change : changes) {
    const auto is_alike = [&](const TimeChange& kept) {
      return kept.queued && change.queued && coincide(kept, change);
    };
    if (std::none_of(distinct.begin(), distinct.end(), is_alike)) distinct.push_back(change);
  }
  return distinct;
}

}  // namespace kokkos_overlays::analysis
