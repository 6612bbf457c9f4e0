// Seeded random streams through random chains of all overlays, with random settings.
#include <nlohmann/json.hpp>

#include <algorithm>

#include "support/text.hpp"
#include "tests/overlays/all_overlays.hpp"
#include "tests/overlays/dice.hpp"
#include "tests/overlays/random_stream.hpp"
#include "tests/overlays/stream_check.hpp"
#include "tests/support/catch.hpp"

using namespace ko_test;
using Action = Step::Action;

namespace {

/// The overlays in a random order, ended by `a`, or with a tee by `a` and `b`.
struct RandomChain {
  Lines list;
  Environment environment;
  std::map<std::string, Lines> paths;  ///< The overlays before each tool.

  explicit RandomChain(std::uint32_t seed) {
    Dice dice(~seed);
    choose_list(dice);
    environment = {{"SAMPLER_MODE", dice.among({"nth", "random", "per-kernel"})},
                   {"SAMPLER_RATE", dice.among({"1", "2", "7"})},
                   {"SAMPLER_REGIONS", dice.among({"all", "fenced", "sampled"})},
                   {"FILTER_EXCLUDE", dice.among({"", "k1", "k[02]"})},
                   {"FILTER_REGION", dice.among({"", "", "r[12]"})},
                   {"FILTER_LAUNCHES", dice.among({"", "", "2-20"})},
                   {"RECORDER_FENCING", dice.among({"on", "on", "off"})}};
    if (dice.below(4) == 0) {
      environment["SAMPLER_MODE"] = "budget";
      environment.erase("SAMPLER_RATE");
    }
  }

  std::string text() const { return kokkos_overlays::support::join(list, ";"); }

 private:
  void choose_list(Dice& dice) {
    Lines unused = all_overlays();
    for (auto count = 1 + dice.below(unused.size()); count > 0; --count) {
      const auto chosen = unused.begin() + dice.below(unused.size());
      list.push_back(*chosen);
      unused.erase(chosen);
    }
    const auto tee = std::find(list.begin(), list.end(), "tee");
    if (tee == list.end()) {
      paths["a"] = list;
      list.emplace_back("a");
      return;
    }
    const auto split = tee + 1 + dice.below(static_cast<std::uint32_t>(list.end() - tee));
    paths["a"].assign(list.begin(), split);
    paths["b"].assign(list.begin(), tee + 1);
    paths["b"].insert(paths["b"].end(), split, list.end());
    list.insert(split, "a");
    list.emplace_back("b");
  }
};

bool has(const Lines& path, const char* overlay) {
  return std::find(path.begin(), path.end(), overlay) != path.end();
}

/// Whether the sampler is listed, and nothing before it drops kernels.
bool sampler_sees_all(const RandomChain& chain) {
  return std::any_of(chain.paths.begin(), chain.paths.end(), [](const auto& entry) {
    const Lines& path = entry.second;
    const Lines before(path.begin(), std::find(path.begin(), path.end(), "sampler"));
    return has(path, "sampler") && !has(before, "filter") && !has(before, "guard");
  });
}

/// The events that any overlay may fence for.
std::size_t fenceable(const Stream& stream) {
  std::size_t count = 0;
  for (const Action action :
       {Action::push, Action::pop, Action::begin_kernel, Action::end_kernel, Action::begin_copy,
        Action::end_copy, Action::end_older_kernel, Action::end_unknown_kernel}) {
    count += count_of(stream, action);
  }
  return count;
}

void check_chain(std::uint32_t seed, const Stream& stream, Program (*play)(Stream), bool clean) {
  RandomChain chain(seed);
  const Scratch scratch;
  chain.environment["SAMPLER_OUTPUT"] = scratch / "profile.json";
  const ChainRun run = run_chain(chain.text(), chain.environment, play(stream));
  CAPTURE(seed, chain.text(), run.err);
  REQUIRE(run.status == 0);
  CHECK(run.out.empty());
  CHECK_THAT(run.err, !Has("threw an exception") && !Has("has not returned"));
  if (clean) CHECK_THAT(run.err, !Has("guard:"));
  CHECK(run.fences() <= fenceable(stream));

  const std::size_t launches = count_of(stream, Action::begin_kernel);
  for (const auto& entry : chain.paths) {
    const std::string& tool = entry.first;
    const Lines& path = entry.second;
    const bool guarded = has(path, "guard");
    const std::string fault =
        clean || guarded ? nesting_fault(run, tool) : pairing_fault(run, tool);
    CAPTURE(tool, fault);
    CHECK(fault.empty());
    if (!has(path, "sampler") && !has(path, "filter") && (clean || !guarded)) {
      CHECK(run.kernels(tool).size() == launches);
    }
  }
  if (sampler_sees_all(chain)) {
    CHECK(nlohmann::json::parse(read_file(scratch / "profile.json")).at("launches") == launches);
  }
}

}  // namespace

TEST_CASE("a clean stream stays clean through any chain") {
  const std::uint32_t seed = GENERATE(range(1U, 1U + seeds_of(200)));
  check_chain(seed, clean_stream(seed, 3), in_order, true);
}

TEST_CASE("any chain survives an unbalanced stream, and keeps its ids and counts") {
  const std::uint32_t seed = GENERATE(range(1001U, 1001U + seeds_of(300)));
  check_chain(seed, wild_stream(seed, 3, seed % 20 == 0 ? 5000 : 400), in_order, false);
}

TEST_CASE("any chain survives unbalanced streams from racing threads", "[threads]") {
  const std::uint32_t seed = GENERATE(range(2001U, 2001U + seeds_of(150)));
  check_chain(seed, wild_stream(seed, 4, 2000), racing, false);
}
