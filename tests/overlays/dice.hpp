#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace ko_test {

/// The same throws everywhere: the standard fixes the engine's numbers, but not a distribution's.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(engine_() % bound); }
  std::string among(const std::vector<std::string>& texts) { return texts[below(texts.size())]; }

 private:
  std::mt19937 engine_;
};

}  // namespace ko_test
