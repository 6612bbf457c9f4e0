// The programs that start ranks: how a rank recognizes each, and its options for placement.
#pragma once

#include <array>
#include <string_view>

namespace kokkos_overlays::support {

struct Launcher {
  std::string_view name;  ///< As a profile has it.
  const char* variable;   ///< The launcher sets it for its ranks.
  /// How to give each rank # cores of its own, and one GPU. Some have no option for GPUs.
  std::string_view for_cores;
  std::string_view for_gpu;
};

/// Slurm is last, because the others run within its jobs. Intel MPI's launcher is a Hydra.
inline constexpr std::array<Launcher, 7> launchers{{
    {"open-mpi", "OMPI_COMM_WORLD_RANK", "mpirun --map-by slot:PE=# --bind-to core", ""},
    {"pals", "PALS_RANKID", "mpiexec --depth=# --cpu-bind depth", ""},
    {"flux", "FLUX_TASK_RANK", "flux run --cores-per-task=# -o cpu-affinity=per-task",
     "flux run --gpus-per-task=1 -o gpu-affinity=per-task"},
    {"jsrun", "JSM_NAMESPACE_RANK", "jsrun --tasks_per_rs 1 --cpu_per_rs # --bind packed:#",
     "jsrun --tasks_per_rs 1 --gpu_per_rs 1"},
    {"intel-mpi", "I_MPI_HYDRA_UUID", "mpirun -genv I_MPI_PIN_DOMAIN=#", ""},
    {"hydra", "MPI_LOCALRANKID", "mpiexec -bind-to core:#", ""},
    {"slurm", "SLURM_STEP_NUM_TASKS", "srun --cpus-per-task=# --cpu-bind=cores",
     "srun --gpus-per-task=1"},
}};

}  // namespace kokkos_overlays::support
