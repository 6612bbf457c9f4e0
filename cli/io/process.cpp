#include "cli/io/process.hpp"

#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cmath>
#include <ctime>
#include <fstream>
#include <string>

#include "profile/identity.hpp"
#include "support/rank.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using analysis::Process;

/// `ticks` count from the machine's start.
double unix_time_at(double ticks) {
  timespec since_boot{};
  clock_gettime(CLOCK_BOOTTIME, &since_boot);
  return profile::unix_time() - static_cast<double>(since_boot.tv_sec) +
         ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace

Process find_process(profile::Header& rank) {
  static const std::string host = support::host_name();
  if (!rank.pid || *rank.pid == 0 || *rank.pid > INT_MAX || !rank.written_at || rank.host != host) {
    return Process::elsewhere;
  }
  // Unlike /proc, this cannot hide the processes of other users.
  if (getpgid(static_cast<pid_t>(*rank.pid)) < 0 && errno == ESRCH) return Process::gone;

  std::ifstream file("/proc/" + std::to_string(*rank.pid) + "/stat");
  std::string line;
  std::getline(file, line, '\0');
  // The fields of proc(5) from the third on follow the program's name, which may hold anything.
  const std::size_t name_end = line.rfind(") ");
  if (name_end == std::string::npos) return Process::elsewhere;
  const auto fields = support::split(std::string_view(line).substr(name_end + 2), ' ');
  constexpr std::size_t state = 0;
  constexpr std::size_t threads = 17;
  constexpr std::size_t start = 19;
  if (fields.size() <= start) return Process::elsewhere;

  // A process that began at another time has only been given the same number.
  constexpr double rounding = 3;
  const double began = unix_time_at(support::parse_number(fields[start]).value_or(0));
  if (rank.start_ticks ? rank.start_ticks != support::parse_whole(fields[start])
                       : began > *rank.written_at + rounding) {
    return Process::gone;
  }
  if (rank.start_ticks && rank.process && rank.process->startup_seconds) {
    const double written_at = began + *rank.process->startup_seconds + rank.wall_seconds;
    if (std::abs(written_at - *rank.written_at) > rounding) rank.written_at = written_at;
  }
  if (fields[state] == "Z" && fields[threads] == "1") return Process::gone;
  return fields[state] == "T" || fields[state] == "t" ? Process::suspended : Process::alive;
}

}  // namespace kokkos_overlays::cli
