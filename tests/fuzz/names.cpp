#include "support/names.hpp"

#include "support/text.hpp"
#include "tests/fuzz/fuzz.hpp"

void fuzz(std::string_view input) {
  using namespace kokkos_overlays::support;
  const std::string name(input.substr(0, input.find('\0')));
  std::string pattern;
  const bool has_digits = fold_digits(name, pattern);
  require(folds_to(name.c_str(), pattern.c_str()) == has_digits);

  const std::string shown = shorten(readable_name(name), input.size() % 50, name.find('E'));
  require(printable(shown) == shown && shown.size() <= 4 * (input.size() % 50));
}
