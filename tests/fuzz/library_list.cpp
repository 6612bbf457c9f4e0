#include "chainer/library_list.hpp"

#include "support/text.hpp"
#include "tests/fuzz/fuzz.hpp"

void fuzz(std::string_view input) {
  using namespace kokkos_overlays::detail;
  using namespace kokkos_overlays::support;
  const std::vector<std::string> entries = parse_library_list(input);
  for (const std::string& entry : entries) {
    require(!entry.empty() && trim(entry) == entry && !contains(entry, ";") &&
            contains(input, entry));
  }
  require(parse_library_list(join(entries, " ;; ")) == entries);
}
