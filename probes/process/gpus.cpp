#include "probes/process/gpus.hpp"

#include <utility>

#include "support/job.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::probes {
namespace {

using Names = std::vector<std::string>;

/// Applies a list whose numbers choose among `visible`. It may also hold UUIDs.
void narrow(Names& visible, const std::string& list) {
  if (list.empty()) return;
  Names chosen;
  for (const std::string_view entry : support::split(list, ',')) {
    const std::optional<std::uint64_t> number = support::parse_whole(entry);
    // The driver ignores the list from a number that no GPU has.
    if (!visible.empty() && number >= visible.size()) break;
    if (number && !visible.empty()) {
      chosen.push_back(visible[*number]);
    } else if (!support::trim(entry).empty()) {
      chosen.emplace_back(support::trim(entry));
    }
  }
  visible = std::move(chosen);
}

}  // namespace

Names visible_gpus(std::string_view backend, const SystemFiles& files) {
  Names visible;
  if (backend == "Cuda") {
    for (const std::size_t count = files.numbered("/dev", "nvidia").size(); visible.size() < count;)
      visible.push_back(std::to_string(visible.size()));
    narrow(visible, support::variable("CUDA_VISIBLE_DEVICES"));
  } else if (backend == "HIP") {
    narrow(visible, support::variable("ROCR_VISIBLE_DEVICES"));
    narrow(visible, support::first_variable({"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}));
  } else if (backend == "SYCL") {
    narrow(visible, support::variable("ZE_AFFINITY_MASK"));
  }
  return visible;
}

bool gpus_are_renumbered() {
  const std::string binding = support::first_variable(
      {"SLURM_GPUS_PER_TASK", "SLURM_GPU_BIND", "SLURM_TRES_BIND", "JSM_NAMESPACE_RANK"});
  return !binding.empty() || support::contains(support::variable("SLURM_TRES_PER_TASK"), "gpu");
}

}  // namespace kokkos_overlays::probes
