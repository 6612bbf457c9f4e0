#include "tests/cli/diff_support.hpp"

#include <utility>

namespace ko_test {

Outcome compare(const Runs& before, const Runs& after, const Words& options, int columns) {
  const Workspace work;
  Words call{"diff"};
  for (const auto& [side, runs] : {std::pair("before", &before), std::pair("after", &after)}) {
    call.push_back(std::string("--") + side);
    for (std::size_t i = 0; i < runs->size(); ++i) {
      call.push_back(side + std::to_string(i) + ".json");
      work.save(call.back(), (*runs)[i]);
    }
  }
  return work.overlay(call + options, {{"COLUMNS", std::to_string(columns)}});
}

std::string compare_to_json(const Runs& before, const Runs& after, const Words& options) {
  const Outcome outcome =
      compare(before, after, Words{"--fail-above", "5%", "--format", "json"} + options);
  INFO(outcome.err);
  REQUIRE(outcome.status <= 1);
  return outcome.out;
}

Runs one_run(const std::vector<Row>& rows) { return {profile_of(rows)}; }

}  // namespace ko_test
