// The snapshot's table of kernels, whose times come from picks on a device, and otherwise from the
// host's timeline.
#include <algorithm>

#include "kokkos_overlays/experimental/callbacks.hpp"
#include "kokkos_overlays/experimental/locks.hpp"
#include "profile/tally.hpp"
#include "sampler/tables/snapshot.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// Below this, a launch and a fence (6 to 13 us on today's machines) are much of a sample.
constexpr double latency_bound_seconds = 20e-6;

profile::Tally sum_on_host(const Shares& shares) {
  profile::Tally tally;
  for (const Share& share : shares) {
    profile::Row part;
    part.launches = share.time->calls;
    part.partial = share.time->partial;
    share.time->store(part);
    tally += profile::Tally(part);
  }
  return tally;
}

}  // namespace

Snapshot::KernelSamples Snapshot::samples_of(const Shares& shares) const {
  KernelSamples sum;
  for (const Share& share : shares) {
    sum.launches += share.time->calls;
    const experimental::Lock lock(tables_[share.thread]->tree.mutex());
    if (!share.site().on_device) sum.samples.merge(share.site().samples());
    const PickedKernel* kernel = share.site().picked();
    if (kernel == nullptr) continue;
    sum.picks += kernel->samples().count() + kernel->unused_samples();
    if (!share.site().on_device) continue;
    sum.samples.merge(kernel->samples());
    sum.unused_samples += kernel->unused_samples();
  }
  return sum;
}

void Snapshot::describe_picks(const KernelSamples& sum, profile::Row& row) const {
  const Samples& samples = sum.samples;
  const Estimate estimate = samples.estimate_from_picks(sum.launches);
  row.launches = sum.launches;
  row.samples = sum.count();
  row.unused_samples = sum.unused_samples;
  row.partial = estimate.partial;
  row.seconds = estimate.seconds;
  if (!row.seconds) return;
  if (!lost_many_samples(row)) {
    row.seconds_low = estimate.low;
    row.seconds_high = estimate.high;
  }
  const double typical = samples.steady_count() > 0 ? samples.steady_mean() : samples.fastest();
  row.latency_bound = options_.fenced && typical < latency_bound_seconds;
}

void Snapshot::visit(const Visitor<profile::Row>& visitor) const {
  index_.for_each_row(SpanKind::kernel, [&](const Shares& shares) {
    const Site& site = shares.first->site();
    profile::Row row;
    const KernelSamples sum = samples_of(shares);
    site.on_device ? describe_picks(sum, row) : sum_on_host(shares).store(row);
    row.picks = std::min(sum.picks, sum.launches);
    if (row.samples > 0) {
      row.fastest_seconds = sum.samples.fastest();
      row.slowest_seconds = sum.samples.slowest();
    }
    row.name = shares.first->name->readable;
    row.kind = experimental::kind_info(site.tag().kernel_kind()).name;
    row.backend = experimental::backend_name(site.tag().backend());
    row.regions = index_.names_of(shares.first->path);
    row.folded = shares.first->name->is_pattern;
    locate(row, shares);
    row.self_seconds = 0;
    for (const Share& share : shares) {
      *row.self_seconds += share.time->self;
      row.holds_kernels = row.holds_kernels || share.time->holds_kernels;
      if (!site.on_device) row.nested_seconds += share.time->nested_kernels;
    }
    row.nested_seconds = std::min(row.nested_seconds, row.seconds.value_or(0));
    visitor(row);
  });
}

}  // namespace kokkos_overlays::sampler
