// A PCRE2 pattern that cannot stall the program.
#pragma once

#include <pcre2.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace kokkos_overlays::pattern {

class Pattern {
 public:
  enum class Extent : std::uint8_t { anywhere, whole_name };
  enum class Match : std::uint8_t { no, yes, cut_off };

  /// Throws std::invalid_argument with the cause and its position.
  Pattern(std::string_view text, Extent extent);

  /// One call at a time.
  Match match(std::string_view name);
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> code_;
  bool was_cut_off_ = false;
};

}  // namespace kokkos_overlays::pattern
