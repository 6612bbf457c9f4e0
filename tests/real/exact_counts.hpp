// Compares a profile's counts with the log of a tool that saw every event of the same program.
#pragma once

#include "support/text.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {

/// The keys are such as `kernel NAME`, `fence NAME`, `copy LABEL` and `copy bytes LABEL`.
using Counts = std::map<std::string, std::uint64_t>;

inline Counts counts_in(const profile::Profile& run) {
  Counts counts;
  for (const profile::Row& row : run.kernels) counts["kernel " + row.name] += row.launches;
  for (const profile::Fence& row : run.fences) counts["fence " + row.name] += row.calls;
  for (const profile::Copy& row : run.copies) {
    counts["copy " + row.label] += row.calls;
    counts["copy bytes " + row.label] += row.bytes;
  }
  for (const profile::Allocation& row : run.allocations) {
    counts["allocation " + row.label] += row.allocations;
    counts["allocation bytes " + row.label] += row.bytes;
  }
  return counts;
}

/// A fence inside a copy belongs to the copy, so it is not counted.
inline Counts counts_in(const Lines& log) {
  namespace support = kokkos_overlays::support;
  Counts counts;
  bool in_copy = false;
  for (const std::string& line : log) {
    const std::vector<std::string_view> parts = support::split(line, ' ');
    const Lines words(parts.begin(), parts.end());
    const std::string& callback = words.at(1);
    const auto name = [&] { return support::join({words.begin() + 2, words.end() - 2}, " "); };
    const auto add_bytes = [&](const std::string& kind) {
      // The label stands between a memory space and an address.
      const std::string rest = support::join({words.begin() + 3, words.end()}, " ");
      const std::string label = rest.substr(0, rest.find(" 0x"));
      ++counts[kind + label];
      counts[(kind + "bytes ").append(label)] += std::stoull(words.back());
    };
    if (support::starts_with(callback, "begin_parallel_")) ++counts["kernel " + name()];
    if (callback == "begin_fence" && !in_copy) ++counts["fence " + name()];
    if (callback == "allocate_data") add_bytes("allocation ");
    if (callback == "begin_deep_copy") add_bytes("copy ");
    in_copy = callback == "begin_deep_copy" || (in_copy && callback != "end_deep_copy");
  }
  return counts;
}

}  // namespace ko_test
