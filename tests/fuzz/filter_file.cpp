#include <stdexcept>

#include "overlays/filter/name_file.hpp"
#include "support/text.hpp"
#include "tests/fuzz/fuzz.hpp"

void fuzz(std::string_view input) {
  using namespace kokkos_overlays;
  try {
    filter::NameFile file = filter::parse_name_file(input);
    require(!file.names.empty());
    for (const std::string& name : file.names)
      require(!name.empty() && support::trim(name) == name);
    if (!file.patterns.empty()) file.patterns.front().match(input);
  } catch (const std::invalid_argument& error) {
    require(support::printable(error.what()) == error.what());
  }
}
