// The HTML report in a real browser.
#pragma once

#include "tests/cli/support.hpp"

namespace ko_test {

/// The name of an installed Chromium, or nothing.
std::string browser();
/// Opens the report of `run`, carries out `script`, and returns what that passed to `see`.
Words seen_in_page(const Workspace& work, const std::string& script);

}  // namespace ko_test
