#include "tests/support/instance_events.hpp"

#include <stdexcept>

#include "support/text.hpp"

namespace ko_test {
namespace {

namespace text = kokkos_overlays::support;

/// Up to release 4.7.01, the host's `ZeroMemset` fences within the kernel that initializes a View.
/// Later versions do not, and neither does the fake Kokkos.
bool is_memset_fence(const std::string& line, const std::string& previous) {
  return text::starts_with(line, "a begin_fence HostSpace fence ") &&
         text::starts_with(previous, "a begin_parallel_for ") &&
         text::contains(previous, "] via memset ");
}

Lines events_in_region(const Lines& log) {
  Lines events;
  bool inside = false;
  for (std::size_t i = 0; i < log.size(); ++i) {
    const std::string& line = log[i];
    const std::vector<std::string_view> words = text::split(line, ' ');
    if (words[0] != "a") continue;
    const std::string callback(words.at(1));
    if (callback == "push_profile_region" || callback == "pop_profile_region") {
      inside = !inside;
    } else if (inside && is_memset_fence(line, log[i - 1])) {
      ++i;  // Its end is left out too.
    } else if (inside && callback != "allocate_data") {
      const bool has_id = text::starts_with(callback, "begin_") && callback != "begin_deep_copy";
      events.push_back(has_id ? callback + " " + std::string(words[words.size() - 2]) : callback);
    }
  }
  return events;
}

}  // namespace

Lines real_instance_events(const std::string& program, Environment environment) {
  const Scratch scratch;
  environment.insert({{"KOKKOS_TOOLS_LIBS", library_list("a")},
                      {"RECORDER_FENCING", "off"},
                      {"RECORDER_LOG", scratch / "log"}});
  const Outcome outcome = run_program({program}, {environment});
  if (outcome.status != 0) throw std::runtime_error(program + " failed: " + outcome.err);
  return events_in_region(read_log(scratch / "log"));
}

Lines fake_instance_events(std::uint32_t default_space,
                           const std::vector<std::uint32_t>& host_spaces) {
  ChainOptions options;
  options.kokkos.default_space = default_space;
  options.kokkos.host_spaces = host_spaces;
  const auto program = [&](const FakeKokkos& kokkos) {
    kokkos.push("recorded");
    for (std::size_t stream = 0; stream < 3; ++stream) {
      // All instances of a host back end have one id.
      const std::uint32_t id = default_space == cuda ? cuda_id(stream) : default_space;
      kokkos.launch("for", id);
      kokkos.fence_instance(id);
    }
    kokkos.fence();
    kokkos.reduce_to_scalar("reduce", [] {});
    kokkos.scan_to_scalar("scan", [] {});
    kokkos.create_view({"view"}, [] {});
    kokkos.deep_copy({"view"}, [] {});
    kokkos.free_view({"view"}, [] {});
    kokkos.pop();
  };
  return events_in_region(run_chain("a", {{"RECORDER_FENCING", "off"}}, program, options).log);
}

}  // namespace ko_test
