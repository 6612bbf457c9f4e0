#include "cli/diff/side.hpp"

#include <filesystem>
#include <set>
#include <stdexcept>

#include "cli/io/console.hpp"
#include "cli/run/load.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

[[noreturn]] void refuse(const std::string& name, const std::string& cause) {
  throw std::runtime_error("cannot compare " + quote_path(name) + ": " + cause + ".");
}

ComparedRun load_whole_run(const std::string& name, const std::vector<std::string>& files) {
  const Run run = load_run(files);
  if (!run.header.complete) refuse(name, "the run is incomplete: it was killed or is still going");
  const std::string missing = run.missing_ranks();
  if (!missing.empty()) {
    refuse(name, "ranks are missing: " + missing +
                     ". Give a run of several ranks as one folder, or as one merged profile");
  }
  ComparedRun compared{name, run.header, run.rank_seconds.size(), {}};
  for (const Node& kernel : run.kernels) compared.kernels[kernel.name] += kernel.tally;
  return compared;
}

Side load_side(const std::vector<std::string>& names) {
  Side side;
  std::set<std::filesystem::path> seen;
  for (const std::string& name : names) {
    const std::vector<std::string> files = profile_files(name);
    std::error_code is_pipe;
    const std::filesystem::path first = std::filesystem::canonical(files.front(), is_pipe);
    if (!is_pipe && !seen.insert(first).second) {
      refuse(name, "it is given twice on one side, which would hide the noise between runs");
    }
    side.push_back(load_whole_run(name, files));
  }
  return side;
}

void check_alike(const ComparedRun& run, const ComparedRun& first) {
  const auto check = [&](const auto& describe) {
    if (describe(run) == describe(first)) return;
    refuse(run.name,
           "it " + describe(run) + ", but " + quote_path(first.name) + " " + describe(first));
  };
  check([](const ComparedRun& r) { return "has " + support::count_of(r.ranks, "rank", "ranks"); });
  check([](const ComparedRun& r) {
    return std::string(r.header.fenced ? "was fenced" : "was not fenced");
  });
  check([](const ComparedRun& r) {
    return std::string(r.header.filtered ? "was filtered" : "was not filtered");
  });
}

}  // namespace

Sides load_sides(const std::vector<std::string>& before, const std::vector<std::string>& after) {
  Sides sides{load_side(before), load_side(after)};
  for (const Side* side : {&sides.before, &sides.after}) {
    for (const ComparedRun& run : *side) check_alike(run, sides.before.front());
  }
  return sides;
}

}  // namespace kokkos_overlays::cli
