// The HTML report in a real browser.
#pragma once

#include "tests/cli/support.hpp"

namespace ko_test {

/// The name of an installed Chromium, or nothing.
std::string browser();
/// Opens the page of a command, carries out `script`, and returns what that passed to `see`.
Words seen_in_page(const Workspace& work, const std::string& script,
                   const Words& command = {"report", "run"});

}  // namespace ko_test
