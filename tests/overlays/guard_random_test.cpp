// The guard's promises, on seeded random streams.
#include <algorithm>
#include <csignal>

#include "tests/overlays/random_stream.hpp"
#include "tests/overlays/stream_check.hpp"
#include "tests/support/catch.hpp"

using namespace ko_test;

namespace {

int threads_for(std::uint32_t seed) { return 1 + static_cast<int>(seed % 4); }

/// Every tenth is long enough to reach the guard's bounds.
Stream wild(std::uint32_t seed) {
  return wild_stream(seed, threads_for(seed), seed % 10 == 0 ? 5000 : 400);
}

}  // namespace

TEST_CASE("without the guard, the random streams fail the checks that they must pass with it") {
  const std::uint32_t seed = GENERATE(range(1U, 9U));
  CAPTURE(seed);
  CHECK(!nesting_fault(run_chain("passthrough;a", {}, in_order(wild(seed)))).empty());
  CHECK(run_chain("passthrough;thread_bound", {}, in_order(wild(seed))).status == 128 + SIGABRT);
}

TEST_CASE("any stream comes out properly nested, each end on the thread of its begin",
          "[threads]") {
  const std::uint32_t seed = GENERATE(range(1U, 1U + seeds_of(150)));
  CAPTURE(seed);
  const ChainRun run = run_chain("guard;tee;a;thread_bound", {}, in_order(wild(seed)));
  CAPTURE(run.err);
  CHECK(run.status == 0);
  CHECK_THAT(nesting_fault(run), Catch::Matchers::Equals(""));
  CHECK(!run.kernels().empty());
}

TEST_CASE("racing threads reach the tool nested, and one call at a time", "[threads]") {
  const std::uint32_t seed = GENERATE(range(1U, 1U + seeds_of(40)));
  CAPTURE(seed);
  const ChainRun run =
      run_chain("guard;tee;a;thread_bound", {}, racing(wild_stream(seed, 4, 3000)));
  CAPTURE(run.err);
  CHECK(run.status == 0);
  CHECK_THAT(nesting_fault(run), Catch::Matchers::Equals(""));
}

TEST_CASE("each real fence is followed by a call of the tool") {
  const std::uint32_t seed = GENERATE(range(1U, 1U + seeds_of(40)));
  CAPTURE(seed);
  const Lines story = run_chain("guard;a", {}, in_order(wild(seed))).story();
  CHECK(std::count(story.begin(), story.end(), "fence") > 0);
  for (std::size_t i = 0; i < story.size(); ++i) {
    if (story[i] != "fence") continue;
    REQUIRE(i + 1 < story.size());
    const std::string next = story[i + 1].substr(0, story[i + 1].find(' '));
    // An end or pop may first have to close a copy or fence within its span.
    REQUIRE((next == "a:begin" || next == "a:push" || next == "a:pop" || next.find("a:end") == 0));
  }
}

TEST_CASE("a clean stream passes unchanged, fences and all, and in silence") {
  const std::uint32_t seed = GENERATE(range(1U, 1U + seeds_of(100)));
  CAPTURE(seed);
  const Program program = in_order(clean_stream(seed, threads_for(seed)));
  const ChainRun run = run_chain("guard;a", {{"GUARD_REPAIRS", "error"}}, program);
  CHECK(run.log == run_chain("passthrough;a", {}, program).log);
  CHECK(run.log.size() >= 200);
  CHECK(run.err.empty());
  CHECK(run.status == 0);
  CHECK(run_chain("guard", {{"GUARD_REPAIRS", "error"}}, program).status == 0);
}

TEST_CASE("a clean stream that loses any one pop or end is noticed") {
  const std::uint32_t seed = GENERATE(range(1U, 1U + seeds_of(60)));
  CAPTURE(seed);
  Stream stream = clean_stream(seed, threads_for(seed));
  const auto is_end = [](const Step& step) {
    using Action = Step::Action;
    return step.action == Action::pop || step.action == Action::end_kernel ||
           step.action == Action::end_copy || step.action == Action::end_fence;
  };
  const auto lost = std::find_if(stream.begin() + seed, stream.end(), is_end);
  REQUIRE(lost != stream.end());
  stream.erase(lost);
  CHECK(run_chain("guard", {{"GUARD_REPAIRS", "error"}}, in_order(stream)).status == 3);
}
