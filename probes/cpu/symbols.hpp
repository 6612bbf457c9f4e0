// The names of functions, from a module's file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "probes/cpu/modules.hpp"

namespace kokkos_overlays::probes::cpu {

struct Symbol {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::string name;  ///< As the linker has it, without a suffix such as `.cold`.
};

/// The functions that hold any of `offsets`, which rise. Of several names for one function, the
/// plainest comes last. There are none if the file is no longer the one that was loaded.
///
/// It adds to `bytes_read`. A library for ELF would bring a dependency into the program, and would
/// map or read the whole table.
std::vector<Symbol> find_symbols(const Module& module, const std::vector<std::uint64_t>& offsets,
                                 std::uint64_t& bytes_read);

}  // namespace kokkos_overlays::probes::cpu
