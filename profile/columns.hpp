// What a declaration in profile.hpp can say about a column: whether a file must have it, and how
// the values of two rows merge.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

namespace kokkos_overlays::profile {

enum class Need {
  required,  ///< The reader refuses an object without it.
  optional,  ///< It is always written, but the reader accepts an object without it.
  if_set,    ///< It is written only where it has a value.
};

/// Each rule is called as `rule(kept, other)`, and leaves the merged value in `kept`.
namespace merge {

/// The value of the first row stays.
struct First {
  template <class T>
  void operator()(T& /*kept*/, const T& /*other*/) const {}
};

/// The value of the first row that has one stays.
struct FirstSet {
  template <class T>
  void operator()(std::optional<T>& kept, const std::optional<T>& other) const {
    if (!kept) kept = other;
  }
};

/// The column is part of the row's identity: only rows with equal keys merge.
struct Key : First {};

/// The column is part of a time estimate, which a Tally sums as a whole.
struct Tallied : First {};

/// The value depends on which rank gave what, so the code that merges ranks sets it.
struct ByRank : First {};

struct Sum {
  void operator()(double& kept, double other) const { kept += other; }
  void operator()(std::uint64_t& kept, std::uint64_t other) const {
    if (__builtin_add_overflow(kept, other, &kept)) {
      throw std::runtime_error("its counts add up to more than 64 bits hold");
    }
  }
  template <class T>
  void operator()(std::optional<T>& kept, const std::optional<T>& other) const {
    if (other) (*this)(kept ? *kept : kept.emplace(), *other);
  }
};

/// A sum that lacked a row's value would be too low, so it is then unknown.
struct SumOfAll {
  template <class T>
  void operator()(std::optional<T>& kept, const std::optional<T>& other) const {
    if (!other) kept.reset();
    if (kept) Sum()(kept, other);
  }
};

/// The smaller value stays. For flags, that means that all rows must have the flag.
struct Min {
  template <class T>
  void operator()(T& kept, const T& other) const {
    kept = std::min(kept, other);
  }
  void operator()(std::optional<double>& kept, const std::optional<double>& other) const {
    if (other) kept = std::min(kept.value_or(*other), *other);
  }
};

/// The larger value stays. For flags, that means that one row with the flag is enough.
struct Max {
  template <class T>
  void operator()(T& kept, const T& other) const {
    kept = std::max(kept, other);
  }
};

/// A value, or an entry of an object, stays only if all rows agree on it.
struct Same {
  template <class T>
  void operator()(T& kept, const T& other) const {
    if (kept != other) kept = T{};
  }
  void operator()(std::map<std::string, std::string>& kept,
                  const std::map<std::string, std::string>& other) const {
    for (auto entry = kept.begin(); entry != kept.end();) {
      const auto found = other.find(entry->first);
      entry = found != other.end() && *found == *entry ? std::next(entry) : kept.erase(entry);
    }
  }
  template <class Key, class Value>
  void operator()(std::optional<std::map<Key, Value>>& kept,
                  const std::optional<std::map<Key, Value>>& other) const {
    if (!other) kept.reset();
    if (kept) (*this)(*kept, *other);
  }
};

/// A name stays if all rows agree on it.
struct SameOrMixed {
  static constexpr const char* mixed = "mixed";
  void operator()(std::string& kept, const std::string& other) const {
    if (kept != other) kept = mixed;
  }
};

inline constexpr First first;
inline constexpr FirstSet first_set;
inline constexpr Key key{};
inline constexpr Tallied tallied{};
inline constexpr ByRank by_rank{};
inline constexpr Sum sum;
inline constexpr SumOfAll sum_of_all;
inline constexpr Min min;
inline constexpr Min all;
inline constexpr Max max;
inline constexpr Max any;
inline constexpr Same same;
inline constexpr SameOrMixed same_or_mixed;

}  // namespace merge

/// Merges the columns of `other` into `kept`, each by its rule. Throws if a count overflows.
template <class Object>
void merge_columns(Object& kept, const Object& other) {
  Object::columns(
      [&](const char*, auto member, Need, auto rule) { rule(kept.*member, other.*member); });
}

}  // namespace kokkos_overlays::profile
