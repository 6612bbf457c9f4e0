#include "cli/report/history.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "profile/history.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using analysis::Series;
using analysis::TimeChange;
using profile::Window;
using support::format_duration;

constexpr double minute = 60;
constexpr double hour = 3600;

std::string two_digits(std::uint64_t number) {
  return (number < 10 ? "0" : "") + std::to_string(number);
}

std::string detail_of(const profile::WindowSpan& span, bool is_region) {
  std::string text = is_region ? support::count_of(span.calls, "call", "calls")
                               : support::count_of(span.calls, "launch", "launches");
  text += ", " + support::count_of(span.samples, "sample", "samples");
  if (span.seconds)
    text += (span.partial ? ", over " : ", ") + format_duration(*span.seconds) + " in all";
  if (span.seconds_low && span.seconds_high && *span.seconds_low < *span.seconds_high) {
    text += " (" + format_duration(*span.seconds_low) + " to " +
            format_duration(*span.seconds_high) + ")";
  }
  return text;
}

/// Names are too long for a column, so each gets a short one, such as K1, when it is first used.
class Aliases {
 public:
  explicit Aliases(const HistoryView& history) : history_(history) {}

  std::string of(const Series& series) {
    std::vector<const Series*>& named = series.is_region() ? regions_ : kernels_;
    auto found = std::find(named.begin(), named.end(), &series);
    if (found == named.end()) found = named.insert(found, &series);
    return (series.is_region() ? "R" : "K") + std::to_string(found - named.begin() + 1);
  }

  /// The first of a window's kernels or regions, which is the longest.
  template <class SpanType>
  std::string of_longest(const std::vector<SpanType>& spans, std::size_t window) {
    for (const Series& series : history_.series) {
      if (!spans.empty() && series.spans[window] == &spans.front()) {
        return spans.front().seconds ? of(series) : "-";
      }
    }
    return "";
  }

  std::vector<std::pair<std::string, std::string>> explanation() {
    std::vector<std::pair<std::string, std::string>> lines;
    for (const auto* named : {&kernels_, &regions_}) {
      for (const Series* series : *named)
        lines.emplace_back(of(*series), history_.label_of(*series));
    }
    return lines;
  }

 private:
  const HistoryView& history_;
  std::vector<const Series*> kernels_;
  std::vector<const Series*> regions_;
};

}  // namespace

HistoryView::HistoryView(const Run& run)
    : windows(run.merged.history),
      series(analysis::series_of(windows)),
      changes(analysis::changes_of(windows, series)),
      run_(run) {}

std::string HistoryView::clock_text(double seconds) const {
  const auto whole = static_cast<std::uint64_t>(std::llround(seconds));
  const std::string end = ":" + two_digits(whole % 60);
  if (windows.back().end < hour) return std::to_string(whole / 60) + end;
  return std::to_string(whole / 3600) + ":" + two_digits(whole / 60 % 60) + end;
}

std::vector<double> HistoryView::ticks() const {
  constexpr double most_ticks = 10;
  const double end = windows.back().end;
  double step = std::ceil(end / most_ticks / hour) * hour;
  for (const double unit : {minute, 1.0}) {
    for (const double count : {30, 15, 10, 5, 2, 1}) {
      if (end <= most_ticks * count * unit) step = count * unit;
    }
  }
  std::vector<double> ticks;
  for (int i = 0; i * step < end; ++i) ticks.push_back(i * step);
  return ticks;
}

std::string HistoryView::name_of(const Window& window) const {
  const std::string start = clock_text(window.start);
  const std::string end = clock_text(window.end);
  return start + "-" + (start == end && &window == &windows.back() ? "end" : end);
}

std::optional<double> HistoryView::mpi_seconds_of(const Window& window) const {
  return run_.merged.mpi_seconds ? std::optional(window.mpi_seconds.value_or(0)) : std::nullopt;
}

std::vector<profile::BreakdownPart> HistoryView::parts_of(const Window& window) const {
  std::vector<profile::BreakdownPart> parts = profile::parts_of(
      window.breakdown, !run_.device.empty(), std::nullopt, mpi_seconds_of(window));
  // A window does not tell the two apart.
  if (run_.merged.launch_wait_seconds > 0.0) parts.front().label = "launches and their waits";
  return parts;
}

std::vector<const Series*> HistoryView::foremost(bool regions, std::size_t most) const {
  std::vector<const Series*> chosen;
  const auto choose = [&](const Series& one) {
    const bool is_new = std::find(chosen.begin(), chosen.end(), &one) == chosen.end();
    if (one.is_region() == regions && is_new && (most == 0 || chosen.size() < most)) {
      chosen.push_back(&one);
    }
  };
  for (const TimeChange& change : changes) choose(*change.series);
  const auto matters = [&](const Series& one) {
    constexpr double least_share = 0.005;
    for (std::size_t i = 0; i < windows.size(); ++i) {
      if (one.spans[i] == nullptr) continue;
      const std::optional<double>& seconds = one.spans[i]->seconds;
      if (!seconds || *seconds >= least_share * profile::seconds_of(windows[i])) return true;
    }
    return false;
  };
  for (const Series& one : series) {
    if (most == 0 || chosen.empty() || matters(one)) choose(one);
  }
  return chosen;
}

std::string HistoryView::label_of(const Series& one) const {
  const auto namesakes = std::count_if(series.begin(), series.end(), [&](const Series& other) {
    if (!one.is_region()) return !other.is_region() && other.name == one.name;
    return other.is_region() && other.path.back() == one.path.back();
  });
  if (one.is_region()) {
    return support::printable(namesakes > 1 ? support::join(one.path, "/") : one.path.back());
  }
  const std::string name = support::trim(one.name).empty() ? "(unnamed)" : one.name;
  return support::printable(namesakes > 1 ? name + " (" + one.backend + ")" : name);
}

Point HistoryView::point_of(const Series& one, std::size_t window) const {
  const profile::WindowSpan* span = one.spans[window];
  if (span == nullptr) {
    const bool lists_all =
        one.is_region() ? windows[window].all_regions : windows[window].all_kernels;
    if (lists_all) return {0, "", "It did not run."};
    return {std::nullopt, "-", "It is not among the longest, or did not run."};
  }
  Point point{span->mean_seconds, "-", detail_of(*span, one.is_region())};
  const bool as_share = one.is_region() && !one.has_means();
  if (as_share) {
    const double all = profile::seconds_of(windows[window]);
    point.value = span->seconds && all > 0 ? std::optional(*span->seconds / all) : std::nullopt;
  }
  if (!point.value) return point;
  point.is_rough = analysis::is_rough(*span);
  point.text = point.is_rough ? "~" : "";
  point.text += as_share ? support::percent(*point.value) : format_duration(*point.value);
  const auto is_latency_bound = [&](const Node& kernel) {
    return kernel.tally.latency_bound() && kernel.name == one.name && kernel.backend == one.backend;
  };
  if (std::any_of(run_.kernels.begin(), run_.kernels.end(), is_latency_bound)) point.text += '*';
  return point;
}

std::string HistoryView::describe(const TimeChange& change) const {
  const bool is_region = change.series->is_region();
  const bool slower = change.after > change.before;
  const double factor = slower ? change.after / change.before : change.before / change.after;
  const Window& first = windows[change.window];
  const std::string when = change.earliest == change.window
                               ? "at about " + clock_text(first.start)
                               : "between " + clock_text(windows[change.earliest].start) + " and " +
                                     clock_text(first.end);
  const std::string cause = change.queued ? " The cause is a shared core: the time "
                                            "in the run queue, waiting for a core, went from " +
                                                support::percent(change.queued->first, 0) + " to " +
                                                support::percent(change.queued->second, 0) + "."
                                          : "";
  return (is_region ? "Region " : "Kernel ") + support::quote_name(label_of(*change.series)) +
         " became " + support::format_fixed(factor, 1) + " times " +
         (slower ? "slower " : "faster ") + when + ", " +
         support::percent(first.start / std::max(windows.back().end, 1.0), 0) +
         " into the run: from " + format_duration(change.before) + " to " +
         format_duration(change.after) + (is_region ? " a call." : " a launch.") + cause;
}

std::vector<std::string> HistoryView::describe_changes() const {
  constexpr std::size_t most = 6;
  constexpr std::size_t fewest_windows = 4;
  if (windows.size() < fewest_windows) return {"The run is too short to tell a lasting change."};
  if (changes.empty()) {
    return {
        "The samples show no lasting change by a factor of 1.5 in the longest kernels and "
        "regions."};
  }
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(changes.size(), most); ++i)
    lines.push_back(describe(changes[i]));
  if (changes.size() > most) {
    lines.push_back("There " + std::string(changes.size() == most + 1 ? "is " : "are ") +
                    support::count_of(changes.size() - most, "further change", "further changes") +
                    ".");
  }
  return lines;
}

std::vector<UsageSeries> HistoryView::usage() const {
  constexpr double least_queued = 0.1;
  constexpr double least_change = 1.1;
  const auto series_of = [&](UsageSeries one, auto value_in, auto text_of) {
    for (const Window& window : windows) {
      const auto value = value_in(window);
      one.points.push_back(value ? Point{static_cast<double>(*value), text_of(*value), ""}
                                 : Point{{}, "-", ""});
      one.most = std::max(one.most, one.points.back().value.value_or(0));
    }
    return one;
  };
  std::vector<UsageSeries> shown;
  UsageSeries queued = series_of({"Run queue", "time without a core"}, analysis::queued_share,
                                 [](double share) { return support::percent(share); });
  if (queued.most >= least_queued) shown.push_back(std::move(queued));
  for (const auto& [name, member] :
       {std::pair("Views", &Window::live_bytes), std::pair("Resident", &Window::resident_bytes)}) {
    UsageSeries bytes =
        series_of({name, "memory at the window's end"}, std::mem_fn(member), support::format_bytes);
    if (bytes.most > least_change * bytes.points.front().value.value_or(bytes.most))
      shown.push_back(std::move(bytes));
  }
  return shown;
}

double launch_rate(const Window& window) {
  const double seconds = window.end - window.start;
  return seconds > 0 ? static_cast<double>(window.launches) / seconds : 0;
}

std::string rate_text(double rate) {
  return support::format_fixed(rate, rate > 0 && rate < 10 ? 2 : 0);
}

std::string share_of_window(double seconds, const Window& window) {
  const double all = profile::seconds_of(window);
  return all > 0 ? support::percent(seconds / all) : "-";
}

HistoryListing history_listing(const HistoryView& history, std::size_t kernels) {
  Aliases names(history);
  const std::vector<const Series*> shown = history.foremost(false, kernels);
  const bool has_regions = !history.foremost(true, 1).empty();
  // A narrow table loses the later kernels first, and never the first one.
  const int drop = static_cast<int>(shown.size());
  Listing listing{"Time",
                  {{"Launches/s", drop + 3},
                   {"Kernels", drop + 4},
                   {"Fences", drop + 4},
                   {"Copies", drop + 4},
                   {"Host", drop + 4}},
                  {}};
  if (history.mpi_seconds_of(history.windows.front()))
    listing.columns.insert(listing.columns.end() - 1, {"MPI", drop + 4});
  const std::vector<UsageSeries> usage = history.usage();
  for (const UsageSeries& one : usage) listing.columns.push_back({one.name, drop + 1});
  for (std::size_t i = 0; i < shown.size(); ++i) {
    listing.columns.push_back({names.of(*shown[i]), i == 0 ? 0 : drop - static_cast<int>(i)});
  }
  listing.columns.push_back({"Longest", drop + 2});

  bool has_rough = false;
  bool has_unknown = false;
  bool has_latency = false;
  for (std::size_t i = 0; i < history.windows.size(); ++i) {
    const Window& window = history.windows[i];
    std::vector<std::string> cells{rate_text(launch_rate(window))};
    for (const profile::BreakdownPart& part : history.parts_of(window)) {
      cells.push_back(share_of_window(part.seconds, window));
    }
    for (const UsageSeries& one : usage) cells.push_back(one.points[i].text);
    for (const Series* kernel : shown) {
      const Point point = history.point_of(*kernel, i);
      has_rough = has_rough || point.is_rough;
      has_unknown = has_unknown || !point.value;
      has_latency = has_latency || support::contains(point.text, "*");
      cells.push_back(point.text);
    }
    const std::string kernel = names.of_longest(window.kernels, i);
    cells.emplace_back(support::trim(kernel + " " + names.of_longest(window.regions, i)));
    listing.lines.push_back({history.name_of(window), std::move(cells)});
  }

  std::vector<std::string> legend{
      std::string("The shares divide the host's wall time. The columns from K1 on have the time "
                  "of one launch. Longest names the window's longest kernel") +
      (has_regions ? ", and the region with the most time outside its child regions." : ".")};
  for (const UsageSeries& one : usage)
    legend.front() += " " + one.name + " is the " + one.meaning + ".";
  if (has_rough)
    legend.emplace_back(
        "~ The time is rough: it has few samples or a wide interval, or leaves out launches.");
  if (has_latency) legend.emplace_back("* The fence's latency is much of each sample.");
  if (has_unknown) {
    legend.emplace_back(
        "- The window has no sample of a whole launch, or does not list the kernel.");
  }
  return {std::move(listing), names.explanation(), std::move(legend)};
}

}  // namespace kokkos_overlays::cli
