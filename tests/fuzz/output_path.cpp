#include "profile/output_path.hpp"

#include <stdexcept>

#include "tests/fuzz/fuzz.hpp"

void fuzz(std::string_view input) {
  using kokkos_overlays::profile::expand_output_path;
  input = input.substr(0, input.find('\0'));
  try {
    const std::string first = expand_output_path(input, {0, 2, "RANK"});
    require(first.front() == '/');
    // On one host, %h and %p are the same here for both, as they never are for two real ranks.
    const bool by_process = input.find("%p") != std::string_view::npos;
    require(by_process || first != expand_output_path(input, {1, 2, "RANK"}));
  } catch (const std::invalid_argument& error) {
    require(*error.what() != '\0');
  }
}
