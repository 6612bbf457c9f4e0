// build: a Kokkos with debug options, which it declares as metadata.
#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {

std::vector<Advice> find_debug_options(Context& context) {
  constexpr std::string_view macro_prefix = "KOKKOS_";
  std::vector<Advice> found;
  for (const auto& [key, value] : context.tables.metadata) {
    // The check of DualViews costs nothing, and cannot be turned off since Kokkos 4.7.
    if (!support::starts_with(key, "KOKKOS_ENABLE_DEBUG") || value != "yes" ||
        support::contains(key, "DUALVIEW")) {
      continue;
    }
    Advice& advice = found.emplace_back();
    advice.subjects = {key};
    advice.saving_seconds = context.run.kernel_total.tree_seconds;
    advice.is_upper_bound = true;
    advice.listed_because = "it slows host code that uses Views too";
    advice.finding = "This is a debug build, with " + support::shorten(key) + ".";
    advice.evidence = "Kokkos was built with " + support::shorten(key) + ".";
    if (support::contains(key, "BOUNDS_CHECK")) {
      advice.evidence +=
          " It checks each access to a View, which keeps the compiler from vectorizing loops. A "
          "kernel can take several times as long.";
    }
    advice.action = "Build Kokkos with -DKokkos_" +
                    support::shorten(key.substr(macro_prefix.size())) +
                    "=OFF and -DCMAKE_BUILD_TYPE=Release, and build the program again.";
  }
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
