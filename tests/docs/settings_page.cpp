// Prints docs/settings.md: the text of settings_intro.md, then the overlays' own help as tables.
#include <cstdio>

#include "support/text.hpp"
#include "tests/support/chain_run.hpp"

namespace {

namespace text = kokkos_overlays::support;

/// From `NAME: accepted (default value)`, the first three cells.
std::string setting_cells(std::string_view line) {
  constexpr std::string_view marker = " (default ";
  const std::size_t colon = line.find(": ");
  const std::size_t fallback = line.find(marker);
  std::string cells = "\n| `" + std::string(line.substr(0, colon)) + "` | ";
  cells.append(line.substr(0, fallback).substr(colon + 2)).append(" | ");
  if (fallback != std::string_view::npos) {
    line.remove_suffix(1);
    cells.append("`").append(line.substr(fallback + marker.size())).append("` ");
  }
  return cells + "|";
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  ko_test::ChainOptions options;
  options.kokkos.help = true;
  const ko_test::ChainRun run =
      ko_test::run_chain("passthrough;sampler;filter;guard;mpi;nsight;tuner;tee", {}, {}, options);
  std::string page = ko_test::read_file(ko_test::in_source("tests/docs/settings_intro.md"));
  std::string heading;
  for (const std::string_view line : text::split(run.out, '\n')) {
    if (text::starts_with(line, "kokkos-overlays ")) {
      // The first overlay also lists what all of them share.
      const std::string name(line.substr(line.find(": ") + 2));
      heading = "\n## " + (name == "passthrough" ? "Every overlay" : name) +
                "\n\n| Variable | Accepted | Default | Meaning |\n|---|---|---|---|";
    } else if (text::starts_with(line, "  KOKKOS")) {
      page += (heading.empty() ? " |" : heading) + setting_cells(text::trim(line));
      heading.clear();
    } else if (text::starts_with(line, "    ")) {
      page.append(" ").append(text::trim(line));
    } else if (line.empty() && heading.empty()) {
      page += " |\n";
    }
  }
  std::fputs(page.c_str(), stdout);
  return run.status;
}
