#include <filesystem>

#include "tests/support/catch.hpp"
#include "tests/support/process.hpp"

namespace ko_test {
namespace {

TEST_CASE("the settings page is what dev docs would write") {
  const std::string page = run_program({in_build("bin/settings_page")}).out;
  CHECK_THAT(page, Has("| `KOKKOS_TOOLS_SAMPLER_RATE` | a whole number from 1 | `101` | Pick one"));
  CHECK(read_file(in_source("docs/settings.md")) == page);
}

TEST_CASE("the page on writing an overlay shows the example that is built") {
  CHECK_THAT(read_file(in_source("docs/writing-an-overlay.md")),
             Has(read_file(in_source("examples/warm_up/warm_up.cpp"))));
}

TEST_CASE("the README links to every page of the manual") {
  const std::string readme = read_file(in_source("README.md"));
  for (const auto& page : std::filesystem::directory_iterator(in_source("docs"))) {
    if (page.is_regular_file()) CHECK_THAT(readme, Has("(docs/" + page.path().filename().string()));
  }
}

}  // namespace
}  // namespace ko_test
