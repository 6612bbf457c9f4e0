// Every ordered pair and triple of overlays, against a model of what each one does.
#include <algorithm>
#include <numeric>

#include "support/text.hpp"
#include "tests/overlays/all_overlays.hpp"
#include "tests/overlays/stream_check.hpp"
#include "tests/support/catch.hpp"

using namespace ko_test;

namespace {

constexpr int launch_count = 12;
const Environment environment{{"SAMPLER_RATE", "3"},        {"SAMPLER_SUMMARY", "off"},
                              {"SAMPLER_COVERAGE", "off"},  {"FILTER_EXCLUDE", "^k(1|6|7)$"},
                              {"FILTER_COVERAGE", "error"}, {"GUARD_REPAIRS", "error"}};

void program(const FakeKokkos& kokkos) {
  kokkos.push("r");
  numbered_launches(launch_count)(kokkos);
  kokkos.allocate("v", 0x10);
  kokkos.pop();
}

/// What is left of the program at one place in the list.
struct Flow {
  std::vector<int> launches;
  bool regions_fenced = true;

  bool has(int launch) const { return std::count(launches.begin(), launches.end(), launch) > 0; }

  void pass(const std::string& overlay) {
    if (overlay != "sampler" && overlay != "filter") return;
    std::vector<int> kept;
    for (std::size_t i = 0; i < launches.size(); ++i) {
      const bool excluded = launches[i] == 1 || launches[i] == 6 || launches[i] == 7;
      if (overlay == "sampler" ? (i + 1) % 3 == 0 : !excluded) kept.push_back(launches[i]);
    }
    launches = kept;
    regions_fenced = false;
  }
};

/// Tool `a` follows the overlays, and `b` is the second branch of a tee among them.
struct Model {
  Flow to_a{std::vector<int>(launch_count)};
  Flow to_b{{}, false};
  Flow
      sampled;  ///< The sampler fences its picks to time them, even those that a filter then drops.
  bool has_b = false;
  bool guard_before_tee = false;  ///< It fences for all branches before it calls any.

  explicit Model(const Lines& overlays) {
    std::iota(to_a.launches.begin(), to_a.launches.end(), 1);
    for (const std::string& overlay : overlays) {
      to_a.pass(overlay);
      if (overlay == "sampler") sampled = to_a;
      if (overlay == "tee") to_b = to_a;
      has_b = has_b || overlay == "tee";
      if (overlay == "guard") guard_before_tee = !has_b;
    }
  }

  Lines story() const {
    Lines lines;
    const auto add = [&](bool happens, const std::string& line) {
      if (happens) lines.push_back(line);
    };
    const bool fenced_first = to_a.regions_fenced || (guard_before_tee && to_b.regions_fenced);
    add(fenced_first, "fence");
    add(true, "a:push r");
    add(to_b.regions_fenced && !fenced_first, "fence");
    add(has_b, "b:push r");
    for (int i = 1; i <= launch_count; ++i) {
      const bool fenced = to_a.has(i) || to_b.has(i) || sampled.has(i);
      add(fenced, "fence");
      add(to_a.has(i), "a:begin k" + std::to_string(i));
      add(to_b.has(i), "b:begin k" + std::to_string(i));
      add(fenced, "fence");
      add(to_b.has(i), "b:end");
      add(to_a.has(i), "a:end");
    }
    add(true, "a:allocate_data");
    add(has_b, "b:allocate_data");
    add(to_a.regions_fenced || to_b.regions_fenced, "fence");
    add(has_b, "b:pop");
    add(true, "a:pop");
    return lines;
  }
};

void check_order(const Lines& overlays) {
  const Model model(overlays);
  const std::string list =
      kokkos_overlays::support::join(overlays, ";") + (model.has_b ? ";a;b" : ";a");
  const ChainRun run = run_chain(list, environment, program);
  CAPTURE(list, run.err);
  CHECK(run.status == 0);
  CHECK(run.story() == model.story());
  CHECK(nesting_fault(run, "a").empty());
  if (model.has_b) CHECK(nesting_fault(run, "b").empty());
  CHECK(occurrences(run.err, "\n") == occurrences(run.err, "one branch of the tee samples"));
}

}  // namespace

TEST_CASE("a forwarded kernel costs two real fences, however long the chain") {
  const ChainRun run =
      run_chain(kokkos_overlays::support::join(all_overlays(), ";") + ";a;b",
                {{"SAMPLER_RATE", "10"}, {"SAMPLER_COVERAGE", "off"}}, numbered_launches(100));
  CHECK(run.kernels("a").size() == 10);
  CHECK(run.kernels("b").size() == 10);
  CHECK(run.fences() == 20);
}

TEST_CASE("each ordered pair of overlays gives the tool the right events and fences") {
  for (const std::string& first : all_overlays()) {
    for (const std::string& second : all_overlays()) {
      if (first != second) check_order({first, second});
    }
  }
}

TEST_CASE("each ordered triple of overlays gives the tool the right events and fences") {
  for (const std::string& first : all_overlays()) {
    for (const std::string& second : all_overlays()) {
      for (const std::string& third : all_overlays()) {
        if (first == second || first == third || second == third) continue;
        check_order({first, second, third});
      }
    }
  }
}
