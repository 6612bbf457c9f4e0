// Reads a profile, and refuses whatever it cannot read rightly.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace kokkos_overlays::profile {

inline constexpr std::size_t most_bytes = std::size_t{1} << 30U;
inline constexpr std::size_t most_nesting = 32;
/// Well above the depth at which the sampler cuts a path, and safe to recurse over.
inline constexpr std::size_t most_regions = 256;

/// Its text is the cause, such as "it is empty", and is safe for a terminal.
struct BadProfile : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Only the command can unpack such a file.
struct GzipFile : BadProfile {
  using BadProfile::BadProfile;
};

/// How much of a profile is wanted. The parse stops there, and so finds no fault in the rest.
enum class Extent : std::uint8_t {
  header,
  outline,  ///< The header, and the open spans of an incomplete run.
  whole,
};

/// Unknown keys are skipped. Throws BadProfile, and nothing else, for any other text.
Profile parse(std::string_view text, Extent extent = Extent::whole);

/// Fills the buffer as far as it can, and returns the number of bytes. That is 0 at the end.
using ByteSource = std::function<std::size_t(char* buffer, std::size_t size)>;
/// Parses all that the source gives. Throws BadProfile, as soon as its start or its size rules it
/// out.
Profile read(const ByteSource& source, Extent extent);

/// Parses a file or a pipe. Throws BadProfile, also when it cannot be read.
Profile read(const std::string& path, Extent extent = Extent::whole);

/// The header of one rank's profile. It is empty for a merged profile, and for any other file.
std::optional<Header> header_of_rank(const std::string& path);

}  // namespace kokkos_overlays::profile
