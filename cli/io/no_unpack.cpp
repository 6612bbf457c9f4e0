// It takes the place of unpack.cpp in a build without libarchive.
#include "cli/io/unpack.hpp"

namespace kokkos_overlays::cli {

void unpack(const profile::ByteSource& /*packed*/, bool /*is_tar*/,
            const std::function<void(const PackedFile&)>& /*visit*/) {
  throw profile::BadProfile(
      "it is packed with gzip or tar, and kokkos-overlay was built without libarchive "
      "(libarchive-dev). Unpack it first");
}

}  // namespace kokkos_overlays::cli
