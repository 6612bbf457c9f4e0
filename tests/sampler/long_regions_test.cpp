// REGIONS=long: which regions the tool gets.
#include <random>

#include "tests/sampler/whole_run.hpp"

namespace ko_test {
namespace {

Lines story_of(const Program& program, const char* rate = "1e9") {
  return run_whole(
             "sampler;a",
             {{"SAMPLER_REGIONS", "long"}, {"SAMPLER_RATE", rate}, {"RECORDER_FENCING", "off"}},
             program)
      .story();
}

std::ptrdiff_t count(const Lines& story, const char* line) {
  return std::count(story.begin(), story.end(), line);
}

TEST_CASE("the tool gets every call of a long region, and only the first of a short one") {
  const Lines story = story_of([](const FakeKokkos& kokkos) {
    for (int step = 0; step < 300; ++step) {
      kokkos.push("step");
      for (int i = 0; i < 25; ++i) region_for(kokkos, 1 * us, "short");
      kokkos.pop();
    }
  });
  CHECK(count(story, "a:push step") == 300);
  CHECK(count(story, "a:push short") == 1);
  CHECK(count(story, "a:pop") == 301);
}

TEST_CASE("a pick gets the short regions around it, within the long one that the tool has") {
  const Lines story = story_of(
      [](const FakeKokkos& kokkos) {
        kokkos.push("solve");
        for (int i = 0; i < 4; ++i) {
          kokkos.push("blas");
          kokkos.launch("k", serial);
          kokkos.pop();
        }
        kokkos.pop();
      },
      "3");
  CHECK(story == Lines{"a:push solve", "a:push blas", "a:pop", "a:push blas", "a:begin k", "a:end",
                       "a:pop", "a:pop"});
}

TEST_CASE("a long region within a short one brings that one along until its pop") {
  const Lines story = story_of([](const FakeKokkos& kokkos) {
    for (int i = 0; i < 1000; ++i) region_for(kokkos, 1 * us, "step");
    kokkos.push("step");
    region_for(kokkos, 1 * ms, "output");
    kokkos.call("profile_event", "still in step");
    kokkos.pop();
  });
  CHECK(story == Lines{"a:push step", "a:pop", "a:push step", "a:push output", "a:pop",
                       "a:profile_event", "a:pop"});
}

TEST_CASE("whatever is forwarded, each pick reaches the tool within its true path") {
  const auto seed = GENERATE(range(0U, 5U));
  const auto program = [&](const FakeKokkos& kokkos) {
    std::mt19937 random(seed);
    std::string path;
    for (int i = 0; i < 20'000; ++i) {
      const auto action = random() % 7;
      if (action < 2 && path.size() < 4) {
        path += static_cast<char>('a' + random() % 3);
        kokkos.push(path.substr(path.size() - 1));
        if (path.back() == 'a' && random() % 8 == 0) work(100 * us);
      } else if (action < 5) {
        if (!path.empty()) path.pop_back();
        kokkos.pop();
      } else {
        kokkos.launch("/" + path, serial);
      }
    }
    for (; !path.empty(); path.pop_back()) kokkos.pop();
  };
  std::string path = "/";
  std::size_t picks = 0;
  for (const std::string& line : story_of(program, "13")) {
    if (line.rfind("a:push ", 0) == 0) path += line.back();
    if (line == "a:pop") path.pop_back();
    REQUIRE(!path.empty());
    if (line.rfind("a:begin ", 0) != 0) continue;
    ++picks;
    REQUIRE(line == "a:begin " + path);
  }
  CHECK(path == "/");
  CHECK(picks > 300);
}

}  // namespace
}  // namespace ko_test
