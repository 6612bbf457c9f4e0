// The result of a command on many runs, as a page or as text.
#pragma once

#include <string>
#include <vector>

#include "cli/format/listing.hpp"

namespace kokkos_overlays::cli {

/// All its texts are printable.
struct Plot {
  struct Tick {
    double at;
    std::string text;
  };
  struct Axis {
    std::string title;
    bool is_logarithmic = false;
    std::vector<Tick> ticks = {};  ///< They rise, and the first and the last are its ends.
  };
  struct Point {
    double x;
    double y;
    double low;
    double high;
    std::string text;
  };
  struct Series {
    std::string name;
    std::vector<Point> points = {};
    bool is_ideal = false;
  };

  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
};

/// Round values from 0 up to `most` or beyond.
std::vector<double> round_steps(double most);

inline std::vector<std::string> study_formats() { return {"table", "csv", "json", "html"}; }

struct Study {
  std::string title;
  std::vector<Listing> listings;
  std::vector<std::string> notes;
  std::string conclusion;
  std::vector<Plot> plots = {};

  /// It ends with the conclusion, and has no plots.
  std::string text(std::size_t width) const;
  std::string page() const;
};

}  // namespace kokkos_overlays::cli
