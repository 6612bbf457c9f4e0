#include "profile/memory_check.hpp"

#include "support/text.hpp"

namespace kokkos_overlays::profile {

void MemoryCheck::add(const Row& kernel) {
  if (support::starts_with(kernel.name, "Kokkos::View::initialization"))
    initializations_ += static_cast<double>(kernel.launches);
}

void MemoryCheck::add(const Allocation& label) {
  const auto count = static_cast<double>(label.allocations);
  allocations_ += count;
  // Kokkos frees its own memory after it has finalized the tools.
  if (!support::starts_with(label.label, "Kokkos::"))
    unfreed_ += count - static_cast<double>(label.frees.value_or(label.allocations));
}

std::optional<std::string> MemoryCheck::note(const Header& header) const {
  const auto whole = [](double count) { return support::format_fixed(count, 0); };
  // A flush reads the two counts at different moments.
  if (header.breakdown && header.complete && initializations_ > allocations_) {
    return "Memory is missing from the figures: " + whole(initializations_) +
           " Views were initialized, but only " + whole(allocations_) +
           " allocations were reported. The program has probably replaced Kokkos's allocation "
           "callback.";
  }
  // A program must free its Views before it finalizes Kokkos, though some leave a few.
  constexpr double few = 10;
  const bool finalized = header.complete && !header.exit_status;
  if (!finalized || unfreed_ < few || 2 * unfreed_ <= allocations_) return std::nullopt;
  return "Peak memory may be too high: " + whole(unfreed_) + " of " + whole(allocations_) +
         " allocations were never reported as freed. The program has kept them, or has replaced "
         "Kokkos's deallocation callback.";
}

}  // namespace kokkos_overlays::profile
