// Made-up profiles, and the built command to give them to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/process.hpp"

namespace ko_test {

namespace text = kokkos_overlays::support;
using kokkos_overlays::profile::Profile;
using kokkos_overlays::profile::Row;
using Words = std::vector<std::string>;

/// With bounds of 1% either way.
Row row(const std::string& name, std::optional<double> seconds, std::uint64_t launches = 1000,
        const Words& regions = {});
Row without_bounds(Row row);
Profile profile_of(const std::vector<Row>& rows, std::uint64_t rank = 0, std::uint64_t ranks = 1);
std::string json_of(const Profile& profile);
const Row& row_named(const Profile& profile, const std::string& name);

/// A profile of the whole run with these rows, to which a test adds others before `balanced`.
Profile whole_profile_of(const std::vector<Row>& rows, std::uint64_t rank = 0,
                         std::uint64_t ranks = 1);
/// A kernel on the host, of which every launch was timed.
Row host_kernel(const std::string& name, double seconds, std::uint64_t launches = 1000,
                const Words& regions = {});
/// A kernel on a device, whose launch calls took `launch_seconds`.
Row device_kernel(const std::string& name, std::optional<double> seconds, double launch_seconds,
                  const Words& regions = {});
void add_region(Profile& profile, const Words& path, double host_seconds, std::uint64_t calls = 1);
void add_fence(Profile& profile, const std::string& name, double seconds, const Words& regions = {},
               std::uint64_t calls = 20);
void add_copy(Profile& profile, const std::string& label, double seconds, std::uint64_t bytes,
              const Words& regions = {});
void add_section(Profile& profile, const std::string& name, double seconds, std::uint64_t calls);
/// Sets the times of the regions, the breakdown and the wall time to the sums of their parts.
Profile balanced(Profile profile, double host_seconds = 0);
/// A run of 10 s with a row in every table, and 6 s of work on a device.
Profile device_solver();

Words operator+(Words first, const Words& second);
Words lines_of(const std::string& text);
/// The first line that starts with these words, with one space between its words.
std::string line_starting(const std::string& text, const std::string& start);
/// With one space for every run of spaces and line ends, which undoes a table's wrapping.
std::string squeezed(const std::string& text);

/// A scratch folder in which the command runs.
class Workspace : public Scratch {
 public:
  void save(const std::string& name, const std::string& content) const;
  void save(const std::string& name, const Profile& profile) const;
  void save_script(const std::string& name, const std::string& shell_code) const;
  Profile load(const std::string& name) const;

  Outcome run(const Words& command, const Environment& environment = {}) const;
  Outcome overlay(const Words& arguments, const Environment& environment = {}) const;
  /// The stdout of a call that must succeed.
  std::string output(const Words& arguments, const Environment& environment = {}) const;
  /// The stderr of a call that must end with status 2 and no result.
  std::string refusal(const Words& arguments, const Environment& environment = {}) const;
};

std::string overlay_command();
bool is_installed(const std::string& program);

inline bool has_open_mpi() {
  return text::contains(run_program({"mpirun", "--version"}).out, "Open MPI");
}
inline Words mpirun(int ranks) {
  return {"mpirun", "--allow-run-as-root", "--oversubscribe", "-n", std::to_string(ranks)};
}

}  // namespace ko_test
