// How the time and memory of `kokkos-overlay survey` grow with the numbers of runs and ranks. Each
// file is a copy of a real profile.
#include <cstdio>
#include <exception>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "tests/support/process.hpp"

namespace {

namespace profile = kokkos_overlays::profile;

ko_test::Outcome succeed(const std::vector<std::string>& command, const std::string& folder) {
  ko_test::Outcome outcome = ko_test::run_program(command, {{}, folder, 600});
  if (outcome.status != 0) throw std::runtime_error(command[0] + " failed: " + outcome.err);
  return outcome;
}

void measure(profile::Profile rank, unsigned runs, unsigned ranks, bool is_packed) {
  const ko_test::Scratch all;
  rank.ranks = ranks;
  for (unsigned run = 0; run < runs; ++run) {
    rank.run_id = std::to_string(run);
    std::filesystem::create_directory(all / *rank.run_id);
    for (rank.rank = 0; rank.rank < ranks; ++rank.rank) {
      std::string json;
      profile::write(rank, [&](std::string_view part) { json += part; });
      ko_test::write_file(all / (*rank.run_id + "/p." + std::to_string(rank.rank) + ".json"), json);
    }
  }
  if (is_packed) {
    succeed({"sh", "-c", "ls | xargs -P 2 -I @ tar czf @.tar.gz @ --remove-files"}, all.path());
  }
  const ko_test::Outcome survey =
      succeed({ko_test::in_build("bin/kokkos-overlay"), "survey", "."}, all.path());
  if (survey.out.find(std::to_string(runs) + " run") != 0)
    throw std::runtime_error("runs were lost");
  std::printf("%8u %6u %9s %9.1f %9.1f\n", runs, ranks, is_packed ? "archives" : "folders",
              survey.seconds, survey.peak_megabytes);
  std::fflush(stdout);
}

}  // namespace

int main() {
  try {
    const ko_test::Scratch folder;
    succeed({ko_test::in_build("bin/kokkos-overlay"), "record", "-o", "p.json",
             ko_test::in_build("bin/cg")},
            folder.path());
    const profile::Profile rank = profile::read(folder / "p.json");
    std::printf("%8s %6s %9s %9s %9s\n", "runs", "ranks", "in", "seconds", "peak MB");
    measure(rank, 10'000, 4, false);
    measure(rank, 10'000, 4, true);
    measure(rank, 1000, 4, false);
    measure(rank, 1000, 64, false);
    measure(rank, 1, 10'000, false);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_survey: %s\n", error.what());
    return 1;
  }
}
