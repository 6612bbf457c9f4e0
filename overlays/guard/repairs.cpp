#include "overlays/guard/repairs.hpp"

#include <numeric>
#include <vector>

#include "kokkos_overlays/messages.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::guard {

void Repairs::conclude() {
  const std::uint64_t total = std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0});
  if (level_ == CheckLevel::off || total_reported_.exchange(total) == total) return;
  constexpr std::array labels{"pops without a push dropped",
                              "ends without a begin dropped",
                              "spans left open closed",
                              "spans left to the tool",
                              "overlapping spans dropped",
                              "pops put off",
                              "regions too deep dropped",
                              "frees without an allocation dropped",
                              "missing frees added",
                              "sizes of frees corrected",
                              "section events without a partner dropped",
                              "events dropped while the tool was stuck",
                              "exits without finalize"};
  static_assert(labels.size() == static_cast<std::size_t>(Repair::kinds));
  std::vector<std::string> parts;
  for (std::size_t kind = 0; kind < counts_.size(); ++kind) {
    const std::uint64_t count = counts_[kind];
    if (count > 0) parts.push_back(labels[kind] + (": " + std::to_string(count)));
  }
  const std::string text = "guard: in all, " + support::join(parts, "; ") + ".";
  level_ == CheckLevel::error ? complain(text) : inform(text);
  fail_check(level_);
}

}  // namespace kokkos_overlays::guard
