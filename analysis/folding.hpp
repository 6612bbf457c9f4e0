// A sampler folds a large family of names that differ in their digits into one pattern, such as
// `step #`. One rank or run may have folded a family that another has not.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <utility>

#include "profile/profile.hpp"
#include "profile/span_kinds.hpp"

namespace kokkos_overlays::analysis {

/// Names of different kinds are in different families. The labels of Views are those of copies.
using profile::SpanKind;

/// The patterns that some profiles have folded names into.
class FoldedNames {
 public:
  /// Adds the profile's patterns.
  void collect(const profile::Profile& profile);
  std::size_t size() const { return patterns_.size(); }

  /// Gives each name that belongs to a folded family that family's pattern. Rows may then have
  /// equal keys; `fold` in merge.hpp sums them as well.
  void rename(profile::Profile& profile) const;

 private:
  std::set<std::pair<SpanKind, std::string>> patterns_;
};

}  // namespace kokkos_overlays::analysis
