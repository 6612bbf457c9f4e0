// The released overlay sources, each built with the released SDKs and with the current one.
#pragma once

#include <cstdint>
#include <sstream>
#include <string>

#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {

/// Why the overlay `<sdk>_<source>` is not in this build; empty if it is.
inline std::string why_missing(const std::string& overlay) {
  const bool is_current = overlay.rfind("current_", 0) == 0;
  if (is_current && overlay != "current_warm_up") return {};
  if (!KO_HAS_HISTORY) return "this source has no git history with the released SDKs";
  if (KO_HAS_RELEASED_SDK || is_current) return {};
  return "the released SDKs are left out of sanitized builds";
}

/// Runs the test case once for each of those SDKs, with the overlay's short name in `source`.
#define FOR_SDKS(source, ...)                                                  \
  const std::string source = std::string(GENERATE(__VA_ARGS__)) + "_" #source; \
  SKIP_UNLESS(why_missing(source).empty(), why_missing(source));               \
  CAPTURE(source)
#define FOR_EACH_SDK(source) FOR_SDKS(source, "current", "sdk_0_1", "sdk_0_2")
#define FOR_EACH_SDK_FROM_0_2(source) FOR_SDKS(source, "current", "sdk_0_2")

/// What the probes printed that starts with `start`.
inline Lines probed(const ChainRun& run, const std::string& start = "") {
  const std::string prefix = "probe ";
  Lines lines;
  std::istringstream out(run.out);
  for (std::string line; std::getline(out, line);) {
    if (line.rfind(prefix + start, 0) == 0) lines.push_back(line.substr(prefix.size()));
  }
  return lines;
}

/// The story on one line, with `|` for each real fence.
inline std::string brief_story(const ChainRun& run) {
  std::string text;
  for (const std::string& line : run.story()) {
    text += (text.empty() ? "" : " ") + (line == "fence" ? "|" : line);
  }
  return text;
}

/// Sends each of Kokkos's callbacks that a running program can cause.
inline void send_every_event(const FakeKokkos& kokkos) {
  namespace ko = kokkos_overlays;
  const auto address = [](std::uintptr_t value) { return reinterpret_cast<const void*>(value); };
  kokkos.call("declare_metadata", "key", "value");
  kokkos.push("r");
  numbered_launches(3)(kokkos);
  kokkos.pop();
  kokkos.fence();
  const std::uint32_t section = kokkos.create_section("s");
  kokkos.call("start_profile_section", section);
  kokkos.call("stop_profile_section", section);
  kokkos.call("destroy_profile_section", section);
  kokkos.allocate("x", 0x40);
  kokkos.begin_copy();
  kokkos.end_copy();
  kokkos.call("dual_view_sync", "x", address(0x40), true);
  kokkos.call("dual_view_modify", "x", address(0x40), false);
  kokkos.deallocate("x", 0x40);
  kokkos.call("profile_event", "m");
  kokkos.call("declare_input_type", "in", std::size_t{1}, address(0x100));
  kokkos.call("declare_output_type", "out", std::size_t{2}, address(0x200));
  kokkos.call("begin_context", std::size_t{7});
  const ko::VariableValue input{1, {41}, nullptr};
  ko::VariableValue output{2, {0}, nullptr};
  kokkos.call("request_values", std::size_t{7}, std::size_t{1}, &input, std::size_t{1}, &output);
  kokkos.call("declare_optimization_goal", std::size_t{7}, ko::OptimizationGoal{2, 1});
  kokkos.call("end_context", std::size_t{7}, output);
}

}  // namespace ko_test
