// The tables of a report.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/format/listing.hpp"
#include "cli/report/figures.hpp"

namespace kokkos_overlays::cli {

/// The host's timeline, and the device's beside it.
Listing breakdown_listing(const Run& run);
/// The regions with the most time outside their child regions, under the regions around them.
Listing region_listing(const Run& run, const RowLimit& limit);
/// One listing, or one for the device and one for the host.
std::vector<Listing> kernel_listings(const Run& run, const RowLimit& limit);
/// The whole tree. The limit counts its leaves.
Listing tree_listing(const Run& run, const RowLimit& limit);
Listing fence_listing(const Run& run, const RowLimit& limit);
Listing copy_listing(const Run& run, const RowLimit& limit);
Listing mpi_listing(const Run& run, const RowLimit& limit);
/// Between which kernels the MPI calls outside regions spend their time.
Listing mpi_place_listing(const Run& run, const RowLimit& limit);
/// The run, and the regions that lose most.
Listing efficiency_listing(const Run& run, const RowLimit& limit);
/// The functions of each region's host code.
Listing function_listing(const Run& run, const RowLimit& limit);
/// Where the longest kernels on the host spend their time. A limit of 0 lines shows all.
Listing hot_line_listing(const Run& run, const RowLimit& kernels, std::size_t most_lines);
Listing section_listing(const Run& run, const RowLimit& limit);
/// The limit counts the labels of each memory space.
Listing memory_listing(const Run& run, const RowLimit& limit);

}  // namespace kokkos_overlays::cli
