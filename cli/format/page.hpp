// Pages that need no network: one file with the style, the scripts and the data.
#pragma once

#include <string>
#include <string_view>

#include "cli/format/json.hpp"
#include "cli/format/listing.hpp"

namespace kokkos_overlays::cli {

Json listing_data(const Listing& listing);
/// Pairs of each long name under these keys of `data`, and the short form in which the page shows
/// it.
Json short_names_data(const Json& data, std::initializer_list<const char*> keys);

/// Puts the shared style and script, the page's own script and its data into its markup.
std::string make_page(std::string_view title, std::string_view body, std::string_view script,
                      const Json& data);

}  // namespace kokkos_overlays::cli
