// Runs the built command's diff on made-up runs.
#pragma once

#include <string>
#include <vector>

#include "tests/cli/support.hpp"

namespace ko_test {

using Runs = std::vector<Profile>;

/// Saves the runs as `before0.json` and so on, and compares them.
Outcome compare(const Runs& before, const Runs& after,
                const Words& options = {"--fail-above", "5%"}, int columns = 120);
/// The JSON of a comparison with a limit of 5%.
std::string compare_to_json(const Runs& before, const Runs& after, const Words& options = {});

/// A run that covers only kernels, as those of release 0.1 do.
Runs one_run(const std::vector<Row>& rows);

}  // namespace ko_test
