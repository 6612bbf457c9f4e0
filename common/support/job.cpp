#include "support/job.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "support/launchers.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::support {

std::string variable(const char* name) { return or_empty(std::getenv(name)); }

std::string first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = variable(name); !value.empty()) return value;
  }
  return {};
}

std::string job_id() {
  return first_variable({"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "COBALT_JOBID", "FLUX_JOB_ID"});
}

std::string launch_id(const Rank& rank) {
  // An mpirun within a Slurm job leaves a step's variables on some of its nodes only.
  if (rank.variable == "SLURM_PROCID") {
    return variable("SLURM_JOB_ID") + "-" + variable("SLURM_STEP_ID");
  }
  return first_variable({"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PALS_APID", "FLUX_JOB_ID",
                         "PMI_JOBID", "I_MPI_HYDRA_UUID"});
}

std::string launcher_name() {
  for (const Launcher& launcher : launchers) {
    if (!variable(launcher.variable).empty()) return std::string(launcher.name);
  }
  return {};
}

/// The password database may be on a server, which ten thousand ranks must not ask at once.
std::string user_name() {
  const std::string name = first_variable({"USER", "LOGNAME"});
  return name.empty() ? std::to_string(getuid()) : name;
}

bool says_warn(std::string_view text) {
  std::string value = lowercase(text);
  std::replace_if(
      value.begin(), value.end(), [](char c) { return c == '"' || c == '\''; }, ' ');
  return trim(value) == "warn";
}

}  // namespace kokkos_overlays::support
