#include "sampler/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "kokkos_overlays/messages.hpp"
#include "profile/atomic_file.hpp"
#include "profile/output_path.hpp"
#include "profile/writer.hpp"
#include "support/rank.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {

Output::Output(const Settings& settings)
    : period_(settings.flush->value), next_flush_(std::numeric_limits<double>::infinity()) {
  if (!settings.output.is_set()) return;
  try {
    path_ = profile::expand_output_path(settings.output->text, support::own_rank());
    profile::AtomicFile(path_).write("\n");
  } catch (const std::exception& error) {
    settings.output.refuse(error.what());
  }
  stale_ = access(path_.c_str(), F_OK) == 0;
  if (period_ > 0) next_flush_ = std::min(1.0, period_);
}

bool Output::claim_flush(double now) {
  double due = next_flush_.load(std::memory_order_relaxed);
  return now >= due && next_flush_.compare_exchange_strong(due, now + std::min(now, period_));
}

bool Output::write(const profile::Profile& header, const Snapshot& snapshot) {
  if (path_.empty()) return false;
  try {
    profile::AtomicFile file(path_);
    profile::Writer writer(header, [&](std::string_view text) { file.write(text); });
    profile::Row row;
    for (const Snapshot::Entry& entry : snapshot.entries()) {
      snapshot.describe(entry, row);
      writer.add(row);
    }
    writer.finish();
    file.commit();
    return true;
  } catch (const std::exception& error) {
    if (!std::exchange(warned_, true)) {
      complain("warning: the profile '" + support::shorten(path_, 300) +
               "' was not written: " + error.what() +
               ". The last good one is kept, and later writes are tried in silence.");
    }
    return false;
  }
}

}  // namespace kokkos_overlays::sampler
