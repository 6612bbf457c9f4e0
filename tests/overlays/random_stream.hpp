// Seeded streams of events from several threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/support/chain_run.hpp"

namespace ko_test {

struct Step {
  enum class Action : std::uint8_t {
    push,
    pop,
    begin_kernel,
    end_kernel,
    begin_copy,
    end_copy,
    begin_fence,
    end_fence,
    allocate,
    deallocate,
    create_section,
    start_section,
    stop_section,
    destroy_section,
    mark,
    end_older_kernel,
    end_unknown_kernel,
    end_thread,
    count
  };

  int thread;  ///< 0 initialized Kokkos.
  Action action;
  std::uint32_t choice;  ///< Of a name, device, address and so on.
};
using Stream = std::vector<Step>;

/// Any event at any time: ends, pops and frees are missing, extra and out of order.
Stream wild_stream(std::uint32_t seed, int threads, std::size_t length);
/// Properly nested. The threads take turns, within regions of thread 0.
Stream clean_stream(std::uint32_t seed, int threads);

std::size_t count_of(const Stream& stream, Step::Action action);

/// Each step on its thread, in exactly the stream's order.
Program in_order(Stream stream);
/// Each thread takes its own steps as fast as it can.
Program racing(Stream stream);

}  // namespace ko_test
