// Judges what a recording tool received. Each returns the first fault, or an empty text.
#pragma once

#include <string>

#include "tests/support/chain_run.hpp"

namespace ko_test {

/// Every chain's promise: the tool is finalized once and last, and gets no end of a kernel or fence
/// but with the kind and id of a begin that is still open.
std::string pairing_fault(const ChainRun& run, const std::string& tool = "a");

/// The guard's promise: besides, one call at a time, all spans nested and closed, and a partner for
/// each free and each section event.
std::string nesting_fault(const ChainRun& run, const std::string& tool = "a");

}  // namespace ko_test
