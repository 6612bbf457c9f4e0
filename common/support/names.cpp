#include "support/names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>

#include "support/text.hpp"

namespace kokkos_overlays::support {
namespace {

std::optional<std::string> demangle(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

/// A functor or a tag is a class, whose mangled name starts with its length, `N` (nested), `Z`
/// (local, as a lambda is) or `St`. GCC puts `*` before the name of a type without linkage.
std::optional<std::string> demangle_class(std::string_view name) {
  if (starts_with(name, "*")) name.remove_prefix(1);
  // The demangler recurses on the program's stack, which may be a small one.
  constexpr std::size_t longest = 4096;
  if (name.empty() || name.size() > longest) return std::nullopt;
  const bool counted = name[0] >= '1' && name[0] <= '9';
  if (!counted && name[0] != 'N' && name[0] != 'Z' && !starts_with(name, "St")) return std::nullopt;
  // `1D`, `2nd` and `3D_x` are labels, though they read as the classes `D`, `nd` and `D_x`.
  for (const std::string_view label : {"1D", "1d", "2D", "2d", "3D", "3d", "2nd"}) {
    if (name == label || starts_with(name, std::string(label) + "_")) return std::nullopt;
  }
  return demangle(std::string(name));
}

}  // namespace

std::string function_name(const std::string& symbol) {
  // The name of a nested expression template doubles with each level, while its symbol does not.
  constexpr std::size_t longest = 8192;
  const std::optional<std::string> name =
      starts_with(symbol, "_Z") ? demangle(symbol) : std::nullopt;
  return name ? name->substr(0, longest) + std::string(name->size() > longest ? ellipsis : "")
              : symbol;
}

bool fold_digits(std::string_view name, std::string& pattern) {
  pattern.clear();
  for (auto text = name.begin();;) {
    const auto digits = std::find_if(text, name.end(), is_digit);
    pattern.append(text, digits);
    if (digits == name.end()) return text != name.begin();
    pattern += '#';
    text = std::find_if_not(digits, name.end(), is_digit);
  }
}

bool folds_to(const char* name, const char* pattern) {
  bool any = false;
  for (; *pattern != '\0'; ++pattern) {
    if (*name == *pattern) {
      ++name;
    } else if (*pattern == '#' && is_digit(*name)) {
      while (is_digit(*name)) ++name;
      any = true;
    } else {
      return false;
    }
  }
  return any && *name == '\0';
}

std::string readable_name(std::string_view name) {
  const std::size_t slash = name.find('/');
  const std::optional<std::string> work = demangle_class(name.substr(0, slash));
  if (!work) return std::string(name);
  if (slash == std::string_view::npos) return *work;
  const std::optional<std::string> tag = demangle_class(name.substr(slash + 1));
  return *work + "/" + tag.value_or(std::string(name.substr(slash + 1)));
}

}  // namespace kokkos_overlays::support
