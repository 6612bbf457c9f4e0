#include "kokkos_overlays/experimental/region_stack.hpp"

#include "support/text.hpp"

namespace kokkos_overlays::experimental {

std::string describe_missing_pop(std::size_t limit, const std::string& consequence,
                                 const std::vector<std::string>& suspects) {
  constexpr std::size_t most_listed = 8;
  std::vector<std::string> listed;
  for (const std::string& name : suspects) {
    const bool known = std::find(listed.begin(), listed.end(), name) != listed.end();
    if (!known && listed.size() < most_listed) listed.push_back(name);
  }
  return "more than " + std::to_string(limit) + " regions are open, and " + consequence +
         ". A pop is probably missing for one of: " + support::quote_some(listed, most_listed) +
         ".";
}

}  // namespace kokkos_overlays::experimental
