// What Kokkos and the program declare about the run.
#pragma once

#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/messages.hpp"

namespace kokkos_overlays::sampler {

/// All threads share it. A key that is declared again keeps its last value.
class MetadataTable {
 public:
  static constexpr std::size_t most_keys = 1024;
  static constexpr std::size_t longest_text = 4096;

  void declare(const char* key, const char* value) {
    const experimental::Lock lock(mutex_);
    std::string name = cut(key);
    if (values_.size() < most_keys || values_.count(name) > 0) {
      values_[std::move(name)] = cut(value);
    } else if (full_warning_.first()) {
      warn("the profile keeps only the first " + std::to_string(most_keys) + " keys of metadata.");
    }
  }

  std::map<std::string, std::string> values() const {
    const experimental::Lock lock(mutex_);
    return values_;
  }

 private:
  static std::string cut(const char* text) {
    const std::size_t length = strnlen(text, longest_text + 1);
    return length <= longest_text ? text : std::string(text, longest_text) + "...";
  }

  mutable std::mutex mutex_;
  std::map<std::string, std::string> values_;
  Once full_warning_;
};

}  // namespace kokkos_overlays::sampler
