// Tells from a profile's rows that the sampler has not seen all allocations or frees. A program can
// replace those callbacks after start-up.
#pragma once

#include <optional>
#include <string>

#include "profile/profile.hpp"

namespace kokkos_overlays::profile {

class MemoryCheck {
 public:
  void add(const Row& kernel);
  void add(const Allocation& label);

  /// The note for the summary and the report, if there is a reason for one.
  std::optional<std::string> note(const Header& header) const;

 private:
  double initializations_ = 0;
  double allocations_ = 0;
  double unfreed_ = 0;
};

}  // namespace kokkos_overlays::profile
