#include "support/rank.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>

#include "support/job.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::support {
namespace {

struct RankVariables {
  const char* index;
  std::array<const char*, 2> counts;
};

// Slurm is last: an mpirun inside one Slurm task gives all its ranks the same SLURM_PROCID.
constexpr std::array<RankVariables, 9> rank_variables{{
    {"OMPI_COMM_WORLD_RANK", {"OMPI_COMM_WORLD_SIZE"}},
    {"PMI_RANK", {"PMI_SIZE"}},
    {"PMI_ID", {"PMI_SIZE"}},  // Hydra with -pmi-port
    {"MV2_COMM_WORLD_RANK", {"MV2_COMM_WORLD_SIZE"}},
    {"PALS_RANKID", {"PMI_SIZE"}},
    {"FLUX_TASK_RANK", {"FLUX_JOB_SIZE"}},
    {"JSM_NAMESPACE_RANK", {"JSM_NAMESPACE_SIZE"}},
    {"PMIX_RANK", {"SLURM_STEP_NUM_TASKS"}},
    {"SLURM_PROCID", {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}},
}};

std::optional<std::uint64_t> number_in(const char* variable) {
  const char* value = variable != nullptr ? std::getenv(variable) : nullptr;
  return value != nullptr ? parse_whole(value) : std::nullopt;
}

/// A batch script is told SLURM_PROCID=0 and the whole job's size, but is a single process.
bool in_slurm_batch_script() {
  return number_in("SLURM_PROCID") == std::uint64_t{0} && number_in("SLURM_JOB_ID") &&
         !number_in("SLURM_STEP_ID") && !number_in("SLURM_STEP_NUM_TASKS");
}

/// In a program that no launcher started, Open MPI's MPI_Init sets PMIX_RANK=0 and no size.
bool is_mpi_singleton() {
  return variable("OMPI_MCA_ess") == "singleton" ||
         starts_with(variable("PMIX_NAMESPACE"), "singleton.");
}

}  // namespace

Rank find_rank() {
  for (const RankVariables& launcher : rank_variables) {
    const std::optional<std::uint64_t> index = number_in(launcher.index);
    if (!index || (&launcher == &rank_variables.back() && in_slurm_batch_script())) continue;
    if (std::string_view(launcher.index) == "PMIX_RANK" && is_mpi_singleton()) continue;
    Rank rank{*index, std::nullopt, launcher.index};
    for (const char* variable : launcher.counts) {
      const std::optional<std::uint64_t> count = number_in(variable);
      if (!rank.count && count > index) rank.count = count;
    }
    return rank;
  }
  return {};
}

const Rank& own_rank() {
  static const auto* rank = new Rank(find_rank());
  return *rank;
}

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

}  // namespace kokkos_overlays::support
