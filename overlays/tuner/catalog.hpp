// Finds the problem that a request belongs to, and bounds how many there are.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kokkos_overlays/events.hpp"
#include "kokkos_overlays/experimental/name_store.hpp"
#include "overlays/tuner/problem.hpp"

namespace kokkos_overlays::tuner {

/// It has no lock of its own.
class Catalog {
 public:
  Catalog(Records cached, bool may_search, std::uint64_t limit)
      : cached_(std::move(cached)), may_search_(may_search), limit_(limit) {}

  void declare(const char* name, VariableInfo& info, bool is_output);
  void add_metadata(std::string_view key, std::string_view value);

  /// Returns null for a request beyond the limit, or with a variable that was not declared.
  Problem* find(const RequestValues& request);

  /// Whether Kokkos made the request within a launch, or has left a launch's inputs behind.
  static bool has_kernel_inputs(const RequestValues& request);

  /// In the order of their first requests.
  std::deque<Problem>& problems() { return problems_; }
  const std::deque<Problem>& problems() const { return problems_; }
  /// What the cache held at start-up, less the records that a request has taken.
  const Records& unused_records() const { return cached_; }
  const Labels& platform() const { return platform_; }
  /// A Kokkos with tuning declares two inputs of its own at start-up.
  bool has_declarations() const { return has_declarations_; }
  bool has_overflowed() const { return overflowed_; }

 private:
  /// An index into `variables_`, or one of these two.
  using Slot = std::uint32_t;
  static constexpr Slot undeclared = ~Slot{0};
  static constexpr Slot kernel_input = undeclared - 1;

  /// Kokkos hands back the slot in `tool_data`. Its ids would not do, since a Python process may
  /// hold several Kokkos libraries. The tag tells a slot from what was never initialized.
  static constexpr std::uintptr_t tag = std::uintptr_t{0x74756e65} << 32U;
  static Slot slot_of(const VariableValue& value) {
    if (value.metadata == nullptr) return undeclared;
    const std::uintptr_t slot = reinterpret_cast<std::uintptr_t>(value.metadata->tool_data) ^ tag;
    return slot < undeclared ? static_cast<Slot>(slot) : undeclared;
  }

  Slot slot_for(const char* name, const VariableInfo& info, bool is_output);

  /// A request's key is a row of words, which is quicker to build than a record's key. It is empty
  /// if the request cannot be tuned, and points into `key_`.
  std::string_view build_key(const RequestValues& request);
  [[gnu::noinline]] Problem* add(const RequestValues& request, std::string_view key);

  Records cached_;
  bool may_search_;
  std::uint64_t limit_;
  std::uint64_t counted_ = 0;
  bool overflowed_ = false;
  bool has_declarations_ = false;
  Labels platform_;
  bool platform_is_complete_ = false;

  std::vector<std::unique_ptr<Variable>> variables_;
  std::map<std::string, Slot> by_signature_;

  std::deque<Problem> problems_;
  experimental::NameStore keys_;
  std::unordered_map<std::string_view, Problem*> by_key_;
  // These are members so that their memory is reused.
  std::vector<std::uint64_t> key_;
  std::vector<std::uint64_t> order_;
};

}  // namespace kokkos_overlays::tuner
