// How report adds up the ranks of a run.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>

#include "tests/cli/support.hpp"

using namespace ko_test;

namespace {

/// Rank r spends r + 1 seconds in axpy and 1 in dot, and only rank 0 runs io.
void save_ranks(const Workspace& work, const std::vector<std::uint64_t>& ranks,
                std::uint64_t count) {
  for (const std::uint64_t rank : ranks) {
    std::vector<Row> rows{row("axpy", static_cast<double>(rank + 1), 1000, {"solve"}),
                          row("dot", 1, 500, {"solve"})};
    if (rank == 0) rows.push_back(row("io", 0.3, 10));
    work.save("run/p." + std::to_string(rank) + ".json", profile_of(rows, rank, count));
  }
}

/// Rank r spends 2r seconds of host code in assemble. Rank 1 has the highest peak of memory.
void save_whole_ranks(const Workspace& work) {
  for (const std::uint64_t rank : {0, 1, 2}) {
    const auto r = static_cast<double>(rank);
    Profile part = whole_profile_of(
        {host_kernel("k", 1 + r, 10, {"assemble"}), host_kernel("k", 4 - 2 * r, 10)}, rank, 3);
    add_region(part, {"assemble"}, 2 * r);
    add_fence(part, "end", rank == 1 ? 1 : 0.25);
    if (rank == 0) add_copy(part, "x", 0.5, 1000, {"assemble"});
    add_section(part, "coupling", 1, 2);
    part.sample_waits.push_back({{}, 4, 0.25});
    const std::uint64_t peak = rank == 1 ? 900 : 100;
    part.memory.push_back({"Host", peak, {}, {{"of " + std::to_string(rank), peak}}, {}});
    part.allocations.push_back({{}, "Host", "x", 2, 50, false});
    part.metadata = {{"Version", "4.7"}, {"Device", std::to_string(rank)}};
    part.complete = rank != 2;
    if (rank == 2) part.open.push_back({0, "region", "assemble", "", {}, 4, {}});
    work.save("run/p." + std::to_string(rank) + ".json", balanced(part, 0.5));
  }
}

Profile merged(const Workspace& work, const Words& names) {
  work.output(Words{"report", "-o", "merged.json"} + names);
  return work.load("merged.json");
}

}  // namespace

TEST_CASE("launches, seconds, lows and highs are summed over ranks", "[threads]") {
  const Workspace work;
  save_ranks(work, {0, 1, 2}, 3);
  const Profile sum = merged(work, {"run"});
  const Row& axpy = row_named(sum, "axpy");
  CHECK(axpy.launches == 3000);
  CHECK(axpy.samples == 300);
  CHECK(axpy.seconds.value() == Approx(6));
  CHECK(axpy.seconds_low.value() == Approx(5.94));
  CHECK(axpy.seconds_high.value() == Approx(6.06));
  CHECK(axpy.regions == Words{"solve"});
  CHECK(sum.launches == 4510);
  CHECK(sum.wall_seconds == 1000);
  CHECK(sum.ranks == 3U);
}

TEST_CASE("imbalance is the slowest rank over the mean, with idle ranks counted") {
  const Workspace work;
  save_ranks(work, {0, 1, 2}, 3);
  const std::string table = work.output({"report", "run", "--by", "region"});
  CHECK(line_starting(table, "axpy") == "axpy 6.00 s 64.5% -1.0% +1.0% 3000 2.00 ms +50% 2");
  CHECK(line_starting(table, "dot") == "dot 3.00 s 32.3% -1.0% +1.0% 1500 2.00 ms +0.0% 0");
  CHECK(line_starting(table, "io") == "io 300 ms 3.2% -1.0% +1.0% 10 30.0 ms +200% 0");
  CHECK(line_starting(table, "solve/") == "solve/ 9.00 s 96.8% -1.0% +1.0% 4500 +33% 2");
  CHECK(row_named(merged(work, {"run"}), "io").rank_min_seconds == 0.0);
}

TEST_CASE("a kernel's imbalance is that of its sum on each rank, not of its rows") {
  const Workspace work;
  work.save("run/0.json", profile_of({row("k", 3, 10, {"a"}), row("k", 1, 10, {"b"})}, 0, 2));
  work.save("run/1.json", profile_of({row("k", 1, 10, {"a"}), row("k", 3, 10, {"b"})}, 1, 2));
  CHECK_THAT(line_starting(work.output({"report", "run"}), "k"), Has("200 ms +0.0%"));
  merged(work, {"run"});
  CHECK(work.output({"report", "merged.json"}) == work.output({"report", "run"}));
}

TEST_CASE("a row that is null on some rank is partial, and one null on all stays null") {
  const Workspace work;
  work.save("run/0.json", profile_of({row("some", 2), row("never", {}, 5)}, 0, 2));
  work.save("run/1.json", profile_of({row("some", {}, 7), row("never", {}, 5)}, 1, 2));
  const Profile sum = merged(work, {"run"});
  CHECK(row_named(sum, "some").partial);
  CHECK(row_named(sum, "some").untimed_launches == 7U);
  CHECK(row_named(sum, "some").seconds == 2.0);
  CHECK_FALSE(row_named(sum, "never").seconds);
  const std::string table = work.output({"report", "run"});
  CHECK(line_starting(table, "some") == "some >2.00 s 100.0% -1.0% +1.0% 1007 2.00 ms - -");
  CHECK(line_starting(table, "never") == "never - - - 10 - - -");
  CHECK_THAT(squeezed(table), Has("Never timed: 'never'") && Has("Partial") && Has("'some'"));
}

TEST_CASE("a sum has no interval once more than a hundredth of it has none") {
  const Workspace work;
  const auto sum_with = [&](double unbounded) {
    work.save("run/0.json", profile_of({row("k", 100)}, 0, 2));
    work.save("run/1.json", profile_of({without_bounds(row("k", unbounded))}, 1, 2));
    return merged(work, {"run"}).kernels.at(0);
  };
  CHECK_FALSE(sum_with(2).seconds_low);
  CHECK(sum_with(0.5).seconds_low.value() == Approx(99));
  CHECK(sum_with(0.5).seconds_high.value() == Approx(102));
}

TEST_CASE("missing ranks are named in every format") {
  const Workspace work;
  save_ranks(work, {1, 2, 6}, 10);
  CHECK_THAT(work.output({"report", "run"}), Has("Missing ranks: 0, 3-5, 7-9."));
  CHECK_THAT(work.overlay({"report", "run", "--format", "csv"}).err, Has("0, 3-5, 7-9"));
  merged(work, {"run"});
  CHECK_THAT(work.output({"report", "merged.json"}), Has("Missing ranks: 0, 3-5, 7-9."));
}

TEST_CASE("without a count of ranks, gaps are named and the end is in doubt") {
  const Workspace work;
  for (const std::uint64_t rank : {0, 2}) {
    Profile part = profile_of({row("k", 1)}, rank);
    part.ranks.reset();
    work.save("run/" + std::to_string(rank) + ".json", part);
  }
  CHECK_THAT(work.output({"report", "run"}),
             Has("Missing ranks: 1.") && Has("last may be missing"));
}

TEST_CASE("duplicate ranks and files of runs of different sizes are refused by name", "[threads]") {
  const Workspace work;
  save_ranks(work, {0, 1}, 2);
  work.save("again.json", profile_of({row("k", 1)}, 1, 2));
  work.save("other.json", profile_of({row("k", 1)}, 2, 4));
  CHECK_THAT(work.refusal({"report", "run", "again.json"}),
             Has("rank 1 is a duplicate") && Has("'again.json'") && Has("'run/p.1.json'"));
  CHECK_THAT(work.refusal({"report", "run", "other.json"}), Has("4 ranks") && Has("2 ranks"));
}

TEST_CASE("the merged JSON is a profile again, in report and in diff") {
  const Workspace work;
  save_ranks(work, {0, 1, 2}, 3);
  merged(work, {"run"});
  CHECK(work.output({"report", "merged.json"}).find("Missing") == std::string::npos);
  for (const std::string format : {"json", "csv"}) {
    CHECK(work.output({"report", "merged.json", "--format", format}) ==
          work.output({"report", "run", "--format", format}));
  }
  CHECK(work.output({"diff", "merged.json", "run"}) == work.output({"diff", "run", "run"}));
}

TEST_CASE("a merged profile merges with the remaining ranks") {
  const Workspace work;
  save_ranks(work, {0, 1, 2}, 3);
  merged(work, {"run/p.0.json", "run/p.2.json"});
  CHECK(work.output({"report", "merged.json", "run/p.1.json", "--format", "csv"}) ==
        work.output({"report", "run", "--format", "csv"}));
}

TEST_CASE("every table of the whole run is merged", "[threads]") {
  const Workspace work;
  save_whole_ranks(work);
  const Profile sum = merged(work, {"run"});
  const auto& region = sum.regions.at(0);
  CHECK(region.calls == 3);
  CHECK(region.seconds == 12.5);
  CHECK(region.host_seconds == 6.0);
  CHECK(region.rank_min_seconds == 1.5);
  CHECK(region.rank_max_seconds == 7.0);
  CHECK(region.slowest_rank == 2U);
  CHECK(sum.fences.at(0).slowest_rank == 1U);
  CHECK(sum.copies.at(0).bytes == 1000);
  CHECK(sum.copies.at(0).rank_min_seconds == 0.0);
  CHECK(sum.sections.at(0).calls == 6);
  CHECK(sum.sample_waits.at(0).seconds == 0.75);
  CHECK(sum.allocations.at(0).bytes == 150);
  CHECK(sum.memory.at(0).peak_bytes == 900);
  CHECK(sum.memory.at(0).peak_rank == 1U);
  CHECK(sum.memory.at(0).at_peak.at(0).label == "of 1");
  CHECK(sum.open.at(0).rank == 2U);
  CHECK(sum.metadata == decltype(sum.metadata){{"Version", "4.7"}});
  CHECK(sum.host_seconds == 1.5);
}

TEST_CASE("a merged breakdown sums to the wall time, and the summed one to that of all ranks") {
  const Workspace work;
  save_whole_ranks(work);
  const Profile sum = merged(work, {"run"});
  const auto total = [](const auto& b) { return b.kernels + b.fences + b.copies + b.host; };
  CHECK(sum.wall_seconds == 8);
  CHECK(total(sum.breakdown.value()) == 8);
  CHECK(sum.summed_wall_seconds == 22.25);
  CHECK(total(sum.summed_breakdown.value()) == 22.25);
}

TEST_CASE("a merged profile of the whole run reports like its parts, however they were grouped") {
  const Workspace work;
  save_whole_ranks(work);
  merged(work, {"run"});
  work.output({"report", "run/p.2.json", "run/p.0.json", "-o", "two.json"});
  for (const Words& form : {Words{"--by", "region"}, Words{"--by", "kernel"},
                            Words{"--format", "json"}, Words{"--format", "html"}}) {
    const std::string expected = work.output(Words{"report", "run"} + form);
    CHECK(work.output(Words{"report", "merged.json"} + form) == expected);
    CHECK(work.output(Words{"report", "run/p.1.json", "two.json"} + form) == expected);
  }
}

TEST_CASE("names that one rank folded are folded on all ranks, in any order and from a pipe",
          "[threads]") {
  Profile few =
      whole_profile_of({host_kernel("step 1", 2, 1, {"level 1"}),
                        host_kernel("step 22", 2, 1, {"level 2"}), host_kernel("level 3", 1)},
                       0, 2);
  add_region(few, {"level 1"}, 1);
  add_region(few, {"level 2"}, 1);
  Profile many = whole_profile_of({host_kernel("step #", 3, 500, {"level #"})}, 1, 2);
  add_region(many, {"level #"}, 1);
  many.kernels[0].folded = many.regions[0].folded = true;
  const Workspace work;
  work.save("few.json", balanced(few));
  work.save("many.json", balanced(many));

  const Profile sum = merged(work, {"few.json", "many.json"});
  CHECK(sum.kernels.size() == 2);
  CHECK(row_named(sum, "step #").launches == 502);
  CHECK(row_named(sum, "step #").rank_max_seconds == 4.0);
  CHECK_FALSE(row_named(sum, "level 3").folded);
  REQUIRE(sum.regions.size() == 1);
  CHECK(sum.regions[0].slowest_rank == 0U);
  CHECK(json_of(merged(work, {"many.json", "few.json"})) == json_of(sum));
  const char* piped = R"(cat few.json | "$0" report /dev/stdin many.json --format json)";
  CHECK(work.run({"sh", "-c", piped, overlay_command()}).out == json_of(sum));
}

TEST_CASE("ranks of which only some cover the whole run are refused") {
  const Workspace work;
  save_whole_ranks(work);
  work.save("run/p.1.json", profile_of({row("k", 1)}, 1, 3));
  CHECK_THAT(work.refusal({"report", "run"}), Has("'run/p.1.json': it covers only kernels"));
}

TEST_CASE("the name given to record stands for the files that its ranks wrote") {
  const Workspace work;
  save_ranks(work, {0, 1}, 2);
  work.save("run/p.old.json", "not a profile");
  work.save("run/p2.0.json", "not a profile");
  CHECK(work.output({"report", "run/p.json"}) ==
        work.output({"report", "run/p.0.json", "run/p.1.json"}));
}

TEST_CASE("a profile that is older than the rank files of its name gets a warning") {
  const Workspace work;
  save_ranks(work, {0, 1}, 2);
  work.save("run/p.json", profile_of({row("k", 1)}));
  CHECK(work.overlay({"report", "run/p.json"}).err.empty());
  std::filesystem::last_write_time(
      work / "run/p.json",
      std::filesystem::last_write_time(work / "run/p.json") - std::chrono::hours(1));
  CHECK_THAT(work.overlay({"report", "run/p.json"}).err, Has("older than 'run/p.0.json'"));
}

TEST_CASE("one rank that was killed, unfenced or filtered marks the whole run") {
  const Workspace work;
  save_ranks(work, {0}, 2);
  Profile odd = profile_of({row("k", 1)}, 1, 2);
  odd.complete = odd.fenced = false;
  odd.filtered = true;
  odd.command = {"./other"};
  work.save("run/p.1.json", odd);
  CHECK_THAT(work.output({"report", "run"}), Has("incomplete on ranks 1") && Has("not fenced") &&
                                                 Has("A filter") && Has("different commands"));
  const Profile sum = merged(work, {"run"});
  CHECK((!sum.complete && !sum.fenced && sum.filtered));
}

TEST_CASE("progress is shown on a terminal and nowhere else") {
  const Workspace work;
  for (std::uint64_t rank = 0; rank < 100; ++rank) save_ranks(work, {rank}, 100);
  CHECK(work.overlay({"report", "run"}).err.empty());

  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  SKIP_UNLESS(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0, "no terminals");
  work.run({"sh", "-c", R"(exec "$0" report run 2>"$1")", overlay_command(), ptsname(terminal)});
  std::string shown;
  std::array<char, 256> chunk{};
  for (ssize_t size = 0; (size = read(terminal, chunk.data(), chunk.size())) > 0;) {
    shown.append(chunk.data(), static_cast<std::size_t>(size));
  }
  close(terminal);
  CHECK_THAT(shown, Has("\rRead 50 of 100 files (50%)") && Has(" \r"));
}
