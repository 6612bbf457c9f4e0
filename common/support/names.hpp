// Kernel names as people read them.
#pragma once

#include <string>
#include <string_view>

namespace kokkos_overlays::support {

/// Demangles the `work` or `work/tag` that Kokkos up to 4.4 sends for an unlabelled kernel. A label
/// comes back as it is, even one such as `i` or `a/b` that is also the code of a built-in type.
std::string readable_name(std::string_view name);

/// Writes `name` into `pattern` with `#` for each run of digits. False if it has none.
bool fold_digits(std::string_view name, std::string& pattern);
/// Whether folding `name` would give `pattern`.
bool folds_to(const char* name, const char* pattern);

}  // namespace kokkos_overlays::support
