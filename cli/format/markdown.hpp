// Markdown for a comment on a pull request. The user's text stands only in code, where no markup,
// link or mention takes effect.
#pragma once

#include <string>

#include "cli/format/listing.hpp"

namespace kokkos_overlays::cli::markdown {

/// The cells are taken to be figures and words of ours.
std::string table(const Listing& listing);
/// `lines` is printable, and ends with a line end.
std::string block(const std::string& lines);

}  // namespace kokkos_overlays::cli::markdown
