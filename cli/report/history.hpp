// A run's history as finished text. The table and the page share it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/history.hpp"
#include "cli/report/listings.hpp"

namespace kokkos_overlays::cli {

/// A kernel's or a region's figure in one window.
struct Point {
  std::optional<double> value;  ///< It is 0 if nothing ran, and empty if the figure is unknown.
  std::string text;             ///< It starts with `~` if it is rough, and is `-` if it is unknown.
  std::string detail;
  bool is_rough = false;
};

/// A figure of the process in each window.
struct UsageSeries {
  std::string name;
  std::string meaning;
  std::vector<Point> points = {};
  double most = 0;
};

/// It refers to the run. All its text is printable.
class HistoryView {
 public:
  explicit HistoryView(const Run& run);
  HistoryView(const HistoryView&) = delete;
  HistoryView& operator=(const HistoryView&) = delete;

  const std::vector<profile::Window>& windows;
  const std::vector<analysis::Series> series;
  const std::vector<analysis::TimeChange> changes;

  /// A time since the start, as `2:05` or `3:02:05`.
  std::string clock_text(double seconds) const;
  /// Round times along the run, for an axis.
  std::vector<double> ticks() const;
  std::string name_of(const profile::Window& window) const;
  /// In the same order for every window.
  std::vector<profile::BreakdownPart> parts_of(const profile::Window& window) const;
  /// All windows have it, or none.
  std::optional<double> mpi_seconds_of(const profile::Window& window) const;

  /// Up to `most` kernels or regions, or all for 0: those that changed, and then the longest.
  /// With a limit, it leaves out those that are negligible in every window.
  std::vector<const analysis::Series*> foremost(bool regions, std::size_t most) const;
  std::string label_of(const analysis::Series& one) const;
  /// The mean time of a call, or for a region with too few calls its share of the window.
  Point point_of(const analysis::Series& one, std::size_t window) const;

  /// The run queue if it is long in some window, and the memory if it rises after the first.
  std::vector<UsageSeries> usage() const;

  std::string describe(const analysis::TimeChange& change) const;
  /// A sentence for each of the largest changes, or one that says that none was found.
  std::vector<std::string> describe_changes() const;

 private:
  const Run& run_;
};

/// The launches of all ranks in one second.
double launch_rate(const profile::Window& window);
std::string rate_text(double rate);
std::string share_of_window(double seconds, const profile::Window& window);

struct HistoryListing {
  Listing windows;
  /// Each alias in the listing, such as `K1`, and the name that it stands for.
  std::vector<std::pair<std::string, std::string>> aliases;
  std::vector<std::string> legend;
};

/// It has a line for each window, and a column for each of `kernels` kernels, or of all for 0.
HistoryListing history_listing(const HistoryView& history, std::size_t kernels);

}  // namespace kokkos_overlays::cli
