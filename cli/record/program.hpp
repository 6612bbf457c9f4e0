// What can be learnt of a program without running it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace kokkos_overlays::cli {

/// The folders that a variable such as PATH lists.
std::vector<std::filesystem::path> folders_in(const char* variable);

/// An executable file of that name in a folder of PATH.
std::optional<std::filesystem::path> find_on_path(const std::string& name);

/// The file that a shell would run for `name`. Throws with the cause if there is none.
std::filesystem::path find_program(const std::string& name);

/// Whether the file starts as a program or a shared library of this platform does.
bool is_elf(const std::filesystem::path& file);

enum class KokkosInside {
  unknown,      ///< A script, a launcher, or a program that gets Kokkos through another library.
  any_version,  ///< It may be older than 3.7.
  since_3_7,
};

KokkosInside kokkos_inside(const std::filesystem::path& program);

}  // namespace kokkos_overlays::cli
