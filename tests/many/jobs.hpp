// Made-up runs of several ranks, with known times.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "profile/identity.hpp"
#include "tests/cli/support.hpp"

namespace ko_test {

using Json = nlohmann::json;

/// A rank's time is the kernel `flux` in `solve`, the host code of `setup`, and `MPI_Allreduce`.
struct RankTimes {
  double kernel = 0;
  double host_code = 0;
  double mpi = 0;
};

struct Jobs : Workspace {
  using Change = std::function<void(Profile&)>;

  /// Each run starts a day after the last, and the first on 2026-03-01.
  void add(const std::string& name, const std::vector<RankTimes>& ranks, std::uint64_t threads = 1,
           const Change& change = {}) {
    const double start = 1772323200.0 + 86400 * runs_++;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      const auto& [kernel, host_code, mpi] = ranks[rank];
      Profile one =
          whole_profile_of({host_kernel("flux", kernel, 1000, {"solve"})}, rank, ranks.size());
      add_region(one, {"setup"}, host_code);
      add_region(one, {"solve"}, mpi);
      one = balanced(one);
      one.regions[0].mpi_seconds = 0;
      one.mpi_seconds = one.regions[1].mpi_seconds = mpi;
      auto& call = one.mpi.emplace_back();
      call.name = "MPI_Allreduce";
      call.regions = {"solve"};
      call.calls = call.samples = 10;
      call.seconds = mpi;
      one.run_id = one.job_id = std::to_string(runs_);
      one.started = kokkos_overlays::profile::utc_text(start);
      one.written_at = start + one.wall_seconds;
      auto& process = one.process.emplace();
      process.user = "ann";
      process.host_threads = threads;
      process.run_queue_seconds = 0;
      if (change) change(one);
      save(name + "/p." + std::to_string(rank) + ".json", one);
    }
  }

  Json json(const Words& arguments) const {
    return Json::parse(output(arguments + Words{"--format", "json"}));
  }

 private:
  int runs_ = 0;
};

inline double number(const Json& json) { return json.get<double>(); }
inline std::string words(const Json& json) {
  return json.is_null() ? "null" : json.get<std::string>();
}

}  // namespace ko_test
