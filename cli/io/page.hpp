// Pages that need no network: one file with the style, the scripts and the data.
#pragma once

#include <string>
#include <string_view>

#include "cli/io/json.hpp"
#include "cli/io/listing.hpp"

namespace kokkos_overlays::cli {

Json listing_data(const Listing& listing);

/// Puts the shared style and script, the page's own script and its data into its markup.
std::string make_page(std::string_view html, std::string_view script, const Json& data);

}  // namespace kokkos_overlays::cli
