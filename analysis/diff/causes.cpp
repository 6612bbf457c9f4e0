#include "analysis/diff/causes.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

constexpr std::size_t most_causes = 3;
/// A row is named if it explains this share of the wall time's growth.
constexpr double named_share = 0.1;

struct Candidate {
  Cause cause;
  double weight = 0;  ///< About how much it added to the rank on which it grew most.
};

Candidate candidate_of(SpanKind kind, const Change& row, double growth, std::size_t ranks) {
  Candidate candidate{{kind, row.key, growth, row.after.slowest_rank},
                      growth / static_cast<double>(ranks)};
  // A call grows most on the ranks that wait, so it must not come before the work that they wait
  // for.
  if (growth <= 0 || !row.after.rank_max_seconds || kind == SpanKind::mpi) return candidate;
  const double before = row.before.rank_max_seconds.value_or(row.before.timed_seconds);
  candidate.weight = std::clamp(*row.after.rank_max_seconds - before, candidate.weight, growth);
  // While one rank stalls, the others wait just as long elsewhere. The stall should come first.
  if (growth < 1.5 * candidate.weight) candidate.weight *= 1.25;
  return candidate;
}

double growth_of_own_code(const Change& region) {
  return (region.after.host_seconds - region.after.mpi_seconds) -
         (region.before.host_seconds - region.before.mpi_seconds);
}

/// Host code that has only moved into a new region, from the region around it or from a region of
/// the same name elsewhere, has not grown.
void add_host_code(const WholeRunChanges& whole, std::size_t ranks,
                   std::vector<Candidate>& candidates) {
  std::vector<const Change*> regions{&whole.outside_regions};
  for (const Change& region : whole.regions) regions.push_back(&region);
  std::map<std::string, double> lost;
  for (const Change* region : regions) {
    lost[region->name] += std::max(0.0, -growth_of_own_code(*region));
  }
  for (const Change* region : regions) {
    double growth = growth_of_own_code(*region);
    if (region->verdict == Verdict::is_new) {
      const std::size_t depth = region->key.size();
      for (const std::string& name : {region->name, depth > 1 ? region->key[depth - 2] : ""}) {
        const double moved = std::min(growth, lost[name]);
        lost[name] -= moved;
        growth -= moved;
      }
    }
    candidates.push_back(candidate_of(SpanKind::host_code, *region, growth, ranks));
  }
}

/// On a machine that is as busy as before, more work also waits longer. That part is left out.
double added_wait_for_core(const Comparison& comparison) {
  const double before = comparison.conditions.lost_before;
  const double after = comparison.conditions.lost_after;
  const double work_before = comparison.wall.before.timed_seconds - before;
  const double work_after = comparison.wall.after.timed_seconds - after;
  return work_before > 0 ? after - before * work_after / work_before : 0;
}

/// Names a function whose growth is much of the whole run's.
std::string blame_function(const Comparison& comparison) {
  if (!comparison.whole || comparison.whole->functions.empty()) return "";
  const std::vector<Change>& functions = comparison.whole->functions;
  const Change& most =
      *std::max_element(functions.begin(), functions.end(),
                        [](const Change& a, const Change& b) { return a.growth() < b.growth(); });
  const bool is_sure = most.verdict == Verdict::slower || most.verdict == Verdict::is_new;
  if (!is_sure || most.growth() < named_share * comparison.wall.growth()) return "";
  return " In the host code, " + support::quote_name(most.name) + " grew most, by " +
         support::format_duration(most.growth()) + ".";
}

std::string describe(const Cause& cause) {
  std::string text = "+" + support::format_duration(cause.seconds) + " in ";
  if (cause.kind == SpanKind::host_code) {
    // The end of a long path says most, so the region's own name is quoted apart from the rest.
    const std::vector<std::string>& path = cause.key;
    text += path.empty() ? "host code outside any region"
                         : "the host code of region " + support::quote_name(path.back());
    if (path.size() > 1) {
      text += " within " + support::quote_name(support::join({path.begin(), path.end() - 1}, "/"));
    }
  } else if (cause.kind == SpanKind::mpi) {
    text += support::shorten(cause.key.front());
  } else if (cause.kind == SpanKind::copy) {
    text += "copies to " + support::quote_name(cause.key[0]) + " from " +
            support::shorten(cause.key[1]) + " to " + support::shorten(cause.key[2]);
  } else {
    text += std::string(info_of(cause.kind).name) + " " + support::quote_name(cause.key.front());
  }
  if (cause.slowest_rank) text += " (slowest: rank " + std::to_string(*cause.slowest_rank) + ")";
  return text;
}

}  // namespace

std::vector<Cause> causes_of(const Comparison& comparison) {
  if (comparison.wall.verdict != Verdict::slower) return {};
  std::vector<Candidate> candidates;
  const auto add_rows = [&](SpanKind kind, const std::vector<Change>& rows) {
    for (const Change& row : rows) {
      if (!row.before.seconds) continue;
      candidates.push_back(candidate_of(kind, row, row.growth(), comparison.ranks));
    }
  };
  if (comparison.whole) {
    add_host_code(*comparison.whole, comparison.ranks, candidates);
    add_rows(SpanKind::copy, comparison.whole->copies);
    add_rows(SpanKind::fence, comparison.whole->fences);
    if (comparison.whole->mpi) add_rows(SpanKind::mpi, comparison.whole->mpi->calls);
  }
  add_rows(SpanKind::kernel, comparison.kernels);
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.weight > b.weight; });

  std::vector<Cause> causes;
  for (Candidate& candidate : candidates) {
    // A growth that is spread over many rows still gets an example, if all rows are known.
    const double share = causes.empty() && comparison.whole ? 0 : named_share;
    if (causes.size() == most_causes || candidate.weight <= share * comparison.wall.growth()) break;
    causes.push_back(std::move(candidate.cause));
  }
  return causes;
}

std::string explain_wall_time(const Comparison& comparison) {
  const double queued = added_wait_for_core(comparison);
  const std::string wait = support::format_duration(std::max(0.0, queued)) +
                           " longer in the run queue, waiting for a core.";
  // Whatever ran has then grown too, and would be blamed in error.
  if (queued >= 0.75 * comparison.wall.growth() && queued > 0)
    return " The cause is shared cores: a thread spent " + wait;
  const std::string hint = queued >= named_share * comparison.wall.growth() && queued > 0
                               ? " Shared cores may be the cause: a thread spent " + wait
                               : "";
  std::vector<std::string> parts;
  for (const Cause& cause : causes_of(comparison)) parts.push_back(describe(cause));
  if (parts.empty()) {
    return comparison.whole ? hint
                            : " No single kernel explains it, and only kernels were compared.";
  }
  return hint + " The largest growth" + (comparison.ranks > 1 ? ", summed over the ranks," : "") +
         " is " + support::join(parts, "; then ") + "." + blame_function(comparison);
}

}  // namespace kokkos_overlays::analysis
