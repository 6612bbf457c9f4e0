#include <array>
#include <cstdio>

#include "support/text.hpp"
#include "tests/overlays/broken_streams.hpp"
#include "tests/overlays/random_stream.hpp"
#include "tests/overlays/stream_check.hpp"
#include "tests/support/catch.hpp"

using namespace ko_test;
namespace ko = kokkos_overlays;

namespace {

const Environment unfenced{{"RECORDER_FENCING", "off"}};
constexpr const char* sampling_warning = "list the sampler first: sampler;tee;a;b";

/// Prints the value that the tuner chose.
void tune(const FakeKokkos& kokkos) {
  const ko::VariableValue input{};
  ko::VariableValue output{};
  const std::size_t one = 1;
  kokkos.call("declare_input_type", "size", one, static_cast<ko::VariableInfo*>(nullptr));
  kokkos.call("declare_output_type", "tile", one, static_cast<ko::VariableInfo*>(nullptr));
  kokkos.call("begin_context", one);
  kokkos.call("declare_optimization_goal", one, ko::OptimizationGoal{});
  kokkos.call("request_values", one, one, &input, one, &output);
  kokkos.call("end_context", one, output);
  kokkos.launch("k");
  std::printf("%ld", static_cast<long>(output.value.int_value));
}

std::string copy_of(const std::string& name, const Scratch& scratch, int number) {
  std::string path = scratch / ("lib" + name + std::to_string(number) + ".so");
  std::filesystem::copy_file(library_list(name), path);
  return path;
}

/// The content of the files in `folder` whose names have `part`.
std::string files_with(const std::string& part, const Scratch& folder) {
  std::string content;
  for (const std::string& file : folder.files()) {
    if (ko::support::contains(file, part)) content += read_file(folder / file);
  }
  return content;
}

}  // namespace

TEST_CASE("begins go out in list order and ends in reverse, with one fence for all") {
  const ChainRun run = run_chain("tee;a;b", {}, [](const FakeKokkos& kokkos) {
    kokkos.push("r");
    kokkos.begin_copy();
    kokkos.launch("k");
    kokkos.end_copy();
    kokkos.pop();
  });
  CHECK(run.story() == Lines{"fence", "a:push r", "b:push r", "a:begin_deep_copy",
                             "b:begin_deep_copy", "fence", "a:begin k", "b:begin k", "fence",
                             "b:end", "a:end", "b:end_deep_copy", "a:end_deep_copy", "fence",
                             "b:pop", "a:pop"});
  CHECK(run.log.front() == "a init_library 1 20240906 0 0");
  CHECK(run.after("b init_library ") == Lines{"2 20240906 0 0"});
  CHECK(Lines(run.log.end() - 2, run.log.end()) ==
        Lines{"b finalize_library", "a finalize_library"});
  CHECK(run.err.empty());
}

TEST_CASE("each branch gets its own kernel, fence and section ids back") {
  const ChainRun run = run_chain("tee;a;b", unfenced, [](const FakeKokkos& kokkos) {
    const std::uint32_t first = kokkos.create_section("first");
    const std::uint32_t second = kokkos.create_section("second");
    const std::uint64_t outer = kokkos.begin("outer");
    const std::uint64_t inner = kokkos.begin("inner");
    kokkos.fence();
    kokkos.end(outer);
    kokkos.end(inner);
    kokkos.call("start_profile_section", second);
    kokkos.call("stop_profile_section", second);
    kokkos.call("destroy_profile_section", first);
    kokkos.call("start_profile_section", first);
  });
  for (const auto& [tool, base] : {std::pair{std::string("a"), 100}, {"b", 5000}}) {
    const auto id = [base = base](int offset) { return std::to_string(base + offset); };
    CHECK(run.after(tool + " end_parallel_for ") == Lines{id(3), id(4)});
    CHECK(run.after(tool + " end_fence ") == Lines{id(5), id(6)});
    CHECK(run.after(tool + " start_profile_section ") == Lines{id(2)});
    CHECK(run.after(tool + " stop_profile_section ") == Lines{id(2)});
    CHECK(run.after(tool + " destroy_profile_section ") == Lines{id(1)});
  }
}

TEST_CASE("each tool of a tee receives just what it would receive alone") {
  const std::uint32_t seed = GENERATE(range(1U, 11U));
  CAPTURE(seed);
  const Program program = in_order(clean_stream(seed, 3));
  const ChainRun run = run_chain("tee;a;reduce_only;b", unfenced, program);
  for (const std::string tool : {"a", "reduce_only", "b"}) {
    Lines together = run.after(tool + " ");
    Lines alone = run_chain("passthrough;" + tool, unfenced, program).after(tool + " ");
    REQUIRE(together.size() > 1);
    together.front() = alone.front();  // The place in the list differs.
    CHECK(together == alone);
  }
}

TEST_CASE("the tee fences only for events that a tool which wants fences receives") {
  CHECK(run_chain("tee;a;b", unfenced, numbered_launches(6)).fences() == 0);
  CHECK(run_chain("tee;a;reduce_only", unfenced, numbered_launches(6)).fences() == 4);
}

TEST_CASE("tuning goes only to the first branch that can choose values") {
  const std::string list = GENERATE("tee;no_tuner;b;a", "tee;filter;no_tuner;guard;b;a",
                                    "tee;passthrough;b;guard;a;no_tuner");
  const ChainRun run = run_chain(list, unfenced, tune);
  CAPTURE(list);
  CHECK(run.out == "5000");
  const Lines story = run.story();
  REQUIRE(story.size() == 12);
  CHECK(Lines(story.begin(), story.begin() + 6) ==
        Lines{"b:declare_input_type", "b:declare_output_type", "b:begin_context",
              "b:declare_optimization_goal", "b:request_values", "b:end_context"});
}

TEST_CASE("where no branch can choose values, the program keeps its own") {
  const ChainRun run = run_chain("tee;no_tuner", unfenced, tune);
  CHECK(run.out == "0");
  CHECK(run.story() == Lines{"no_tuner:begin k", "no_tuner:end"});
}

TEST_CASE("one branch may have a sampler and another a filter, and each pays only for its own") {
  const ChainRun run = run_chain(
      "tee;sampler;a;filter;b",
      {{"SAMPLER_RATE", "5"}, {"FILTER_INCLUDE", "^k(2|10)$"}, {"SAMPLER_COVERAGE", "off"}},
      numbered_launches(12));
  CHECK(run.kernels("a") == Lines{"k5", "k10"});
  CHECK(run.kernels("b") == Lines{"k2", "k10"});
  CHECK(pairing_fault(run, "a").empty());
  CHECK(pairing_fault(run, "b").empty());
  CHECK(run.fences() == 6);
  CHECK_THAT(run.err, !Has("warning"));
}

TEST_CASE("a guard in one branch leaves the other's stream as it is") {
  const ChainRun run = run_chain("tee;guard;a;b", {}, broken_streams().at("extra pop"));
  CHECK(run.after("a pop").size() == 1);
  CHECK(run.after("b pop").size() == 2);
}

TEST_CASE("the tee warns when one branch samples and another has every launch fenced") {
  const auto warnings = [](const std::string& list, const Environment& environment = {}) {
    return occurrences(run_chain(list, environment, numbered_launches(1)).err, sampling_warning);
  };
  CHECK(warnings("tee;a;sampler;b") == 1);
  CHECK(warnings("tee;sampler;a;guard;b") == 1);
  CHECK(warnings("tee;a;sampler") == 1);
  CHECK(warnings("tee;a;foreign_kokkos_sampler;b") == 1);
  CHECK(warnings("tee;a;sampler;b", unfenced) == 0);
  CHECK(warnings("sampler;tee;a;b") == 0);
  CHECK(warnings("tee;a;b") == 0);
  CHECK_THAT(run_chain("tee;sampler;a;b", {}, numbered_launches(1)).err,
             Has("the branch at entry 4 of KOKKOS_TOOLS_LIBS"));
}

TEST_CASE("an overlay of kokkos-tools and its tool make one branch") {
  const ChainRun run = run_chain("tee;foreign_kokkos_sampler;a;b", unfenced,
                                 [](const FakeKokkos& kokkos) { kokkos.launch("k"); });
  CHECK(run.story() == Lines{"a:begin k", "b:begin k", "b:end", "a:end"});
  CHECK(run.after("a init_library").size() == 1);
}

TEST_CASE("a tool that throws costs the other branches nothing") {
  const ChainRun run = run_chain("tee;a;b", {{"RECORDER_DOES", "throw"}}, numbered_launches(3));
  CHECK(run.kernels("b").size() == 3);
  CHECK(run.after("b end_parallel").size() == 3);
}

TEST_CASE("a tool that calls its own exports reaches itself, and not its neighbour") {
  const ChainRun run =
      run_chain("tee;a;reduce_only;no_tuner", {{"RECORDER_DOES", "alias"}},
                [](const FakeKokkos& kokkos) { kokkos.launch("k", cuda, Kind::parallel_scan); });
  CHECK(run.after("a end_parallel_") == Lines{"for 101"});
  CHECK(run.after("no_tuner end_parallel_") == Lines{"for 9001"});
}

TEST_CASE("a tee with one tool, or none, is harmless") {
  CHECK(run_chain("tee;a", {}, numbered_launches(3)).log ==
        run_chain("passthrough;a", {}, numbered_launches(3)).log);
  const ChainRun run = run_chain("tee", {}, numbered_launches(3));
  CHECK(run.status == 0);
  CHECK(run.log.empty());
}

TEST_CASE("a bad last branch ends the run before the first has started") {
  const std::string last = GENERATE("no_tool", "undefined_symbol", "a", "sampler;b");
  const ChainRun run = run_chain("tee;sampler;a;" + last, {}, numbered_launches(1));
  CHECK(run.status == 2);
  CHECK(run.log.empty());
  CHECK_THAT(run.err, Has("entry 4 of KOKKOS_TOOLS_LIBS"));
}

TEST_CASE("a copy of an overlay's file can serve a second branch") {
  const Scratch scratch;
  const ChainRun run = run_chain("tee;guard;a;" + copy_of("guard", scratch, 2) + ";b", {},
                                 broken_streams().at("extra pop"));
  CHECK(nesting_fault(run, "a").empty());
  CHECK(nesting_fault(run, "b").empty());
}

TEST_CASE("the tee serves 16 branches and refuses more") {
  const Scratch scratch;
  std::string list = "tee";
  for (int i = 0; i < 16; ++i) list += ";" + copy_of("a", scratch, i);
  const ChainRun run = run_chain(list, {}, numbered_launches(1));
  CHECK(run.after("a end_parallel").size() == 16);
  CHECK(run.fences() == 2);

  const ChainRun refused = run_chain(list + ";b", {}, numbered_launches(1));
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, Has("at most 16"));
}

TEST_CASE("a help run reaches every branch") {
  ChainOptions options;
  options.kokkos.help = true;
  const ChainRun run = run_chain("tee;a;filter;b", {}, numbered_launches(1), options);
  CHECK(run.story() == Lines{"a:print_help", "b:print_help"});
  CHECK_THAT(run.out, Has("KOKKOS_TOOLS_FILTER_NAME"));
}

TEST_CASE("space-time-stack, memory-events and the kernel logger all report from one run") {
  const std::array tools{peer("lib/libkp_memory_events.so"), peer("lib/libkp_kernel_logger.so"),
                         peer("lib/libkp_space_time_stack.so")};
  SKIP_UNLESS(tools[0] && tools[1] && tools[2], "kokkos-tools are not among the peers");
  const Scratch folder;
  ChainOptions options;
  options.directory = folder.path();
  const Program program = [](const FakeKokkos& kokkos) {
    kokkos.allocate("matrix", 0x1000, 1U << 20U);
    for (int i = 0; i < 1000; ++i) kokkos.launch("axpy");
    kokkos.deallocate("matrix", 0x1000, 1U << 20U);
  };
  const ChainRun run = run_chain("tee;" + *tools[0] + ";" + *tools[1] + ";sampler;" + *tools[2],
                                 {{"SAMPLER_RATE", "2"}}, program, options);
  CHECK(run.status == 0);
  CHECK_THAT(run.out, Has("MAX MEMORY ALLOCATED: 1024.0 kB"));
  CHECK_THAT(run.out, Has(" 500 axpy [for]"));
  CHECK(occurrences(run.out, "Executing parallel-for kernel") == 1000);
  CHECK(occurrences(files_with(".mem_events", folder), "matrix") == 2);
}
