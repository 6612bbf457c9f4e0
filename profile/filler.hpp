// Fills the structs of the schema from JSON values, and checks them. It is a part of the reader.
#pragma once

#include <algorithm>
#include <bitset>
#include <cmath>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "profile/reader.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::profile {

using nlohmann::json;

/// Moves a JSON value into a member. Returns what the member needs where the value does not fit.
inline const char* take(json& value, bool& member) {
  if (!value.is_boolean()) return "true or false";
  member = value.get<bool>();
  return nullptr;
}

inline const char* take(json& value, double& member) {
  constexpr double largest = 1e18;  // So that no sum is infinite.
  if (!value.is_number() || value.get<double>() < 0 || value.get<double>() > largest) {
    return "a number from 0 to 1e18";
  }
  member = std::abs(value.get<double>());  // -0 would be printed with its sign.
  return nullptr;
}

inline const char* take(json& value, std::uint64_t& member) {
  double number = 0;
  const bool whole = value.is_number_unsigned() ||
                     (take(value, number) == nullptr && number == std::floor(number));
  if (!whole) return "a whole number that is not negative";
  member = value.get<std::uint64_t>();
  return nullptr;
}

inline const char* take(json& value, std::string& member) {
  if (!value.is_string()) return "a string";
  member = std::move(value.get_ref<std::string&>());
  return nullptr;
}

inline const char* take(json& value, std::map<std::string, std::string>& member) {
  const char* need = "an object of strings";
  if (!value.is_object()) return need;
  for (auto& [key, entry] : value.get_ref<json::object_t&>()) {
    if (take(entry, member[key]) != nullptr) return need;
  }
  return nullptr;
}

/// Reads a struct of the schema that is the value of a column, such as the breakdown.
template <class Object>
const char* take(json& value, Object& member);

template <class T>
const char* take(json& value, std::vector<T>& member) {
  const char* need = std::is_arithmetic_v<T>          ? "a list of numbers"
                     : std::is_same_v<T, std::string> ? "a list of strings"
                                                      : "a list of objects with all their keys";
  if (!value.is_array()) return need;
  member.resize(value.size());
  for (std::size_t i = 0; i < member.size(); ++i) {
    if (take(value[i], member[i]) != nullptr) return need;
  }
  return nullptr;
}

template <class T>
const char* take(json& value, std::optional<T>& member) {
  member.reset();
  return value.is_null() ? nullptr : take(value, member.emplace());
}

inline std::string contradiction_in_time(const TimeEstimate& row) {
  if (!row.seconds) return row.seconds_low || row.seconds_high ? "it has bounds but no time" : "";
  const double rounding = *row.seconds * 1e-9;
  const bool inside = row.seconds_low.value_or(0) <= *row.seconds + rounding &&
                      row.seconds_high.value_or(*row.seconds) >= *row.seconds - rounding;
  return inside ? "" : "\"seconds\" is not between \"seconds_low\" and \"seconds_high\"";
}

template <class RowType>
std::string contradiction_in(const RowType& row) {
  bool too_deep = false;
  RowType::columns([&](const char*, auto member, Need, auto) {
    if constexpr (std::is_same_v<decltype(member), Path RowType::*>) {
      too_deep = too_deep || (row.*member).size() > most_regions;
    }
  });
  if (too_deep) return "its regions are nested more than " + std::to_string(most_regions) + " deep";
  if constexpr (std::is_same_v<RowType, Region> || std::is_same_v<RowType, WindowRegion>) {
    if (row.path.empty()) return "\"path\" is empty";
  }
  if constexpr (std::is_same_v<RowType, Window>) {
    if (row.end < row.start) return "\"end\" is before \"start\"";
  }
  if constexpr (std::is_base_of_v<TimeEstimate, RowType>) {
    return contradiction_in_time(row);
  }
  return "";
}

inline std::string contradiction_in(const Header& profile) {
  const std::vector<std::uint64_t> ranks = profile.merged_ranks.value_or(std::vector{profile.rank});
  if (ranks.empty() ||
      std::adjacent_find(ranks.begin(), ranks.end(), std::greater_equal<>()) != ranks.end()) {
    return "\"merged_ranks\" is not a rising list of ranks";
  }
  if (profile.merged_ranks &&
      (!profile.rank_seconds || profile.rank_seconds->size() != ranks.size())) {
    return "\"rank_seconds\" does not match \"merged_ranks\"";
  }
  if (profile.ranks && ranks.back() >= *profile.ranks) {
    return "rank " + std::to_string(ranks.back()) + " is not below \"ranks\", " +
           std::to_string(*profile.ranks);
  }
  return "";
}

/// Fills a struct of the schema from the members of a JSON object, and keeps the first fault.
template <class Object>
class Filler {
 public:
  explicit Filler(Object& object) : object_(&object) {}

  static bool knows(std::string_view key) {
    bool known = false;
    Object::columns([&](std::string_view name, auto, Need, auto) { known = known || name == key; });
    return known;
  }

  void set(std::string_view key, json& value) {
    std::size_t column = 0;
    Object::columns([&](std::string_view name, auto member, Need, auto) {
      if (name == key) {
        if (seen_[column]) blame(name, "appears twice");
        seen_.set(column);
        if (const char* need = take(value, object_->*member)) blame(name, "must be ", need);
      }
      ++column;
    });
  }

  /// The result is empty if the members so far make a sound object.
  std::string fault() const {
    std::string fault = fault_;
    std::size_t column = 0;
    Object::columns([&](std::string_view name, auto, Need need, auto) {
      if (fault.empty() && need == Need::required && !seen_[column]) {
        fault = "\"" + std::string(name) + "\" is missing";
      }
      ++column;
    });
    return fault.empty() ? contradiction_in(*object_) : fault;
  }

 private:
  void blame(std::string_view key, const char* what, const char* more = "") {
    if (fault_.empty()) fault_.append("\"").append(key).append("\" ").append(what).append(more);
  }

  Object* object_;
  std::bitset<sizeof(Object)> seen_;  ///< By column. Each column takes at least one byte.
  std::string fault_;
};

template <class Object>
const char* take(json& value, Object& member) {
  if (!value.is_object()) return "an object";
  Filler<Object> filler(member);
  for (auto& [key, entry] : value.get_ref<json::object_t&>()) filler.set(key, entry);
  if (filler.fault().empty()) return nullptr;
  thread_local std::string need;
  need = "a valid object, but " + filler.fault();
  return need.c_str();
}

}  // namespace kokkos_overlays::profile
