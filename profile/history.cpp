#include "profile/history.hpp"

#include <cmath>
#include <iterator>
#include <tuple>

#include "profile/span_kinds.hpp"
#include "profile/tally.hpp"

namespace kokkos_overlays::profile {
namespace {

/// Ranks may list different kernels, so the lists of a merged window need a limit of their own.
constexpr std::size_t longest_merged_list = 32;

auto key_of(const WindowKernel& kernel) { return std::tie(kernel.name, kernel.backend); }
auto key_of(const WindowRegion& region) { return std::tie(region.path); }
double size_of(const WindowKernel& kernel) { return kernel.seconds.value_or(0); }
double size_of(const WindowRegion& region) { return region.own_seconds; }

void add_times(WindowSpan& kept, const WindowSpan& other) {
  if (kept.mean_seconds && other.mean_seconds) {
    // A call that ends in the window may have begun before it.
    const auto own = static_cast<double>(std::max<std::uint64_t>(kept.calls, 1));
    const auto added = static_cast<double>(std::max<std::uint64_t>(other.calls, 1));
    kept.mean_seconds = (own * *kept.mean_seconds + added * *other.mean_seconds) / (own + added);
  } else if (other.mean_seconds) {
    kept.mean_seconds = other.mean_seconds;
  }
  Tally sum(kept);
  sum += Tally(other);
  sum.store(kept);
}

template <class SpanType>
auto find_like(std::vector<SpanType>& spans, const SpanType& span) {
  return std::find_if(spans.begin(), spans.end(),
                      [&](const SpanType& other) { return key_of(other) == key_of(span); });
}

/// Sums the entries that have the same keys, and puts the longest first. Returns false if it had to
/// leave some out.
template <class SpanType>
bool tidy(std::vector<SpanType>& spans) {
  std::stable_sort(spans.begin(), spans.end(),
                   [](const SpanType& a, const SpanType& b) { return key_of(a) < key_of(b); });
  std::vector<SpanType> sums;
  for (SpanType& span : spans) {
    if (sums.empty() || key_of(sums.back()) != key_of(span)) {
      sums.push_back(std::move(span));
    } else {
      add_times(sums.back(), span);
      merge_columns(sums.back(), span);
    }
  }
  std::stable_sort(sums.begin(), sums.end(),
                   [](const SpanType& a, const SpanType& b) { return size_of(a) > size_of(b); });
  spans = std::move(sums);
  if (spans.size() <= longest_merged_list) return true;
  spans.resize(longest_merged_list);
  return false;
}

/// What one list has and the other does not may have been left out of that one.
template <class SpanType>
void append(std::vector<SpanType>& kept, bool kept_has_all, std::vector<SpanType>& other,
            bool other_has_all) {
  for (SpanType& span : kept) {
    if (!other_has_all && find_like(other, span) == other.end()) span.partial = true;
  }
  for (SpanType& span : other) {
    if (!kept_has_all && find_like(kept, span) == kept.end()) span.partial = true;
  }
  std::move(other.begin(), other.end(), std::back_inserter(kept));
}

void tidy(Window& window) {
  window.all_kernels = tidy(window.kernels) && window.all_kernels;
  window.all_regions = tidy(window.regions) && window.all_regions;
}

void join(Window& kept, Window& other) {
  append(kept.kernels, kept.all_kernels, other.kernels, other.all_kernels);
  append(kept.regions, kept.all_regions, other.regions, other.all_regions);
  merge_columns(kept.breakdown, other.breakdown);
  merge_columns(kept, other);
  tidy(kept);
}

}  // namespace

double cell_seconds(double run_seconds) {
  double cell = 1;
  while (run_seconds >= cell * static_cast<double>(most_windows)) cell *= 2;
  return cell;
}

Cells cells_of(double start, double end, double cell) {
  const auto first = static_cast<std::size_t>(start / cell);
  return {first, std::max(first + 1, static_cast<std::size_t>(end / cell)) - 1};
}

double seconds_of(const Window& window) { return total_of(window.breakdown); }

void merge_histories(std::vector<Window>& kept, std::vector<Window> other) {
  for (Window& window : other) {
    tidy(window);
    kept.push_back(std::move(window));
  }
  std::stable_sort(kept.begin(), kept.end(),
                   [](const Window& a, const Window& b) { return a.start < b.start; });
  double end = 0;
  for (const Window& window : kept) end = std::max(end, window.end);
  join_windows(kept, cell_seconds(end), join);
  // The ranks end a window at slightly different times, and the earliest stands for all.
  for (std::size_t i = 1; i < kept.size(); ++i) {
    kept[i - 1].end = std::min(kept[i - 1].end, kept[i].start);
  }
}

}  // namespace kokkos_overlays::profile
