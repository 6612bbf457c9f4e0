// Reads profiles wherever they are: in a file, a gzip file or a tar archive.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "profile/reader.hpp"

namespace kokkos_overlays::cli {

bool has_archive_name(const std::filesystem::path& name);

/// The profiles in an archive, under names such as `job.tar.gz/job/p.0.json`. They can be read
/// until `close_archives`. Throws, with the archive's name and the cause.
std::vector<std::string> open_archive(const std::string& path);
void close_archives();

/// Throws profile::BadProfile. Several threads may call it, while no archive is opened or closed.
profile::Profile read_profile(const std::string& name, profile::Extent extent);
/// The archive that the profile is in, or else the name itself.
std::string file_that_holds(const std::string& name);
/// It is false for a pipe.
bool can_be_read_again(const std::string& name);

}  // namespace kokkos_overlays::cli
