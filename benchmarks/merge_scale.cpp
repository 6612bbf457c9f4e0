// How the time and memory of `kokkos-overlay report` grow with the number of ranks, and how
// long `status` takes for many jobs.
#include <sys/resource.h>

#include <cstdio>
#include <exception>
#include <filesystem>
#include <random>
#include <stdexcept>
#include <string>

#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "tests/support/process.hpp"

namespace {

namespace profile = kokkos_overlays::profile;

constexpr std::uint64_t rows_per_rank = 200;
constexpr std::uint64_t launches_per_row = 12345;
constexpr double most_seconds = 60;
constexpr double most_megabytes = 300;

/// Half as many regions as kernel rows, and a quarter as many fences, copies and allocations each.
template <class Time>
void add_other_tables(profile::Profile& made, Time time) {
  const auto timed = [&](auto& table) -> auto& {
    auto& span = table.emplace_back();
    span.calls = span.samples = launches_per_row;
    span.seconds = span.seconds_low = span.seconds_high = time();
    return span;
  };
  made.breakdown = {100, 200, 50, 250};
  made.host_seconds = time();
  made.memory.push_back({"Cuda", 1000 * made.rank, {"setup"}, {{"x", 1000 * made.rank}}, {}});
  timed(made.sections).name = "coupling";
  for (std::uint64_t i = 0; i < rows_per_rank / 2; ++i) {
    const profile::Path& regions = made.kernels[i].regions;
    const std::string name = "Physics::field_" + std::to_string(i);
    profile::Region& region = timed(made.regions);
    region.path = regions;
    region.path.push_back(name);
    region.host_seconds = *region.seconds / 3;
    if (i % 2 != 0) continue;
    profile::Fence& fence = timed(made.fences);
    fence.name = "fence after " + name;
    fence.backend = "Cuda";
    fence.regions = regions;
    profile::Copy& copy = timed(made.copies);
    copy.from = "Host";
    copy.to = "Cuda";
    copy.label = name;
    copy.regions = regions;
    copy.self_seconds = copy.seconds;
    made.allocations.push_back({{}, "Cuda", name, 3, 24000000, false});
  }
}

/// Every key is set, and every time has all its digits, as in a real profile.
profile::Profile rank_profile(std::uint64_t rank, std::uint64_t ranks) {
  std::mt19937_64 random(rank);
  std::uniform_real_distribution<double> time(0.5, 1.5);
  profile::Profile made;
  made.rank = rank;
  made.ranks = ranks;
  made.wall_seconds = 600;
  for (std::uint64_t i = 0; i < rows_per_rank; ++i) {
    profile::Row& row = made.kernels.emplace_back();
    row.name = "Physics::ComputeFluxes<double, 3>::stage_" + std::to_string(i);
    row.kind = "for";
    row.backend = "Cuda";
    row.regions = {"time step", "solver " + std::to_string(i % 5),
                   "level " + std::to_string(i % 4)};
    row.launches = launches_per_row;
    row.samples = 120;
    row.seconds = time(random);
    row.seconds_low = *row.seconds * 0.97;
    row.seconds_high = *row.seconds * 1.04;
    row.fastest_seconds = *row.seconds / launches_per_row * 0.8;
    row.slowest_seconds = *row.seconds / launches_per_row * 1.9;
    row.self_seconds = time(random) / 100;
  }
  add_other_tables(made, [&] { return time(random); });
  return made;
}

/// Unlike wall time, this does not grow when other programs want the cores.
double processor_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/// Prints one line, and returns whether it is within the limits.
bool measure(std::uint64_t ranks) {
  const ko_test::Scratch run;
  const ko_test::Scratch result;
  double megabytes = 0;
  for (std::uint64_t rank = 0; rank < ranks; ++rank) {
    std::string json;
    profile::write(rank_profile(rank, ranks), [&](std::string_view part) { json += part; });
    ko_test::write_file(run / ("rank-" + std::to_string(rank) + ".json"), json);
    megabytes += static_cast<double>(json.size()) / 1e6;
  }
  const double spent_before = processor_seconds_of_children();
  const ko_test::Outcome merge = ko_test::run_program(
      {ko_test::in_build("bin/kokkos-overlay"), "report", run.path(), "-o", result / "all.json"});
  const double spent = processor_seconds_of_children() - spent_before;
  if (merge.status != 0) throw std::runtime_error("the merge failed: " + merge.err);
  if (profile::read(result / "all.json").kernels.at(0).launches != ranks * launches_per_row) {
    throw std::runtime_error("the merge lost launches");
  }
  std::printf("%8llu %10.0f %9.2f %16.2f %9.1f\n", static_cast<unsigned long long>(ranks),
              megabytes, merge.seconds, 1e3 * spent / static_cast<double>(ranks),
              merge.peak_megabytes);
  std::fflush(stdout);
  return merge.seconds < most_seconds && merge.peak_megabytes < most_megabytes;
}

/// One job in ten was killed, so its open spans are read too.
void measure_status(std::uint64_t jobs, std::uint64_t ranks) {
  const ko_test::Scratch all;
  for (std::uint64_t rank = 0; rank < ranks; ++rank) {
    profile::Profile made = rank_profile(rank, ranks);
    made.watched = true;
    made.written_at = made.next_flush_seconds = made.wall_seconds;
    for (std::uint64_t job = 0; job < jobs; ++job) {
      made.run_id = std::to_string(job);
      made.complete = job % 10 != 0;
      std::string json;
      profile::write(made, [&](std::string_view part) { json += part; });
      std::filesystem::create_directory(all / *made.run_id);
      ko_test::write_file(all / (*made.run_id + "/p." + std::to_string(rank) + ".json"), json);
    }
  }
  const double spent_before = processor_seconds_of_children();
  const ko_test::Outcome listing =
      ko_test::run_program({ko_test::in_build("bin/kokkos-overlay"), "status", all.path()});
  if (listing.status != 0 || ko_test::occurrences(listing.out, "\nfinished") != jobs - jobs / 10) {
    throw std::runtime_error("status lost runs: " + listing.err);
  }
  std::printf("status on %d jobs of %d ranks: %.2f s, %.2f s of processor time, peak %.1f MB\n",
              static_cast<int>(jobs), static_cast<int>(ranks), listing.seconds,
              processor_seconds_of_children() - spent_before, listing.peak_megabytes);
}

}  // namespace

int main() {
  try {
    measure_status(1000, 4);
    std::printf("Merging rank files of %d kernel rows and 250 other rows each\n",
                static_cast<int>(rows_per_rank));
    std::printf("%8s %10s %9s %16s %9s\n", "files", "input MB", "seconds", "CPU ms per file",
                "peak MB");
    bool within = true;
    for (const std::uint64_t ranks : {1000, 2500, 10000}) within = measure(ranks) && within;
    std::printf("Limits of %.0f s and %.0f MB: %s\n", most_seconds, most_megabytes,
                within ? "met" : "MISSED");
    return within ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_merge: %s\n", error.what());
    return 1;
  }
}
