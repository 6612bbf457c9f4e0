// Compares the fake Kokkos with a real one, by what tests/real/programs/instances.cpp sends.
#pragma once

#include <cstdint>
#include <string>

#include "tests/support/chain_run.hpp"

namespace ko_test {

/// Each line is a kernel's, fence's or copy's callback, with the device id if it has one.
Lines real_instance_events(const std::string& program, Environment environment = {});
/// The same from the fake Kokkos, with those back ends.
Lines fake_instance_events(std::uint32_t default_space,
                           const std::vector<std::uint32_t>& host_spaces);

}  // namespace ko_test
