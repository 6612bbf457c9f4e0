#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

/// Each target defines this, and calls `require` on what must hold for any input.
void fuzz(std::string_view input);

inline void require(bool property) {
  if (!property) std::abort();
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one file
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
