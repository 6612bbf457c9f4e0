// The smallest forms of the streams that have crashed users' tools.
#pragma once

#include <map>
#include <string>

#include "tests/support/chain_run.hpp"

namespace ko_test {

/// By name. Each launches a kernel `work`, which a report should still show.
const std::map<std::string, Program>& broken_streams();

}  // namespace ko_test
