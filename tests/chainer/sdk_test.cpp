// The SDK's small building blocks, and the rule that keeps its private parts private.
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <random>

#include "kokkos_overlays/experimental/name_store.hpp"
#include "kokkos_overlays/experimental/region_stack.hpp"
#include "kokkos_overlays/messages.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {
namespace {

namespace experimental = kokkos_overlays::experimental;

TEST_CASE("a region stack pairs pops with pushes beyond its limit, and ignores a lone pop") {
  experimental::RegionStack<int, 2> stack;
  CHECK(stack.pop() == nullptr);
  for (const int entry : {10, 20, 30, 40}) stack.push(entry);
  CHECK(stack.full());
  CHECK(stack.depth() == 4);
  CHECK(stack.size() == 2);
  CHECK(stack.top() == nullptr);
  std::vector<int> popped;
  for (int i = 0; i < 5; ++i) {
    const int* entry = stack.pop();
    popped.push_back(entry != nullptr ? *entry : 0);
  }
  CHECK(popped == std::vector{0, 0, 20, 10, 0});
  CHECK(stack.depth() == 0);
}

TEST_CASE("the warning of a missing pop names each suspect once") {
  CHECK(experimental::describe_missing_pop(3, "so on", {"a", "b", "a"}) ==
        "more than 3 regions are open, and so on. A pop is probably missing for one of: 'a', 'b'.");
}

TEST_CASE("a stored name equals just the same text, at any alignment and at the edges of a page") {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* pages =
      static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  char* usable = pages + page;
  REQUIRE(mprotect(usable, page, PROT_READ | PROT_WRITE) == 0);
  experimental::NameStore store;
  std::mt19937 random(1);
  int wrong = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    std::string kept(random() % 70, 'x');
    std::string sent = kept;
    const auto change = random() % 4;
    if (change == 1) sent.resize(random() % 70, 'x');
    if (change == 2 && !sent.empty()) sent[random() % sent.size()] = '\xf8';
    std::fill_n(usable, page, 'x');
    const std::size_t gap = random() % 20;
    char* place = trial % 2 == 0 ? usable + gap : usable + page - gap - sent.size() - 1;
    std::copy_n(sent.c_str(), sent.size() + 1, place);
    wrong +=
        // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the store terminates it.
        experimental::NameStore::equals(store.store(kept).data(), place) != (kept == sent) ? 1 : 0;
  }
  CHECK(wrong == 0);
  munmap(pages, 3 * page);
}

TEST_CASE("exactly one of many threads is the first at a Once", "[threads]") {
  kokkos_overlays::Once once;
  std::atomic<int> firsts{0};
  CHECK_FALSE(once.done());
  on_threads(8, [&](int) { firsts += once.first() ? 1 : 0; });
  CHECK(firsts == 1);
  CHECK(once.done());
}

TEST_CASE("a kernel that never ends is named, whatever the length of its name") {
  const std::string letters = "abcdefghijklmnopqrstuvwxyz";
  const std::string name = letters.substr(0, GENERATE(0, 1, 7, 8, 9, 16, 17, 26));
  const ChainRun run = run_chain("passthrough", {}, [&](const FakeKokkos& kokkos) {
    kokkos.launch(std::string(200, 'x'));
    kokkos.begin(name);
  });
  CHECK_THAT(run.err, Has("still open at the end: '" + name + "'."));
}

TEST_CASE("the build rejects an overlay that uses a private part of the SDK") {
  const auto check = [](const std::string& line) {
    const Scratch root;
    std::filesystem::create_directories(root / "overlays/new");
    write_file(root / "overlays/new/new.cpp", line + "\n");
    const Outcome outcome = run_program({"cmake", "-DROOT=" + root.path().string(), "-P",
                                         in_source("cmake/CheckPrivateAccess.cmake")});
    return outcome.status == 0 ? "" : outcome.err;
  };
  for (const char* line :
       {"auto& t = detail::this_thread();", "using namespace kokkos_overlays::detail;",
        "namespace detail {}", "#include \"chainer/chain.hpp\"",
        "#include <kokkos_overlays/detail/link.hpp>", "#include \"../guard/thread.hpp\""}) {
    CHECK_THAT(check(line), Has("overlays/new/new.cpp uses a private part"));
  }
  CHECK(check("// In more detail: experimental::branches_behind() and callback_chainer.").empty());
}

}  // namespace
}  // namespace ko_test
