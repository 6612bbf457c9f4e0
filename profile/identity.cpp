#include "profile/identity.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "support/job.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::profile {
namespace {

std::uint64_t count_in(const std::string& id) {
  const std::size_t launch = launch_of(id).size();
  return launch < id.size() ? support::parse_whole(id.substr(launch + 1)).value_or(1) : 1;
}

std::string describe_launch(const support::Rank& rank) {
  if (!rank.has_peers())
    return fmt::format("{} {} {}", support::host_name(), getpid(), unix_time());
  std::string launch = support::launch_id(rank);
  if (launch.empty())
    launch = support::job_id() + " " + launch_of(support::variable(record_id_variable));
  // Open MPI 4 has only 16 bits for an id, but also draws a random key for each launch. Slurm
  // numbers the steps of a requeued job anew.
  if (rank.variable == "OMPI_COMM_WORLD_RANK")
    launch += support::variable("OMPI_MCA_orte_precondition_transports");
  return fmt::format("{} {} {}", launch, support::variable("SLURM_RESTART_COUNT"),
                     rank.count.value_or(0));
}

}  // namespace

std::string new_id(const support::Rank& rank, const std::string& earlier) {
  const std::string id = fmt::format("{:016x}", support::stable_hash(describe_launch(rank)));
  // `record` removes the earlier file, and has counted it in its own id.
  const std::uint64_t count = std::max(launch_of(earlier) == id ? count_in(earlier) + 1 : 1,
                                       count_in(support::variable(record_id_variable)));
  return count == 1 ? id : id + "-" + std::to_string(count);
}

std::string launch_of(const std::string& id) {
  constexpr std::size_t digest_size = 16;
  const bool counted =
      id.find('-') == digest_size && support::parse_whole(id.substr(digest_size + 1));
  return counted ? id.substr(0, digest_size) : id;
}

double unix_time() {
  using namespace std::chrono;
  const auto time = duration_cast<microseconds>(system_clock::now().time_since_epoch());
  return static_cast<double>(time.count()) / 1e6;
}

/// gmtime would load the time zone, and so read a file and take a lock that the program shares.
std::string utc_text(double time) {
  constexpr std::int64_t day = 86400;
  const auto seconds = static_cast<std::int64_t>(std::min(time, 253402300799.0));
  std::int64_t days = seconds / day;
  int year = 1970;
  const auto leap_day = [&] {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 1 : 0;
  };
  for (; days >= 365 + leap_day(); ++year) days -= 365 + leap_day();
  int month = 1;
  for (const int length : {31, 28 + leap_day(), 31, 30, 31, 30, 31, 31, 30, 31, 30}) {
    if (days < length) break;
    days -= length;
    ++month;
  }
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", year, month, days + 1,
                     seconds % day / 3600, seconds % 3600 / 60, seconds % 60);
}

}  // namespace kokkos_overlays::profile
