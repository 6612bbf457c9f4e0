// kokkos-overlay status, on made-up profiles, on the simulated device, and on a job that hangs.
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <regex>

#include "profile/identity.hpp"
#include "support/rank.hpp"
#include "tests/cli/support.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

/// A flush of another machine, `age` seconds ago.
Profile flush_of(const std::string& id, double age, std::uint64_t rank = 0,
                 std::uint64_t ranks = 1) {
  Profile flush = balanced(whole_profile_of({host_kernel("k", 1)}, rank, ranks), 3699);
  flush.complete = false;
  flush.watched = true;
  flush.run_id = id;
  flush.command = {"./" + id};
  flush.host = "node.invalid";
  flush.pid = 1000 + rank;
  flush.written_at = profile::unix_time() - age;
  flush.started = profile::utc_text(*flush.written_at - flush.wall_seconds);
  flush.next_flush_seconds = 60;
  flush.idle_seconds = 0.01;
  return flush;
}

Profile finished(Profile flush) {
  flush.complete = true;
  flush.idle_seconds = flush.next_flush_seconds = std::nullopt;
  return flush;
}

/// The state in the line of the run with this name, or nothing.
std::string state_of(const std::string& listing, const std::string& name) {
  for (const std::string& line : lines_of(listing)) {
    if (line[0] != ' ' && text::contains(line + " ", "  " + name + " ")) {
      return line.substr(0, line.find(' '));
    }
  }
  return "";
}

/// Calls `status` until its output holds `part`, and returns the last output.
std::string await_status(const Workspace& folder, const std::string& name, const std::regex& part) {
  Outcome outcome;
  for (int attempt = 0; attempt < 600 && !std::regex_search(outcome.out, part); ++attempt) {
    usleep(100'000);
    outcome = folder.overlay({"status", name});
    outcome.status.ignore();  // There is no profile at first.
  }
  return outcome.out;
}

TEST_CASE("status gives each run one line with its state, the earliest first") {
  const Workspace folder;
  const auto save = [&](const std::string& id, double age, const auto& change) {
    Profile run = flush_of(id, age);
    change(run);
    folder.save("jobs/" + id + "/p.json", run);
  };
  save("done", 200'000, [](Profile& run) { run = finished(run); });
  save("crashed", 7300, [](Profile& run) { run.exit_status = 3; });
  save("killed", 600, [](Profile&) {});
  save("unwatched", 500, [](Profile& run) {
    run.watched = false;
    run.idle_seconds.reset();
  });
  save("silent", 400, [](Profile& run) { run.next_flush_seconds.reset(); });
  save("daemon", 300, [](Profile& run) { run.daemonized = true; });
  save("late", 70, [](Profile&) {});
  // This process has the number of one that wrote a year ago.
  save("reused", 3e7, [](Profile& run) {
    run.host = kokkos_overlays::support::host_name();
    run.pid = getpid();
    run.next_flush_seconds = 1e9;
  });
  const std::string listing = folder.output({"status", "jobs"});
  Words states;
  for (const std::string& line : lines_of(listing)) {
    if (line[0] != ' ') states.push_back(line.substr(0, line.find(' ')));
  }
  CHECK(states == Words{"State", "stopped", "finished", "failed", "stopped", "unknown", "unknown",
                        "unknown", "running"});
  CHECK(line_starting(listing, "finished") == "finished 2 d 7 h ago 1 h 1 min 1 jobs/done ./done");
  CHECK_THAT(listing, Has("rank 0 (node.invalid, pid 1000): failed (exit status 3)"));
  CHECK(occurrences(listing, "rank 0") == 7);
  CHECK(occurrences(listing, "Without the watch thread") == 1);
}

TEST_CASE("status groups ranks by place, and not by the short span in which a flush found them") {
  const Workspace folder;
  for (std::uint64_t rank = 0; rank < 7; ++rank) {
    Profile flush = flush_of("run", 5, rank, 8);
    flush.open = {{0, "region", "solve\x1b", "", {}, 3000.0 - static_cast<double>(rank), {}}};
    if (rank < 3)
      flush.open.push_back(
          {0, "kernel", lettered(static_cast<int>(rank)), "Serial", {"solve\x1b"}, 0.001, {}});
    if (rank == 3 || rank == 5) flush.idle_seconds = 90 + rank;
    if (rank == 4) flush.open.push_back({2, "copy", "halo", "", {}, 12, {}});
    if (rank == 6) flush.open.clear();
    folder.save("run/p." + std::to_string(rank) + ".json", rank == 6 ? finished(flush) : flush);
  }
  for (const Words& names : {Words{"run"}, Words{"run/p.json"}}) {
    const Words lines = lines_of(folder.output(Words{"status"} + names));
    CHECK(state_of(lines.at(1), names[0]) == "running");
    CHECK(Words(lines.begin() + 2, lines.end()) ==
          Words{"  rank 7: no profile",
                ("  rank 4 (node.invalid, pid 1004): thread 0 active in region 'solve\\x1b' for at "
                 "least 49 min 56 s; thread 2 in a copy to 'halo' for at least 12.0 s"),
                "  rank 6: finished",
                ("  ranks 3, 5: in region 'solve\\x1b' for at least 49 min 55 s, with no Kokkos "
                 "activity for 1 min 33 s"),
                "  ranks 0-2: active in region 'solve\\x1b' for at least 49 min 58 s"});
  }
  CHECK_THAT(folder.output({"status", "run/p.0.json", "run/p.1.json"}),
             Has("ranks 2-7: no profile"));
}

TEST_CASE("status shows the smallest groups of many, and all on request", "[threads]") {
  const Workspace folder;
  for (std::uint64_t rank = 0; rank < 21; ++rank) {
    Profile flush = flush_of("run", 5, rank, 21);
    flush.open = {{0, "region", lettered(static_cast<int>(rank / 2)), "", {}, 10, {}}};
    folder.save("run/p." + std::to_string(rank) + ".json", flush);
  }
  const Words lines = lines_of(folder.output({"status", "run"}));
  CHECK_THAT(lines.at(2), Has("rank 20 "));
  CHECK(lines.back() == "  (3 more groups: --all)");
  const Words all = lines_of(folder.output({"status", "run", "--all"}));
  CHECK(all.size() == 13);
  CHECK_THAT(all.at(3), Has("; rank 0 (node.invalid, pid 1000), rank 1 (node.invalid, pid 1001)"));
}

TEST_CASE("status keeps the runs in one folder apart, under names that report takes", "[threads]") {
  const Workspace folder;
  for (const std::uint64_t rank : {0, 1}) {
    const std::string end = "." + std::to_string(rank) + ".json";
    folder.save("job/a" + end, finished(flush_of("solve", 9000, rank, 2)));
    folder.save("job/b" + end, flush_of("post", 1, rank, 2));
  }
  std::string listing = folder.output({"status", "job", "job"});
  CHECK((state_of(listing, "job@1") == "finished" && state_of(listing, "job@2") == "running"));
  CHECK(lines_of(listing).size() == 4);
  CHECK_THAT(folder.output({"report", "job@2"}), Has("\n./post\n"));

  folder.output({"report", "job@1", "-o", "job/merged.json"});
  CHECK(state_of(folder.output({"status", "job"}), "job/merged.json") == "finished");

  // A later run into the same name has lost its rank 1.
  folder.save("job/a.0.json", finished(flush_of("again", 1, 0, 2)));
  const Outcome again = folder.overlay({"status", "job/a.json"});
  CHECK(state_of(again.out, "job/a.json") == "unknown");
  CHECK_THAT(again.out, Has("rank 1: no profile"));
  CHECK_THAT(again.err, Has("earlier run") && Has("a.1.json"));

  for (const std::string name :
       {"single.json", "killed.json", "ranks/p.0.json", "ranks/p.1.json", "ranks/p.2.json"}) {
    folder.save("released/" + name, read_file(in_source("tests/promises/data/" + name)));
  }
  listing = folder.output({"status", "released"});
  CHECK(state_of(listing, "released/ranks") == "finished");
  CHECK(state_of(listing, "released/single.json") == "finished");
  CHECK(state_of(listing, "released/killed.json") == "unknown");
}

TEST_CASE("launches that have the same id do not exchange ranks") {
  struct Process {
    std::uint64_t rank;
    std::string command;
    double start;
    double end;
    std::string folder = "/work";
  };
  // Each case lists the ranks of the first run, and then those of the second.
  const auto [in_first, processes] = GENERATE(table<std::size_t, std::vector<Process>>({
      // Rank 0 failed, and the launcher killed rank 1 before it wrote. The user tried again.
      {1, {{0, "a", 0, 1}, {1, "a", 5, 9}, {0, "a", 6, 9}}},
      // Two launches ran at the same time.
      {2, {{0, "a", 0, 9}, {1, "a", 3, 9}, {1, "b", 1, 9}, {0, "b", 2, 9}}},
      // They had one command, in two folders.
      {2, {{0, "a", 0, 9, "/x"}, {1, "a", 3, 9, "/x"}, {1, "a", 1, 9}, {0, "a", 2, 9}}},
      // One launch ran two programs in turn, and rank 1 lost the first.
      {1, {{0, "a", 0, 5}, {1, "b", 1, 9}, {0, "b", 6, 9}}},
      // Its ranks did not wait for each other.
      {2, {{0, "a", 0, 1}, {1, "a", 3, 5}, {0, "a", 2, 4}, {1, "a", 6, 7}}},
      // Each of two launches had a program for each rank.
      {2, {{0, "a", 0, 3}, {1, "b", 1, 3}, {1, "b", 5, 9}, {0, "a", 6, 9}}},
  }));
  const Workspace folder;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    const auto& [rank, command, start, end, directory] = processes[i];
    Profile run = balanced(whole_profile_of({host_kernel("k", 1, i < in_first ? 1 : 100)}, rank, 2),
                           end - start - 1);
    run.run_id = "id";
    run.job_id = "7";
    run.command = {command};
    run.process.emplace().directory = directory;
    run.pid = 100 + i;
    run.written_at = 1e9 + end;
    run.started = profile::utc_text(1e9 + start);
    folder.save("job/" + std::to_string(*run.pid) + ".json", run);
  }
  const auto launches = [&](const std::string& name) {
    return profile::parse(folder.output({"report", name, "--format", "json"})).launches;
  };
  CHECK(launches("job@1") == in_first);
  CHECK(launches("job@2") == 200);
}

TEST_CASE("a file that cannot be read is named, and hides no other run", "[threads]") {
  const Workspace folder;
  const std::string good = json_of(finished(flush_of("good", 5)));
  folder.save("jobs/1/p.json", good.substr(0, good.size() - 10));
  folder.save("jobs/2/input.json", "[1]");
  folder.save("jobs/2/p.json", good);
  folder.save("jobs/3/p.json", "\xef\xbb\xbf" + squeezed(good) + "\r\n");
  REQUIRE(mkfifo((folder / "jobs/3/pipe.json").c_str(), 0600) == 0);
  std::filesystem::create_directory_symlink("..", folder / "jobs/3/up");
  const Outcome outcome = folder.overlay({"status", "absent", "jobs"});
  CHECK(outcome.status == 2);
  CHECK(lines_of(outcome.out).size() == 3);
  CHECK(state_of(outcome.out, "jobs/2/p.json") == "finished");
  CHECK(state_of(outcome.out, "jobs/3") == "finished");
  CHECK_THAT(outcome.err, Has("'jobs/1/p.json': it is cut off") && Has("'jobs/2/input.json'") &&
                              Has("no profile 'absent'"));
  std::filesystem::create_directories(folder / "empty/inner");
  CHECK_THAT(folder.refusal({"status", "empty"}), Has("holds no profile"));
}

TEST_CASE("status names where the host waits for a device, and claims no running kernel") {
  const std::string where = GENERATE("launch", "fence", "copy", "before a pick", "after a pick");
  const Workspace folder;
  const auto hang = [&] {
    pass_watched_time(30);
    const auto has_flushed = [&] {
      return std::filesystem::exists(folder / "p.json") && folder.load("p.json").wall_seconds > 29;
    };
    while (!has_flushed()) usleep(1000);
    raise(SIGKILL);
  };
  int fences_to_go = -1;
  ChainOptions options = in_virtual_time();
  options.kokkos.fence = [&](std::uint32_t) {
    if (--fences_to_go == 0) hang();
  };
  const auto program = [&](const FakeKokkos& kokkos) {
    kokkos.push("solve");
    kokkos.launch("earlier");
    if (text::contains(where, "pick")) fences_to_go = where == "before a pick" ? 1 : 2;
    std::uint64_t id = kokkos.begin("last");
    if (where == "launch") hang();
    kokkos.end(id);
    if (where == "copy") kokkos.begin_copy();
    if (where == "fence") kokkos.callbacks().begin_fence("end of step", cuda, &id);
    hang();
  };
  CHECK(run_chain("sampler", {{"SAMPLER_OUTPUT", folder / "p.json"}}, program, options).status ==
        128 + SIGKILL);
  const std::map<std::string, std::string> places{
      {"launch", "in the launch call of kernel 'last' (Cuda) for at least"},
      {"fence", "in fence 'end of step' (Cuda) for at least"},
      {"copy", "in a copy to '"},
      {"before a pick", " s, before the launch call of kernel 'last' (Cuda), in region"},
      {"after a pick", "in a fence of the sampler (Cuda) for at least"}};
  const std::string listing = folder.output({"status", "p.json"});
  CHECK(state_of(listing, "p.json") == "stopped");
  CHECK_THAT(listing, Has(places.at(where)) && Has("in region 'solve'") && !Has("in kernel") &&
                          Has("cannot tell which kernel the device is running"));
}

TEST_CASE("under mpirun, status names the one rank that hangs in a kernel, also after SIGKILL") {
  SKIP_UNLESS(std::filesystem::exists(in_build("bin/hanging")), "no Kokkos");
  SKIP_UNLESS(has_open_mpi(), "no Open MPI");
  const Workspace folder;
  std::filesystem::create_directory(folder / "job");
  // A thread must not start the job: under AddressSanitizer, a child that is forked while another
  // thread allocates can wait for the allocator's lock for ever.
  folder.run(Words{"sh", "-c", R"(("$@"; echo $? >status) &)", "sh"} + mpirun(4) +
             Words{overlay_command(), "record", "-o", "job/p.json", "--set", "SAMPLER_FLUSH=0.25",
                   "--", in_build("bin/hanging"), "2"});
  const std::regex places(
      R"(\n  rank 2 \(.*, pid \d+\): (last seen )?in kernel 'spmv' \(\w+\) for at least [1-9]\d*\.\d s, )"
      R"(in region 'solve/apply'; blocked in .*\n  ranks 0-1, 3: (last seen )?in region 'solve/exchange' for at least )"
      R"([1-9]\d*\.\d s, with no Kokkos activity for [1-9]\d*\.\d s; last kernel 'spmv'; blocked .*\n$)");
  const std::string running = await_status(folder, "job", places);
  INFO(running);
  CHECK(std::regex_search(running, places));
  CHECK(state_of(running, "job") == "running");

  std::vector<pid_t> ranks;
  for (const char* rank : {"0", "1", "2", "3"}) {
    ranks.push_back(
        static_cast<pid_t>(folder.load(std::string("job/p.") + rank + ".json").pid.value()));
  }
  kill(ranks[1], SIGSTOP);
  CHECK_THAT(await_status(folder, "job", std::regex("suspended")), Has("stopped (suspended)"));
  for (const pid_t rank : ranks) kill(rank, SIGKILL);
  for (int attempt = 0; attempt < 1200 && read_file(folder / "status").empty(); ++attempt)
    usleep(100'000);
  CHECK(std::stoi(read_file(folder / "status")) != 0);
  const std::string killed = await_status(folder, "job", std::regex("\nstopped"));
  INFO(killed);
  CHECK(std::regex_search(killed, places));
  CHECK(state_of(killed, "job") == "stopped");
  CHECK((occurrences(running, "last seen") == 0 && occurrences(killed, "last seen") == 2));
}

}  // namespace
}  // namespace ko_test
