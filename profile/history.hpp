// The rules by which the windows of a history merge, over time and over ranks.
//
// The run is divided into at most 64 cells of equal length. A window ends at the first look after
// the end of a cell, so it covers one cell, or several if no look came in between.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "profile/profile.hpp"

namespace kokkos_overlays::profile {

inline constexpr std::size_t most_windows = 64;

/// The length of a cell in a run that has lasted so long: 1, 2, 4... seconds.
double cell_seconds(double run_seconds);

struct Cells {
  std::size_t first = 0;
  std::size_t last = 0;
};
/// The cells that a window covers.
Cells cells_of(double start, double end, double cell);

/// Joins the windows that share a cell, with `join(kept, other)`. They must be in the order of
/// their starts.
template <class WindowType, class Join>
void join_windows(std::vector<WindowType>& windows, double cell, Join join) {
  std::size_t kept = 0;
  std::size_t last_cell = 0;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    const Cells cells = cells_of(windows[i].start, windows[i].end, cell);
    if (kept > 0 && cells.first <= last_cell) {
      join(windows[kept - 1], windows[i]);
    } else if (kept++ != i) {
      windows[kept - 1] = std::move(windows[i]);
    }
    last_cell = std::max(last_cell, cells.last);
  }
  windows.resize(kept);
}

/// The time that the window's breakdown divides, which is summed over the ranks.
double seconds_of(const Window& window);

/// Adds the history of further ranks to `kept`. Throws std::runtime_error if a count overflows.
/// A merged window ends where the first rank's next one starts, so its figures may reach past its
/// end.
void merge_histories(std::vector<Window>& kept, std::vector<Window> other);

}  // namespace kokkos_overlays::profile
