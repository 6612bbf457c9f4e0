// Rule 2: every callback is forwarded, and each end reaches the libraries that got its begin.
#include <algorithm>
#include <set>
#include <thread>

#include "kokkos_overlays/experimental/callbacks.hpp"
#include "support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {
namespace {

namespace ko = kokkos_overlays;

template <class T>
T* at(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);
}

void send_tuning(const FakeKokkos& kokkos) {
  kokkos.call("declare_input_type", "size", std::size_t{1}, at<ko::VariableInfo>(0x100));
  kokkos.call("declare_output_type", "team", std::size_t{2}, at<ko::VariableInfo>(0x200));
  kokkos.call("begin_context", std::size_t{7});
  const ko::VariableValue input{1, {41}, nullptr};
  ko::VariableValue output{2, {0}, at<ko::VariableInfo>(0x200)};
  kokkos.call("request_values", std::size_t{7}, std::size_t{1}, &input, std::size_t{1}, &output);
  kokkos.call("declare_optimization_goal", std::size_t{7}, ko::OptimizationGoal{3, 1});
  kokkos.call("end_context", std::size_t{7}, output);
}

void send_everything(const FakeKokkos& kokkos) {
  kokkos.call("declare_metadata", "key", "value");
  kokkos.push("region");
  numbered_launches(3)(kokkos);
  kokkos.fence();
  kokkos.pop();
  const std::uint32_t section = kokkos.create_section("section");
  for (const char* step : {"start", "stop", "destroy"}) {
    kokkos.call((step + std::string("_profile_section")).c_str(), section);
  }
  kokkos.call("allocate_data", space(std::string(64, 'S')), "x", at<const void>(0x40), UINT64_MAX);
  kokkos.deallocate("x", 0x40);
  kokkos.begin_copy();
  kokkos.end_copy();
  kokkos.call("dual_view_sync", "x", at<const void>(0x40), true);
  kokkos.call("dual_view_modify", "x", at<const void>(0x40), false);
  kokkos.call("profile_event", "mark");
  send_tuning(kokkos);
  kokkos.call("print_help", "app");
}

/// Alone, a tool also sees the events of the fences that Kokkos does for it, and numbers them.
Lines without_global_fences(const ChainRun& run) {
  const Lines all = run.after("a ");
  Lines lines;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (ko::support::starts_with(all[i], "begin_fence global")) {
      ++i;
    } else {
      lines.push_back(all[i]);
    }
  }
  return lines;
}

TEST_CASE("a tool under the passthrough sees all 34 callbacks as it does alone") {
  const Environment unfenced{{"RECORDER_FENCING", "off"}};
  Lines alone = run_chain("a", unfenced, send_everything).after("a ");
  const ChainRun run = run_chain("passthrough;a", unfenced, send_everything);
  CHECK(run.err.empty());
  CHECK(alone.front() == "init_library 0 20240906 0 0");
  alone.front() = "init_library 1 20240906 0 0";
  CHECK(run.after("a ") == alone);

  std::set<std::string> seen;
  for (const std::string& line : alone) seen.insert(line.substr(0, line.find(' ')));
  CHECK(seen == std::set<std::string>(ko::experimental::callback_names.begin(),
                                      ko::experimental::callback_names.end()));
}

TEST_CASE("a tool under the passthrough is fenced where it is alone") {
  const auto program = [](const FakeKokkos& kokkos) {
    kokkos.push("r");
    kokkos.allocate("x", 0x40);
    kokkos.launch("device");
    kokkos.launch("host", openmp);
    kokkos.begin_copy();
    kokkos.end_copy();
    kokkos.pop();
  };
  const Environment fixed_ids{{"RECORDER_IDS", "same"}};
  const ChainRun alone = run_chain("a", fixed_ids, program);
  const ChainRun run = run_chain("passthrough;a", fixed_ids, program);
  CHECK(run.fences() == alone.fences());
  CHECK(run.story() == Lines{"fence", "a:push r", "a:allocate_data", "fence", "a:begin device",
                             "fence", "a:end", "fence", "a:begin host", "fence", "a:end",
                             "a:begin_deep_copy", "a:end_deep_copy", "fence", "a:pop"});
  CHECK(run.after("a ").size() == without_global_fences(alone).size());
}

TEST_CASE("a tool gets its own id back, whatever it is") {
  const auto [ids, expected] = GENERATE(table<const char*, const char*>(
      {{"zero", "0"}, {"max", "18446744073709551615"}, {"same", "1"}, {"nothing", "0"}}));
  const char* list = GENERATE("passthrough;a", "sampler;a", "passthrough;sampler;a");
  const ChainRun run =
      run_chain(list, {{"RECORDER_IDS", ids}, {"SAMPLER_RATE", "1"}}, [](const FakeKokkos& kokkos) {
        const std::uint64_t outer = kokkos.begin("outer");
        kokkos.launch("inner");
        kokkos.end(outer);
      });
  CHECK(run.after("a end_parallel_for ") == Lines{expected, expected});
}

TEST_CASE("ends are matched by id, in any order and of any kind", "[threads]") {
  const ChainRun run = run_chain("passthrough;a", {}, [](const FakeKokkos& kokkos) {
    const std::uint64_t first = kokkos.begin("first", cuda, Kind::parallel_reduce);
    const std::uint64_t second = kokkos.begin("second");
    const std::uint64_t third = kokkos.begin("third");
    kokkos.end(first, Kind::parallel_scan);
    std::thread([&] { kokkos.end(third); }).join();
    kokkos.end(second);
  });
  CHECK(run.after("a end_parallel_") == Lines{"reduce 101", "for 103", "for 102"});
  CHECK(run.err.empty());
}

TEST_CASE("an end without a begin, or a second end, reaches no tool and costs no fence") {
  const ChainRun run = run_chain("passthrough;a", {}, [](const FakeKokkos& kokkos) {
    const std::uint64_t id = kokkos.begin("k");
    for (const std::uint64_t other : {std::uint64_t{0}, UINT64_MAX, id + 4}) kokkos.end(other);
    kokkos.end(id);
    kokkos.end(id);
    kokkos.call("end_fence", std::uint64_t{0});
  });
  CHECK(run.story() == Lines{"fence", "a:begin k", "fence", "a:end"});
}

TEST_CASE("each callback of a tool stands alone, and what it lacks costs no fence") {
  const ChainRun run = run_chain("passthrough;reduce_only", {}, [](const FakeKokkos& kokkos) {
    kokkos.push("r");
    numbered_launches(3)(kokkos);
    kokkos.pop();
  });
  CHECK(run.story() == Lines{"fence", "reduce_only:begin k1", "fence", "reduce_only:end"});
}

TEST_CASE("a tool that calls its own exports reaches itself, and is not sampled twice") {
  const ChainRun run = run_chain("sampler;a", {{"RECORDER_DOES", "alias"}, {"SAMPLER_RATE", "2"}},
                                 [](const FakeKokkos& kokkos) {
                                   for (int i = 0; i < 4; ++i) {
                                     kokkos.launch("scan", cuda, Kind::parallel_scan);
                                   }
                                 });
  CHECK(run.after("a end_parallel_") == Lines{"for 101", "for 102"});
  CHECK_THAT(run.err, Has("sampler: 4 launches"));
}

TEST_CASE("null names and ids do not crash an overlay") {
  const char* list = GENERATE("passthrough;a", "sampler;a");
  const ChainRun run = run_chain(list, {{"SAMPLER_RATE", "1"}}, [](const FakeKokkos& kokkos) {
    kokkos.callbacks().push(nullptr);
    kokkos.callbacks().begin[0](nullptr, cuda, nullptr);
  });
  CHECK(run.status == 0);
  CHECK(run.kernels() == Lines{""});
}

TEST_CASE("each plugin exports the interface and nothing else") {
  std::size_t plugins = 0;
  for (const auto& file : std::filesystem::directory_iterator(in_build("lib"))) {
    if (!ko::support::starts_with(file.path().filename().string(), "libkp_")) continue;
    INFO(file.path());
    ++plugins;
    const Outcome symbols = run_program({"nm", "-D", "--defined-only", file.path()});
    CHECK(occurrences(symbols.out, " T kokkosp_") == 34);  // With the link between overlays.
    CHECK(occurrences(symbols.out, " i kokkosp_request_values") == 1);
    CHECK(occurrences(symbols.out, "\n") == 35);
    // A library with static TLS may fail to load late, as it does into Python.
    const Outcome dynamic = run_program({"readelf", "-d", file.path()});
    CHECK_THAT(dynamic.out, Has("NODELETE"));
    for (const char* unwanted : {"STATIC_TLS", "libkokkos", "trilinos", "libmpi", "libcuda"}) {
      CHECK_THAT(dynamic.out, !Has(unwanted));
    }
  }
  CHECK(plugins >= 4);
}

}  // namespace
}  // namespace ko_test
