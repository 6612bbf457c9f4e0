// Rules 3 to 6: who fences, and when nobody may.
#include <future>
#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {
namespace {

TEST_CASE("every overlay turns global fencing off") {
  const char* list = GENERATE("passthrough", "passthrough;a", "sampler;a", "tee;a;b", "guard;a");
  CHECK(run_chain(list, {}, [](const FakeKokkos& kokkos) {
          std::printf("%d", kokkos.global_fencing());
        }).out == "0");
}

TEST_CASE("a tool that needs no global fencing gets none") {
  const ChainRun run =
      run_chain("passthrough;a", {{"RECORDER_FENCING", "off"}}, numbered_launches(2));
  CHECK(run.kernels() == Lines{"k1", "k2"});
  CHECK(run.fences() == 0);
}

TEST_CASE("both fences of a kernel get its device id") {
  const char* list = GENERATE("passthrough;a", "sampler;a", "sampler", "passthrough;sampler;a");
  constexpr std::uint32_t device = 3U << 24U | 2U << 17U | 5U;
  const ChainRun run = run_chain(list, {{"SAMPLER_RATE", "1"}}, numbered_launches(1, device));
  CHECK(run.after("fence ") == Lines(2, std::to_string(device)));
}

TEST_CASE("the program's fence events are forwarded, and those of our fences are not") {
  const ChainRun run = run_chain("passthrough;a", {}, [](const FakeKokkos& kokkos) {
    kokkos.launch("k");
    kokkos.fence();
  });
  CHECK(run.after("a begin_fence ") ==
        Lines{"program 0 102", "program " + std::to_string(2U << 24U) + " 103"});
  CHECK(run.after("a end_fence ") == Lines{"102", "103"});
}

TEST_CASE("a tool's own call of the fence action is always real") {
  const ChainRun run =
      run_chain("sampler;passthrough;a", {{"RECORDER_DOES", "fence"}, {"SAMPLER_RATE", "1"}},
                numbered_launches(1));
  CHECK(run.story() == Lines{"fence", "a:begin k1", "a:begin_fence", "a:end_fence", "a:begin_fence",
                             "fence", "a:end_fence", "fence", "a:end"});
}

#if defined(__x86_64__) || defined(__aarch64__)
TEST_CASE("a tool that expects a pointer to the actions can fence") {
  const ChainRun run =
      run_chain("passthrough;pointer_form", {{"RECORDER_DOES", "fence"}}, numbered_launches(1));
  CHECK(run.status == 0);
  CHECK(run.fences() == 3);
}
#endif

TEST_CASE("nothing is fenced within a host kernel", "[threads]") {
  const char* list = GENERATE("passthrough;a", "sampler;a");
  const ChainRun run = run_chain(list, {{"SAMPLER_RATE", "1"}}, [](const FakeKokkos& kokkos) {
    const std::uint64_t outer = kokkos.begin("outer", openmp);
    kokkos.launch("inner", serial);
    std::thread([&] { kokkos.launch("worker", serial); }).join();
    kokkos.end(outer);
  });
  CHECK(run.story() == Lines{"fence", "a:begin outer", "a:begin inner", "a:end", "a:begin worker",
                             "a:end", "fence", "a:end"});
  CHECK_THAT(run.err, !Has("warning"));
}

TEST_CASE("a region in a parallel loop is not fenced, and gives one warning") {
  const ChainRun run = run_chain("passthrough;a", {}, [](const FakeKokkos& kokkos) {
    const std::uint64_t loop = kokkos.begin("loop", openmp);
    on_threads(4, [&](int) {
      kokkos.push("X");
      kokkos.pop();
    });
    kokkos.end(loop);
  });
  CHECK(run.fences() == 2);
  CHECK(occurrences(run.err, "\n") == 1);
  CHECK_THAT(run.err, Has("a region reached the tool unfenced"));
}

TEST_CASE("a skipped host kernel on another thread puts a device pick off", "[threads]") {
  const char* list = GENERATE("sampler;a", "passthrough;sampler;a");
  const ChainRun run = run_chain(list, {{"SAMPLER_RATE", "3"}}, [](const FakeKokkos& kokkos) {
    std::promise<void> begun;
    std::promise<void> may_end;
    std::thread host([&] {
      const std::uint64_t id = kokkos.begin("host", openmp);
      begun.set_value();
      may_end.get_future().wait();
      kokkos.end(id);
    });
    begun.get_future().wait();
    for (int i = 1; i <= 9; ++i) {
      kokkos.launch("k" + std::to_string(i));
      if (i != 4) continue;
      may_end.set_value();
      host.join();
    }
  });
  CHECK(run.kernels() == Lines{"k5", "k6", "k9"});
  CHECK(run.fences() == 6);
}

TEST_CASE("a kernel that never ends is named") {
  const char* list = GENERATE("passthrough", "passthrough;a", "sampler;a");
  ChainOptions options;
  options.finalize = GENERATE(true, false);
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.begin("3Foo", openmp);
    kokkos.launch("a later kernel with a longer name", openmp);
  };
  const ChainRun run = run_chain(list, {{"SAMPLER_SUMMARY", "off"}}, program, options);
  CHECK(occurrences(run.err, "1 kernel is still open at the end: 'Foo'.") == 1);
}

TEST_CASE("a million kernels that never end take bounded memory") {
  const ChainRun run =
      run_chain("passthrough;a", {{"RECORDER_LOG", "/dev/null"}}, [](const FakeKokkos& kokkos) {
        for (int i = 0; i < (instrumented ? 70'000 : 1'000'000); ++i) {
          kokkos.begin("leak");
        }
      });
  CHECK(run.status == 0);
  CHECK_THAT(run.err, Has("still open at the end: 'leak'."));
  if (!instrumented) CHECK(run.peak_megabytes < 60);
}

TEST_CASE("behind an overlay from kokkos-tools, ours work unfenced and say so once") {
  const Scratch folder;
  const ChainRun run = run_chain("foreign_kokkos_sampler;sampler;passthrough;a",
                                 {{"SAMPLER_RATE", "2"}, {"SAMPLER_OUTPUT", folder / "p.json"}},
                                 [](const FakeKokkos& kokkos) {
                                   for (const char* name : {"w", "x", "y", "z"})
                                     kokkos.launch(name);
                                 });
  CHECK(run.story() == Lines{"a:begin x", "a:end", "a:begin z", "a:end"});
  CHECK(run.after("a init_library ").at(0)[0] == '3');
  CHECK(occurrences(run.err, "fence action did not reach") == 1);
  CHECK_THAT(read_file(folder / "p.json"), Has("\"fenced\": false") && Has("\"filtered\": true"));
}

TEST_CASE("an overlay from kokkos-tools works behind ours, and keeps its own variables") {
  const ChainRun run = run_chain("sampler;foreign_kokkos_sampler;a", {{"SAMPLER_SKIP", "1"}},
                                 [](const FakeKokkos& kokkos) {
                                   for (int i = 0; i < 101; ++i) kokkos.launch("k");
                                 });
  CHECK(run.story() == Lines{"fence", "a:begin k", "fence", "a:end"});
  CHECK_THAT(run.err, !Has("warning"));
}

}  // namespace
}  // namespace ko_test
