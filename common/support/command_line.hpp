#pragma once

#include <fstream>
#include <string>
#include <vector>

namespace kokkos_overlays::support {

/// This process's arguments as it was started; empty without /proc.
inline std::vector<std::string> command_line() {
  std::vector<std::string> words;
  std::ifstream file("/proc/self/cmdline", std::ios::binary);
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace kokkos_overlays::support
