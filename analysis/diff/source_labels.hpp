// Labels that hold a source position, such as `hydro.cpp::120::Update` or Clang's
// `(lambda at /a/b/x.cpp:12:5)`. They change whenever a line is added or the checkout moves.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace kokkos_overlays::analysis {

struct LabelPairs {
  std::map<std::string, std::string> after_of;  ///< The new label for each paired old one.
  std::vector<std::string> ambiguous;           ///< Old labels without a unique partner.
};

/// Pairs labels that occur on one side only, and differ only in positions or directories.
LabelPairs pair_labels(const std::set<std::string>& before, const std::set<std::string>& after);

}  // namespace kokkos_overlays::analysis
