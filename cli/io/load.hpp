// From the names on the command line to a merged run.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "analysis/diff/side.hpp"
#include "analysis/run.hpp"

namespace kokkos_overlays::cli {

/// Whether the name of a file also stands for the later programs of the `record` that wrote it.
enum class Programs : std::uint8_t { first, all };

/// The profiles that a name stands for: a file, those of a folder or an archive, or for a missing
/// `run.json` the `run.0.json`, `run.1.json`... that ranks wrote in its place. `NAME@2` is the
/// second of the runs among those. Throws if there are none.
std::vector<std::string> profile_files(const std::string& name,
                                       Programs programs = Programs::first);
std::vector<std::string> profile_files(const std::vector<std::string>& names,
                                       Programs programs = Programs::first);

/// Says that these files are left out, unless there are none.
void warn_of_left_over(const std::vector<std::string>& files);

/// Reads and merges the files, and finds their source lines. It warns and leaves out what an
/// earlier run has left over, and all but the first of the runs of one recording or job. Throws
/// with the file's name and the cause.
analysis::Run load_run(const std::vector<std::string>& files);

/// Each name is one run, which must be complete. None of their files may be `output`.
analysis::Side load_each(const std::vector<std::string>& names, const std::string& output = {});

/// Gives `begin` the run that `load_run` returns, without source lines, and the number of its
/// files, and then gives `visit` each of those files alone.
void for_each_part(const std::vector<std::string>& files,
                   const std::function<void(const analysis::Run&, std::size_t parts)>& begin,
                   const std::function<void(const analysis::Run&)>& visit);

/// The same as `load_run` for each of those runs. They are numbered from 1 to `count`.
using RunVisitor = std::function<void(const analysis::Run&, std::size_t number, std::size_t count)>;
void for_each_run(const std::vector<std::string>& files, const RunVisitor& visit);

}  // namespace kokkos_overlays::cli
