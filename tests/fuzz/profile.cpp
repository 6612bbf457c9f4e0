#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "tests/fuzz/fuzz.hpp"

void fuzz(std::string_view input) {
  namespace profile = kokkos_overlays::profile;
  const auto rewritten = [](std::string_view text) {
    std::string result;
    profile::write(profile::parse(text), [&](std::string_view part) { result += part; });
    return result;
  };
  std::string once;
  try {
    once = rewritten(input);
  } catch (const profile::BadProfile&) {
    return;
  }
  require(rewritten(once) == once);
}
