#include "analysis/advice/placement.hpp"

#include <algorithm>

#include "analysis/ranks.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {

Advice placement_advice(double wall_seconds, const Context& context) {
  Advice advice;
  advice.saving_seconds = wall_seconds * static_cast<double>(context.run.ranks);
  advice.comes_first = true;
  return advice;
}

std::string name_ranks(std::vector<std::uint64_t> ranks, const Host& host) {
  std::sort(ranks.begin(), ranks.end());
  return "On node " + support::quote(host.name) + (ranks.size() > 1 ? ", ranks " : ", rank ") +
         describe_ranks(ranks);
}

std::string name_all_ranks(std::vector<std::uint64_t> ranks, std::size_t named) {
  std::sort(ranks.begin(), ranks.end());
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  if (ranks.size() <= named) return "";
  return " In all, this affects ranks " + describe_ranks(ranks) + ".";
}

const support::Launcher* launcher_of(const profile::Process& process) {
  for (const support::Launcher& launcher : support::launchers) {
    if (process.launcher == launcher.name) return &launcher;
  }
  return nullptr;
}

std::string how_to_give_cores(const profile::Process& process, std::uint64_t cores) {
  const support::Launcher* launcher = launcher_of(process);
  if (launcher == nullptr) return ", in the list of taskset -c or of whatever binds the program";
  return ", with " + support::replace_all(launcher->for_cores, "#", std::to_string(cores));
}

}  // namespace kokkos_overlays::analysis::advice
