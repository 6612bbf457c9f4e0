// mpi: communication that no imbalance explains, above all many small messages or collectives.
#include "analysis/mpi.hpp"

#include <algorithm>

#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

using profile::MpiCall;
using support::format_duration;
using support::MpiKind;

/// Up to this size, the time of a message on today's networks is mostly latency.
constexpr std::uint64_t largest_small_message = 4096;
/// A small message that takes longer than this is waiting for a rank, and fewer would not help.
constexpr double longest_latency = 200e-6;
constexpr double fewest_for_each_rank = 100;
/// Other communication is named only from this share of the run on. Every program needs some.
constexpr double least_share_of_other = 0.1;

/// One collective in one region, or all messages between pairs of ranks. A message is often sent in
/// one region and waited for in another.
struct Traffic {
  std::vector<const MpiCall*> rows;  ///< The longest come first.
  double seconds = 0;
  double unexplained = 0;
  double messages = 0;
  double small_messages = 0;
  double bytes = 0;

  void add(const MpiCall& row, double explained_share) {
    rows.push_back(&row);
    seconds += row.seconds.value_or(0);
    unexplained += row.seconds.value_or(0) - explained_share * row.waiting_seconds.value_or(0);
    bytes += static_cast<double>(row.bytes.value_or(0));
    const bool is_barrier = support::ends_with(support::lowercase(row.name), "barrier");
    for (const profile::SizeClass& size : row.sizes) {
      if (!size.most_bytes && !row.is(MpiKind::collective)) continue;
      const bool is_small = size.most_bytes ? size.most_bytes <= largest_small_message : is_barrier;
      messages += static_cast<double>(size.calls);
      small_messages += is_small ? static_cast<double>(size.calls) : 0;
    }
  }

  bool is_collective() const { return rows.front()->is(MpiKind::collective); }
  bool is_latency_bound(double ranks) const {
    return messages >= fewest_for_each_rank * ranks && small_messages >= 0.8 * messages &&
           unexplained <= longest_latency * messages;
  }
};

std::vector<Traffic> traffic_of(const Context& context) {
  double waiting = 0;
  for (const MpiCall& row : context.tables.mpi) waiting += row.waiting_seconds.value_or(0);
  const double explained_share = waiting > 0 ? std::min(1.0, context.claimed_mpi / waiting) : 0;
  std::vector<Traffic> all(1);
  for (const MpiCall& row : context.tables.mpi) {
    if (row.is(MpiKind::file) || row.is(MpiKind::setup) || row.is(MpiKind::communicator)) continue;
    (row.is(MpiKind::collective) ? all.emplace_back() : all.front()).add(row, explained_share);
  }
  return all;
}

const char* action_for(const Traffic& traffic, bool is_latency_bound) {
  if (!is_latency_bound) {
    return "Start the communication early, with a non-blocking call, and launch the kernels that "
           "do not need it before you wait. If the data are small, the ranks take turns at being "
           "late: let them meet less often.";
  }
  if (traffic.is_collective()) {
    return "Call it less often: put several values into one call, test for convergence only every "
           "few steps, and remove barriers that only serve a timer. If the count cannot fall, use "
           "fewer ranks with more work each.";
  }
  return "Pack the data for each neighbour into one message, or exchange a wider halo every few "
         "steps. If the count cannot fall, use fewer ranks with more work each.";
}

Advice advice_for(const Traffic& traffic, bool is_latency_bound, const Context& context) {
  Advice advice;
  const MpiCall& longest = *traffic.rows.front();
  advice.regions = longest.regions;
  for (const MpiCall* row : traffic.rows) {
    if (row->seconds < 0.1 * traffic.seconds && row != &longest) continue;
    advice.regions = common_regions(advice.regions, row->regions);
    if (std::count(advice.subjects.begin(), advice.subjects.end(), row->name) == 0)
      advice.subjects.push_back(row->name);
  }
  advice.saving_seconds = traffic.unexplained;
  advice.is_upper_bound = true;
  const std::string count = support::format_fixed(traffic.messages, 0);
  const std::string size =
      traffic.bytes > 0 ? " of " + size_text(traffic.bytes / traffic.messages) + " on average" : "";
  const std::string where = describe_call(longest, context.tables);
  if (traffic.is_collective()) {
    advice.evidence = "The ranks make " + count + " calls" + size + " of " + where +
                      ". These take " + format_duration(traffic.seconds) + ".";
  } else {
    advice.evidence =
        (traffic.messages > 0 ? "The ranks send " + count + " messages" + size + ". " : "") +
        "Sending, receiving and waiting take " + format_duration(traffic.seconds) +
        ", and longest in " + where + ".";
  }
  advice.finding =
      (is_latency_bound
           ? count +
                 (traffic.is_collective() ? " small calls of " + support::shorten(longest.name)
                                          : " small messages") +
                 " take "
           : "Communication, longest in " + support::shorten(longest.name) + ", takes ") +
      support::percent_of(traffic.seconds, context.run.wall_seconds, 0) + " of the run.";
  if (traffic.unexplained < 0.9 * traffic.seconds) {
    advice.evidence += " The imbalance explains about " +
                       format_duration(traffic.seconds - traffic.unexplained) + " of that.";
  }
  advice.action = action_for(traffic, is_latency_bound);
  return advice;
}

}  // namespace

std::vector<Advice> find_costly_mpi(Context& context) {
  std::vector<Advice> found;
  if (!context.tables.mpi_seconds) return found;
  for (const Traffic& traffic : traffic_of(context)) {
    if (traffic.rows.empty()) continue;
    // What is left of a wait that an imbalance mostly explains is the error of that estimate.
    if (traffic.unexplained < 0.25 * traffic.seconds) continue;
    const bool is_latency_bound = traffic.is_latency_bound(static_cast<double>(context.run.ranks));
    if (is_latency_bound || traffic.unexplained >= least_share_of_other * context.run.wall_seconds)
      found.push_back(advice_for(traffic, is_latency_bound, context));
  }
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
