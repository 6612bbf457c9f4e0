// Unpacks gzip files and tar archives.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "profile/reader.hpp"

namespace kokkos_overlays::cli {

struct PackedFile {
  std::string name;
  std::uint64_t size = 0;  ///< It is 0 for the content of a gzip file, which does not tell.
  profile::ByteSource content;
};

/// Visits each regular file of a tar archive, which may be compressed with gzip, or else the one
/// content of a gzip file. It writes nothing. Throws profile::BadProfile if the data are damaged.
void unpack(const profile::ByteSource& packed, bool is_tar,
            const std::function<void(const PackedFile&)>& visit);

}  // namespace kokkos_overlays::cli
