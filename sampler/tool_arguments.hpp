// Kokkos 3.4 does not read KOKKOS_TOOLS_ARGS, which is how a user lowers the threshold that would
// hide every sampled kernel from space-time-stack's report. So there the sampler reads it.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "kokkos_overlays/events.hpp"

namespace kokkos_overlays::sampler {

class ToolArguments {
 public:
  void note_version(std::uint64_t interface_version) {
    constexpr std::uint64_t kokkos_3_4 = 20210225;
    const char* text = std::getenv("KOKKOS_TOOLS_ARGS");
    if (interface_version > kokkos_3_4 || text == nullptr) return;
    std::istringstream stream(text);
    for (std::string word; stream >> word;) words_.push_back(word);
  }

  /// The variable's words, unless the command line has given some. As from a later Kokkos, the
  /// first word stands where the program's name would.
  ParseArgs complete(const ParseArgs& event) {
    if (event.argc > 1) words_.clear();
    has_any_ = event.argc > 1 || words_.size() > 1;
    if (words_.empty()) return event;
    pointers_.clear();
    for (std::string& word : words_) pointers_.push_back(word.data());
    pointers_.push_back(nullptr);
    return {static_cast<int>(words_.size()), pointers_.data()};
  }

  bool has_any() const { return has_any_; }

 private:
  bool has_any_ = false;
  std::vector<std::string> words_;
  std::vector<char*> pointers_;
};

}  // namespace kokkos_overlays::sampler
