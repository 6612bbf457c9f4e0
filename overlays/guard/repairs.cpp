#include "overlays/guard/repairs.hpp"

#include <vector>

#include "kokkos_overlays/detail/messages.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::guard {

void Repairs::conclude() {
  if (level_ == detail::CheckLevel::off || counts_ == reported_) return;
  reported_ = counts_;
  constexpr std::array<const char*, static_cast<std::size_t>(Repair::kinds)> labels{
      "pops without a push dropped",
      "ends without a begin dropped",
      "spans left open closed",
      "overlapping spans dropped",
      "pops put off",
      "regions too deep dropped",
      "frees without an allocation dropped",
      "missing frees added",
      "section events without a partner dropped",
      "missing finalize added"};
  std::vector<std::string> parts;
  for (std::size_t kind = 0; kind < counts_.size(); ++kind) {
    if (counts_[kind] > 0) parts.push_back(labels[kind] + (": " + std::to_string(counts_[kind])));
  }
  const std::string text = "guard: in all, " + detail::join(parts, "; ") + ".";
  level_ == detail::CheckLevel::error ? detail::complain(text) : detail::inform(text);
  detail::fail_check(level_);
}

}  // namespace kokkos_overlays::guard
