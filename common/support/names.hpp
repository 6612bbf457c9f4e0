// Kernel names as people read them.
#pragma once

#include <string>
#include <string_view>

namespace kokkos_overlays::support {

/// Demangles the `work` or `work/tag` that Kokkos up to 4.4 sends for an unlabelled kernel. A label
/// comes back as it is, even one such as `i` or `a/b` that is also the code of a built-in type.
std::string readable_name(std::string_view name);

/// The linker's name for a function, without a version or a suffix such as `.cold`.
inline std::string without_suffix(std::string_view symbol) {
  // Clang's names for OpenMP regions begin with a dot.
  return std::string(symbol.substr(0, symbol.find_first_of(".@", 1)));
}
/// Demangles the linker's name for a function. Any other name comes back as it is.
std::string function_name(const std::string& symbol);

/// Writes `name` into `pattern` with `#` for each run of digits. False if it has none.
bool fold_digits(std::string_view name, std::string& pattern);
/// Whether folding `name` would give `pattern`.
bool folds_to(const char* name, const char* pattern);

}  // namespace kokkos_overlays::support
