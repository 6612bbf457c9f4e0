// The executable and the shared libraries, and which of them an address lies in.
#pragma once

#include <cstdint>
#include <ctime>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace kokkos_overlays::probes::cpu {

/// It never changes, and outlasts the unloading of its library.
struct Module {
  std::string path;
  std::string build_id;              ///< Its bytes. It is empty if the linker made none.
  std::uint64_t build_id_place = 0;  ///< Their offset in the file.
  std::time_t first_seen = 0;
  bool is_executable = false;
  bool is_from_start = false;
};

struct Address {
  const Module* module = nullptr;  ///< It is null for code that is in none.
  std::uint64_t offset = 0;        ///< The address as the module's own tables give it.

  bool operator<(const Address& other) const {
    return std::tie(module, offset) < std::tie(other.module, other.offset);
  }
};

class ModuleMap {
 public:
  /// Reads the loader's list, if that has changed.
  void update();
  /// For an address at which code is loaded now.
  Address locate(std::uintptr_t address) const { return locate(address, false); }
  /// For one that was sampled between the last two updates. If a library was unloaded in that time,
  /// another may have been in its place, so only those of the first update get samples.
  Address locate_sample(std::uintptr_t address) const { return locate(address, has_unloaded_); }

 private:
  struct Mapping {
    std::uintptr_t begin;
    std::uintptr_t base;
    const Module* module;
  };

  Address locate(std::uintptr_t address, bool only_from_start) const;
  const Module* remember(Module module);

  std::map<std::pair<std::string, std::string>, Module> modules_;
  std::map<std::uintptr_t, Mapping> mappings_;  ///< Executable segments, by their ends.
  std::uint64_t loads_ = 0;
  std::uint64_t unloads_ = 0;
  bool has_unloaded_ = false;
};

}  // namespace kokkos_overlays::probes::cpu
