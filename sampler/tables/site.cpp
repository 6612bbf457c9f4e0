#include "sampler/tables/site.hpp"

#include "kokkos_overlays/experimental/locks.hpp"

namespace kokkos_overlays::sampler {

void PickedKernel::deliver(const Measurement& measurement) {
  const experimental::Lock lock(mutex_);
  recent.add(measurement);
  add_sample(samples_, measurement);
  if (!measurement.seconds) ++unused_samples_;
}

Samples Site::samples() const {
  const double seconds = exact.seconds();
  Samples all = extras ? extras->samples : Samples();
  all.add_alone(exact.count(), seconds, exact.fastest, exact.slowest);
  return all;
}

KernelTimes PickedKernel::times() const {
  const experimental::Lock lock(mutex_);
  return {samples_.steady_mean(), samples_.fastest(), samples_.steady_total()};
}

}  // namespace kokkos_overlays::sampler
