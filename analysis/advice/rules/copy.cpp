// copy: many small deep copies, or a large one that is repeated.
#include <algorithm>

#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

using support::format_duration;

/// Up to this size, a copy's time is mostly its fixed cost.
constexpr std::uint64_t largest_small_copy = 16'384;
/// In bytes a second. A copy that is slower than this has spent time waiting for kernels.
constexpr double least_bandwidth = 2e9;
/// What a copy takes outside the span that Kokkos reports. A profile shows several times as much,
/// but the rest is spent only while a tool is loaded.
constexpr double unseen_seconds = 0.05e-6;

/// A blocking copy first waits for the device's kernels, and that wait would only move elsewhere.
double own_seconds(const profile::Copy& row, const Context& context) {
  const double seconds = row.seconds.value_or(0);
  if (context.run.device.empty()) return seconds;
  double waited = 0;
  for (const profile::Successor* pair : context.pairs_around(row)) {
    if (!is_internal(pair->name)) waited += context.wait_for_first(*pair).in_program;
  }
  const double round_trips = static_cast<double>(row.calls) * context.round_trip();
  const double most = 2 * round_trips + static_cast<double>(row.bytes) / least_bandwidth;
  return std::min({seconds, most, std::max(seconds - waited, round_trips)});
}

/// How many of the copies were the first after a kernel.
double calls_after_kernels(const profile::Copy& row, const Context& context) {
  double calls = 0;
  for (const profile::Successor* pair : context.pairs_around(row)) {
    // A copy that runs as a kernel is no step of the program.
    if (!is_internal(pair->name)) calls += static_cast<double>(pair->count);
  }
  return calls;
}

/// In how many runs of consecutive copies a row's calls come. A pair of kernels names only the
/// first copy between them, so a copy that is never the first may be in every run of another.
class Batches {
 public:
  explicit Batches(const Context& context) : context_(context) {
    for (const profile::Copy& row : context.tables.copies)
      most_ = std::max(most_, calls_after_kernels(row, context));
  }

  double of(const profile::Copy& row) const {
    const double own = calls_after_kernels(row, context_);
    return std::max(own > 0 ? own : most_, static_cast<double>(context_.run.ranks));
  }

 private:
  const Context& context_;
  double most_ = 0;
};

/// Kokkos copies with this kernel if the Views differ in layout or type, or are not contiguous.
bool rearranges(const profile::Copy& row, const Context& context) {
  const double in_kernels = row.seconds.value_or(0) - profile::self_seconds_of(row);
  double most = 0;
  for (const profile::Row& kernel : context.tables.kernels) {
    if (support::starts_with(kernel.name, "Kokkos::ViewCopy") && kernel.regions == row.regions &&
        kernel.launches >= row.calls)
      most = std::max(most, kernel.seconds.value_or(0));
  }
  return in_kernels > 0 && most > in_kernels / 2;
}

/// It is null for a copy of data as they are.
const char* action_for_other_work(const profile::Copy& row, const Context& context) {
  if (row.label.empty())
    return "All Views without a label share this row. Give them labels, and record the run again.";
  if (row.fills == true) {
    return "These calls only fill the View with one value. Set that value in the next kernel that "
           "uses the View, or leave the call out if that kernel writes every element.";
  }
  if (!rearranges(row, context)) return nullptr;
  return "The copy runs as a kernel, because the Views differ in layout or type, or one has gaps. "
         "Let the kernel that produces the data write to the destination, or let the next one read "
         "the source.";
}

const char* action_for(const profile::Copy& row, bool is_small, bool in_batches) {
  if (is_small && in_batches) {
    return "Gather the values in one View, and move them with a single Kokkos::deep_copy.";
  }
  if (is_small) {
    return "Copy less often: leave the values in a View that the kernels read and write, and copy "
           "it every few steps. Where the host need not wait for the copy, pass an execution "
           "space, as in Kokkos::deep_copy(space, to, from).";
  }
  if (row.from == row.to) {
    return "Avoid the copy: swap the two Views with std::swap, or let the kernel that produces the "
           "data write to the destination.";
  }
  return "Copy only when the data has changed and the other side needs it, and otherwise move the "
         "Kokkos::deep_copy out of the loop.";
}

}  // namespace

std::vector<Advice> find_copies(Context& context) {
  std::vector<Advice> found;
  const Batches all_batches(context);
  for (const profile::Copy& row : context.tables.copies) {
    if (!context.is_repeated(row.calls) || !row.seconds || row.label == profile::other_name)
      continue;
    const auto calls = static_cast<double>(row.calls);
    const double batches = all_batches.of(row);
    const bool is_small = row.bytes / row.calls <= largest_small_copy;
    const bool in_batches = calls >= 2 * batches;
    const double own = own_seconds(row, context);

    Advice& advice = found.emplace_back();
    advice.subjects = {row.label};
    if (row.label.empty()) advice.title = "Views without a label";
    advice.regions = row.regions;
    const char* other_action = action_for_other_work(row, context);
    advice.is_upper_bound = other_action != nullptr || !(is_small && in_batches);
    const double kept = advice.is_upper_bound ? static_cast<double>(context.run.ranks) : batches;
    const double unseen = context.claim_host_code(row.regions, calls * unseen_seconds);
    advice.saving_seconds = (own + unseen) * (1 - kept / calls);
    advice.evidence = std::to_string(row.calls) + " copies to " +
                      (row.label.empty() ? advice.title : support::quote_name(row.label)) +
                      ", from " + support::shorten(row.from) + " to " + support::shorten(row.to) +
                      ", move " + support::format_bytes(row.bytes / row.calls) + " each and take " +
                      format_duration(*row.seconds) + ".";
    if (unseen > 0.05 * own) {
      advice.evidence += " Kokkos spends about " + format_duration(unseen) + " more around them.";
    }
    if (own < 0.9 * *row.seconds) {
      advice.evidence += " About " + format_duration(*row.seconds - own) +
                         " of that is waiting for kernels, which would remain.";
    }
    advice.action = other_action != nullptr ? other_action : action_for(row, is_small, in_batches);
  }
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
