// The profile's file: its keys, its place, and that it is there whatever happens to the job.
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <locale>

#include "support/rank.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

TEST_CASE("the profile has the keys that stay") {
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.push("solve");
    kokkos.push("cg");
    for (int i = 0; i < 100; ++i) launch_for(kokkos, 0.01, "axpy");
  };
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_RATE", "10"}}, program, in_virtual_time());
  const Environment expected{{"format", "\"kokkos-overlay-profile\""},
                             {"version", "1"},
                             {"complete", "true"},
                             {"rank", "0"},
                             {"ranks", "1"},
                             {"fenced", "true"},
                             {"filtered", "false"},
                             {"launches", "100"},
                             {"samples", "100"},
                             {"mode", "\"nth\""},
                             {"rate", "10"},
                             {"host", '"' + kokkos_overlays::support::host_name() + '"'}};
  for (const auto& [key, value] : expected) CHECK(run.key(key) == value);
  CHECK_THAT(run.key("command"), Has("test_sampler"));
  CHECK(std::stod(run.key("wall_seconds")) == Approx(1).epsilon(1e-3));
  const SampledRow& row = run.row("axpy");
  CHECK((row.kind == "for" && row.backend == "Serial" && row.regions == Lines{"solve", "cg"}));
  CHECK(row.seconds.value() == Approx(1).epsilon(1e-3));
  CHECK((row.low <= row.seconds && row.seconds <= row.high));
  CHECK_THAT(run.text, Has("\"fastest_seconds\": 0.0100") && Has("\"slowest_seconds\": 0.0100") &&
                           Has("\"picks\": 10"));
}

TEST_CASE("five launches at rate 101 give exact counts, null times and the coverage warning") {
  const SampledRun run = run_sampled("sampler;a", {}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 5; ++i) kokkos.launch("k");
  });
  CHECK_THAT(run.text, Has(R"("launches": 5, "samples": 0, "seconds": null, "seconds_low": null)"));
  CHECK_THAT(run.err, Has("without ever being picked"));
}

TEST_CASE("an exit without finalize writes the profile, complete only if the status is 0") {
  const int status = GENERATE(0, 7);
  const SampledRun run = run_sampled("passthrough;sampler", {}, [&](const FakeKokkos& kokkos) {
    kokkos.launch("k");
    std::exit(status);
  });
  CHECK(run.status == status);
  CHECK(run.row("k").launches == 1);
  CHECK(run.key("complete") == (status == 0 ? "true" : "false"));
  CHECK(run.key("exit_status") == std::to_string(status));
  CHECK_THAT(run.text, !Has("next_flush_seconds"));
}

TEST_CASE("a killed job leaves its last flush, made after 1, 2, 4 seconds and then each period") {
  const int signal = GENERATE(SIGKILL, SIGTERM);
  const auto [seconds, flushed, next] =
      GENERATE(table<int, int, int>({{1, 1, 2}, {3, 2, 4}, {7, 4, 8}, {19, 16, 20}, {37, 30, 40}}));
  const auto program = [&, steps = 10 * seconds + 5](const FakeKokkos& kokkos) {
    for (int i = 0; i < steps; ++i) launch_for(kokkos, 0.1);
    raise(signal);
  };
  const SampledRun run = run_sampled(
      "sampler", {{"SAMPLER_RATE", "1"}, {"SAMPLER_FLUSH", "10"}, {"SAMPLER_WATCH", "off"}},
      program, in_virtual_time());
  CHECK(run.status == 128 + signal);
  CHECK(run.key("complete") == "false");
  CHECK(static_cast<double>(run.row("k").launches) == Approx(10 * flushed).margin(9));
  CHECK(std::stod(run.key("next_flush_seconds")) == Approx(next - flushed).margin(0.11));
  CHECK_THAT(run.text, !Has("exit_status"));
}

TEST_CASE("a disk that fills up gives one warning, keeps the last good profile and stops nothing") {
  const Scratch folder;
  const auto program = [](const FakeKokkos& kokkos) {
    launch_for(kokkos, 1.5, "before");
    const rlimit small{2000, 2000};
    setrlimit(RLIMIT_FSIZE, &small);
    for (int i = 0; i < 20; ++i) launch_for(kokkos, 10, std::string(3000, 'x'));
    std::printf("finished");
  };
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_OUTPUT", folder / "p.json"}, {"SAMPLER_WATCH", "off"}},
                  program, in_virtual_time());
  CHECK(run.status == 0);
  CHECK(run.out == "finished");
  CHECK(occurrences(run.err, "warning") == 1);
  CHECK_THAT(run.err, Has("was not written: cannot write: File too large") && !Has("Profile: "));
  CHECK(run.row("before").launches == 1);
  CHECK(folder.files() == Lines{"p.json"});
}

TEST_CASE("the path is expanded, and made absolute before the program changes its folder") {
  const Scratch folder;
  ChainOptions options;
  options.directory = folder.path();
  const auto program = [](const FakeKokkos&) { std::printf("%d", chdir("/") == 0 ? getpid() : 0); };
  const ChainRun run = run_chain(
      "sampler", {{"SAMPLER_OUTPUT", "%q{JOB} %r-%p-%h%%.json"}, {"JOB", "j"}}, program, options);
  CHECK(folder.files() ==
        Lines{"j 0-" + run.out + "-" + kokkos_overlays::support::host_name() + "%.json"});
}

TEST_CASE("ranks never overwrite each other") {
  const auto [pattern, files] =
      GENERATE(table<const char*, Lines>({{"p.json", {"p.0.json", "p.1.json"}},
                                          {"p", {"p.0", "p.1"}},
                                          {"%r.json", {"0.json", "1.json"}},
                                          {"%q{PMI_RANK}", {"0", "1"}}}));
  const Scratch folder;
  for (const char* rank : {"0", "1"}) {
    run_chain("sampler",
              {{"SAMPLER_OUTPUT", folder / pattern}, {"PMI_RANK", rank}, {"PMI_SIZE", "2"}},
              numbered_launches(1));
  }
  REQUIRE(folder.files() == files);
  CHECK_THAT(read_file(folder / files[1]), Has("\"rank\": 1,\n \"ranks\": 2"));
}

TEST_CASE("a run killed before any pick does not leave the last run's profile, nor lose its mode",
          "[threads]") {
  namespace fs = std::filesystem;
  const Scratch folder;
  // The launch would wait for the watch thread only for a moment.
  const Environment environment{
      {"SAMPLER_OUTPUT", folder / "p.json"}, {"SAMPLER_RATE", "101"}, {"SAMPLER_WATCH", "off"}};
  CHECK(run_sampled("sampler", environment, numbered_launches(5)).key("complete") == "true");
  fs::permissions(folder / "p.json", fs::perms::owner_read | fs::perms::owner_write);
  const SampledRun killed = run_sampled("sampler", environment, [](const FakeKokkos& kokkos) {
    kokkos.launch("k");
    raise(SIGKILL);
  });
  CHECK(killed.status == 128 + SIGKILL);
  CHECK(killed.key("complete") == "false");
  CHECK((fs::status(folder / "p.json").permissions() & fs::perms::others_read) == fs::perms::none);
}

TEST_CASE("a link is written through, not replaced") {
  const Scratch folder;
  std::filesystem::create_symlink("target.json", folder / "link.json");
  run_chain("sampler", {{"SAMPLER_OUTPUT", folder / "link.json"}}, numbered_launches(1));
  CHECK(std::filesystem::is_symlink(folder / "link.json"));
  CHECK(parse_rows(read_file(folder / "target.json")).size() == 1);
}

TEST_CASE("the program's locale does not reach the settings, the profile or the summary") {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  ChainOptions options;
  options.before_start = [] { std::locale::global(std::locale(std::locale(), new Comma)); };
  const SampledRun run =
      run_sampled("sampler", {{"SAMPLER_BUDGET", "0.5%"}}, numbered_launches(3000), options);
  CHECK(run.key("budget") == "0.005");
  CHECK_THAT(run.err, Has("sampler: 3000 launches") && Has("budget, 0.5%"));
}

}  // namespace
}  // namespace ko_test
