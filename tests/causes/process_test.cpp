// What the sampler records of its process, and what the command makes of it, in virtual time.
#include <unistd.h>

#include <thread>

#include "tests/advice/advised_run.hpp"
#include "tests/cli/support.hpp"
#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

/// Ten seconds of a kernel of 1 ms, which later takes twice as long, by `delay`.
Program slows_down_by(void (*delay)(double), int from_launch) {
  return [=](const FakeKokkos& kokkos) {
    for (int i = 0; i < 10'000; ++i) {
      const std::uint64_t id = kokkos.begin("spmv", serial);
      work(1 * ms);
      if (i >= from_launch) delay(1 * ms);
      kokkos.end(id);
    }
  };
}

TEST_CASE("the history and diff tell a slower program from a busier machine") {
  const Workspace folder;
  const auto save = [&](const std::string& name, const Program& program) {
    WholeRun run = run_whole("sampler", {}, program);
    folder.save(name, run.text);
    return run;
  };
  CHECK_THAT(save("quiet", slows_down_by(work, 10'000)).err, !Has("shared cores"));
  CHECK_THAT(save("slower", slows_down_by(work, 5000)).err, !Has("shared cores"));
  const WholeRun busy = save("busy", slows_down_by(wait_for_core, 5000));
  CHECK(occurrences(busy.err, "shared cores") == 1);
  CHECK_THAT(busy.err, Has("waited for a core for 33% of the run"));
  CHECK(busy.all.process.value().run_queue_seconds.value() == Approx(5));
  CHECK(busy.all.history.front().run_queue_seconds == 0.0);
  CHECK(busy.all.history.at(10).run_queue_seconds.value() == Approx(0.5).epsilon(0.01));

  const auto says = [&](const Words& arguments) { return squeezed(folder.output(arguments)); };
  CHECK_THAT(says({"report", "slower", "--by", "time"}),
             Has("became 2.0 times slower") && !Has("queue"));
  CHECK_THAT(says({"report", "busy", "--by", "time"}),
             Has("The cause is a shared core") && Has("from 0% to 50%") && Has("Run queue"));
  CHECK_THAT(says({"diff", "quiet", "slower"}), Has("in kernel 'spmv'") && !Has("queue"));
  CHECK_THAT(says({"diff", "quiet", "busy"}),
             Has("5.00 s longer in the run queue") && !Has("in kernel 'spmv'"));
  // On a machine that is always as busy, a longer run also waits longer.
  for (const int launches : {2000, 4000}) {
    save("crowded" + std::to_string(launches), [=](const FakeKokkos& kokkos) {
      for (int i = 0; i < launches; ++i) {
        launch_for(kokkos, 1 * ms);
        wait_for_core(4 * ms);
      }
    });
  }
  CHECK_THAT(says({"diff", "crowded2000", "crowded4000"}), Has("largest growth") && !Has("cause"));
  CHECK_THAT(says({"diff", "busy", "quiet"}), Has("run queue was 5.00 s before"));
}

TEST_CASE("the interval of brief calls allows for the time without a core") {
  const auto low_with = [](void (*delay)(double)) {
    const WholeRun run = run_whole("sampler", {}, [=](const FakeKokkos& kokkos) {
      for (int i = 0; i < 100'000; ++i) launch_for(kokkos, 1 * us);
      delay(0.2);
    });
    return run.kernel("k").seconds_low.value();
  };
  CHECK(low_with(wait_for_core) < low_with(work) - 2 * 100'000 * 150e-9 * 0.9);
}

TEST_CASE("without /proc its keys are left out in silence, and the report says what it lacks") {
  ChainOptions options;
  options.before_start = hide_proc;
  const WholeRun run =
      run_whole("sampler", {{"SAMPLER_SUMMARY", "off"}}, numbered_launches(3, serial), options);
  CHECK(run.err.empty());
  for (const char* key : {"startup_seconds", "run_queue_seconds", "resident_bytes", "read_bytes"})
    CHECK_THAT(run.text, !Has(key));
  CHECK(run.all.process.value().cpu_seconds);
  const Workspace folder;
  folder.save("p.json", run.text);
  CHECK_THAT(squeezed(folder.output({"report", "p.json"})), Has("core was not measured"));
}

TEST_CASE("the process's input and output leave out the sampler's own") {
  const WholeRun run = run_whole("sampler", {{"USER", "u123"}}, [](const FakeKokkos& kokkos) {
    for (int i = 0; i < 20; ++i) launch_for(kokkos, 1);
    write_file("data", std::string(300'000, 'x'));
    read_file("data");
  });
  const profile::Process& process = run.all.process.value();
  CHECK(process.user == "u123");
  CHECK_THAT(process.directory.value(), Has("/"));
  SKIP_UNLESS(process.read_bytes && !instrumented, "no /proc/self/io, or a runtime that reads too");
  CHECK(static_cast<double>(process.written_bytes.value()) == Approx(300'000).margin(1000));
  CHECK(static_cast<double>(process.read_bytes.value()) == Approx(300'000).margin(1000));
}

TEST_CASE("the profile is written while a thread of the program holds the list of streams") {
  const char* watch = GENERATE("on", "off");
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.launch("k", serial);
    // fflush(nullptr) takes the list's lock, and then waits for that of each stream.
    flockfile(stdin);
    std::thread([] { std::fflush(nullptr); }).detach();
    usleep(100'000);
    kokkos.finalize();
    _exit(0);
  };
  CHECK(
      run_whole("sampler", {{"SAMPLER_WATCH", watch}, {"SAMPLER_WRITE_TIMEOUT", "20"}}, program, {})
          .all.complete);
}

/// The advice on placement for ranks that use the GPUs with these numbers.
std::vector<GivenAdvice> advice_for_gpus(const std::vector<std::uint32_t>& gpus,
                                         Environment variables, const char* version = "4.7.1") {
  const Scratch folder;
  variables["OMPI_COMM_WORLD_SIZE"] = std::to_string(gpus.size());
  variables["PMIX_NAMESPACE"] = "run";
  for (std::size_t rank = 0; rank < gpus.size(); ++rank) {
    variables["OMPI_COMM_WORLD_RANK"] = std::to_string(rank);
    const auto program = [&](const Machine& machine) {
      machine.kokkos().call("declare_metadata", "Kokkos Version", version);
      machine.kokkos().launch("k", cuda_id(0, gpus[rank]));
    };
    record(program, folder / "p.%r.json", variables);
  }
  return advise(folder.path().string()).of_rule("placement");
}

TEST_CASE("ranks on one GPU are named only if they surely could have had another") {
  const std::vector<GivenAdvice> advice =
      advice_for_gpus({0, 0}, {{"CUDA_VISIBLE_DEVICES", "GPU-c,GPU-d"}});
  REQUIRE(advice.size() == 1);
  CHECK_THAT(advice[0].evidence, Has("ranks 0-1 all use GPU GPU-c. They can also see GPU GPU-d"));
  CHECK_THAT(advice[0].action, Has("--kokkos-map-device-id-by=mpi_rank"));

  const Environment two{{"CUDA_VISIBLE_DEVICES", "0,1"}};
  CHECK(advice_for_gpus({0, 1}, two).empty());
  CHECK(advice_for_gpus({0, 1, 0}, two).empty());
  CHECK(advice_for_gpus({0, 0}, two, "3.5.0").empty());
  CHECK(advice_for_gpus({0, 0}, {{"CUDA_VISIBLE_DEVICES", "0"}}).empty());
  CHECK(advice_for_gpus({0, 0}, {*two.begin(), {"SLURM_GPUS_PER_TASK", "2"}}).empty());
}

TEST_CASE("HIP's numbers choose among the GPUs that ROCm's variable leaves") {
  const WholeRun run =
      run_whole("sampler", {{"ROCR_VISIBLE_DEVICES", "4,5,6"}, {"HIP_VISIBLE_DEVICES", "2, 0"}},
                [](const FakeKokkos& kokkos) { kokkos.launch("k", hip | 1U << 17U); });
  CHECK(run.all.process.value().devices == Lines{"4"});
  CHECK(run.all.process->visible_devices == Lines{"6", "4"});
}

TEST_CASE("tags reach the profile, and a bad one is refused with its cause") {
  const WholeRun run =
      run_whole("sampler", {{"SAMPLER_TAGS", "a=1, url = x=y ,a=2,none=,"}}, numbered_launches(1));
  CHECK(run.all.tags == Environment{{"a", "2"}, {"url", "x=y"}, {"none", ""}});
  const ChainRun refused = run_chain("sampler", {{"SAMPLER_TAGS", "a=1,b"}}, numbered_launches(1));
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, Has("NAME=VALUE"));

  const Workspace folder;
  CHECK_THAT(folder.output({"record", "--dry-run", "--tag", "a=1", "--tag", "b=2"},
                           {{"KOKKOS_TOOLS_SAMPLER_TAGS", "site=x"}}),
             Has("site=x,a=1,b=2"));
  CHECK_THAT(folder.refusal({"record", "--tag", "a=1,2", "true"}), Has("without a comma"));
}

}  // namespace
}  // namespace ko_test
