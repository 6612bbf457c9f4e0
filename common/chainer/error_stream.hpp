// The place that messages go to.
#pragma once

#include <string_view>

namespace kokkos_overlays::detail {

/// Remembers which file stderr is. Call it at start-up.
void remember_error_stream();

/// From now on, writes even to a stderr that may be a data file, because ending the run without a
/// word would be worse.
void trust_error_stream();

/// Writes to the file that was stderr at start-up. A program may close descriptor 2, and the next
/// file that it opens then gets that number. Our text must never land in such a file.
void write_to_error_stream(std::string_view text);

}  // namespace kokkos_overlays::detail
