#include "analysis/advice/diagnosis.hpp"

#include <algorithm>
#include <utility>

#include "analysis/advice/rules.hpp"
#include "analysis/functions.hpp"
#include "analysis/mpi.hpp"
#include "analysis/processes.hpp"
#include "analysis/ranks.hpp"
#include "profile/bound.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis {
namespace {

using By = profile::Bound::By;

/// A finding that costs less of the wall time is left to the list of advice.
constexpr double least_share_named = 0.1;
/// With fewer samples, the order of lines or functions is chance.
constexpr std::uint64_t least_samples = 10;

std::string at_source(const std::optional<profile::Source>& source) {
  return source ? " at " + source->text() : "";
}

/// Writes the sentences about the largest item.
class LargestItem {
 public:
  LargestItem(const Run& run, Diagnosis& diagnosis) : run_(run), diagnosis_(diagnosis) {}

  void add_kernel() {
    const auto seconds_of = [](const Node& node) {
      return node.holds_kernels ? node.self_seconds : node.tally.seconds().value_or(0);
    };
    const auto* kernel = largest(run_.kernels, seconds_of);
    if (kernel == nullptr || !kernel->tally.seconds()) return;
    add(kernel->name, support::quote_name(kernel->name) + at_source(kernel->source),
        seconds_of(*kernel));
    if (profile::is_device(kernel->backend)) return;
    const KernelCode code = code_of_kernel(run_.merged, kernel->name);
    const auto share = [&](std::uint64_t samples) {
      return support::percent_of(static_cast<double>(samples), static_cast<double>(code.samples),
                                 0);
    };
    constexpr std::size_t most_lines = 3;
    std::vector<std::string> lines;
    for (const HotLine& line : code.lines) {
      if (lines.size() < most_lines && code.samples >= least_samples)
        lines.push_back(line.source.text() + " (" + share(line.samples) + ")");
    }
    if (!lines.empty())
      diagnosis_.text += " Its hottest lines: " + support::join(lines, ", ") + ".";
    if (code.openmp_samples >= std::max(least_samples, code.samples / 4))
      diagnosis_.text += " It spends " + share(code.openmp_samples) + " in OpenMP's barriers.";
  }

  void add_launches() {
    const auto* kernel =
        largest(run_.kernels, [](const Node& node) { return node.tally.launches(); });
    if (kernel == nullptr) return;
    diagnosis_.subjects = {kernel->name};
    diagnosis_.text += " The most frequent is " + support::quote_name(kernel->name) +
                       at_source(kernel->source) + ", with " +
                       std::to_string(kernel->tally.launches()) + ".";
  }

  void add_host_code() {
    const std::map<profile::Path, double> own = own_code_of(run_.merged);
    const auto& [path, seconds] = *largest(own, [](const auto& entry) { return entry.second; });
    add(path.empty() ? "" : path.back(), profile::describe_host_code(path), seconds);
    if (path.empty()) diagnosis_.subjects.clear();
    const std::map<profile::Path, HostCode> sampled = host_code_of(run_.merged);
    if (sampled.empty()) return;
    const HostCode& code = sampled.at(path);
    if (code.unsampled_seconds > code.seconds / 2) {
      diagnosis_.text += " Most of it is in system calls or asleep.";
    } else if (!code.functions.empty() && code.functions.front()->samples >= least_samples) {
      const profile::Function& function = *code.functions.front();
      diagnosis_.text +=
          " Its longest function is " + support::quote_name(label_of(function)) +
          at_source(function.source) + " (" +
          support::percent_of(function.seconds, std::max(code.seconds, code.sampled_seconds), 0) +
          ").";
    }
  }

  void add_call() {
    if (const auto* call = largest(run_.merged.mpi, [](const auto& row) { return row.seconds; }))
      add(call->name, describe_call(*call, run_.merged), call->seconds.value_or(0));
  }

  void add_copy() {
    if (const auto* copy = largest(run_.merged.copies, [](const profile::Copy& row) {
          return profile::self_seconds_of(row);
        }))
      add(copy->label, "the copy to " + support::quote_name(copy->label) + at_source(copy->source),
          profile::self_seconds_of(*copy));
  }

 private:
  template <class Rows, class Measure>
  static const typename Rows::value_type* largest(const Rows& rows, Measure measure) {
    const auto found =
        std::max_element(rows.begin(), rows.end(),
                         [&](const auto& a, const auto& b) { return measure(a) < measure(b); });
    return found != rows.end() ? &*found : nullptr;
  }

  void add(const std::string& subject, const std::string& description, double seconds) {
    diagnosis_.subjects = {subject};
    diagnosis_.text += profile::describe_largest(description, seconds, run_.wall_seconds);
  }

  const Run& run_;
  Diagnosis& diagnosis_;
};

/// An uneven decomposition is often spread over many kernels, of which none saves much.
bool is_uneven(const Run& run, const std::vector<Advice>& list) {
  double saving = 0;
  for (const Advice& found : list) saving += found.rule == "imbalance" ? found.saving_seconds : 0;
  return saving >= least_share_named * run.merged.wall_seconds;
}

profile::Bound bound_of(const Run& run, const std::vector<Advice>& list) {
  const profile::Profile& all = run.merged;
  if (!run.is_whole()) {
    return {By::kernels,
            "This profile covers only kernels, which take " +
                support::percent_of(run.kernel_total.tree_seconds, run.wall_seconds, 0) +
                " of the run."};
  }
  profile::BoundFinder finder(all);
  for (const profile::Row& row : all.kernels) finder.add(row);
  profile::Bound bound = finder.find(*summed_breakdown(all), run.device, longest_serious_loss(all));
  if (bound.by == By::placement || bound.by == By::startup) return bound;
  // Ranks that wait for the slowest always spend less time in MPI than that one in its work.
  if (!is_uneven(run, list) || all.mpi_seconds < least_share_named * run.wall_seconds) return bound;
  return {By::mpi, "MPI takes " + support::percent_of(*all.mpi_seconds, run.wall_seconds, 0) +
                       " of the run."};
}

bool adds_to(const profile::Bound& bound, const Advice& advice, const Run& run,
             const std::vector<Advice>& list) {
  if (advice.finding.empty()) return false;
  // The first thread's host code may be a wait for the kernels of the others.
  if (advice.rule == "host-code" && (bound.by == By::host_code || run.merged.threads > 1))
    return false;
  if (advice.comes_first || !advice.listed_because.empty()) return true;
  // What else a run without its cores seems to have is mostly an effect of that.
  if (bound.by == By::placement) return false;
  return advice.rule == "imbalance"
             ? is_uneven(run, list)
             : advice.saving_seconds >= least_share_named * run.merged.wall_seconds;
}

}  // namespace

Diagnosis diagnose(const Run& run, const std::vector<Advice>& list) {
  const profile::Bound bound = bound_of(run, list);
  Diagnosis diagnosis{std::string(bound.name()), {}, bound.sentence};
  if (!run.is_whole() && run.kernel_total.tree_seconds < run.wall_seconds / 2)
    diagnosis.bound_by.reset();
  LargestItem item(run, diagnosis);
  if (bound.by == By::kernels) item.add_kernel();
  if (bound.by == By::launches) item.add_launches();
  if (bound.by == By::host_code) item.add_host_code();
  if (bound.by == By::mpi) item.add_call();
  if (bound.by == By::copies) item.add_copy();
  if (bound.by == By::placement && !list.empty()) diagnosis.subjects = list.front().subjects;

  // The rules for causes come before those that get the unexplained time.
  std::string_view last_rule;
  for (const advice::Rule& rule : advice::rules) {
    if (std::exchange(last_rule, rule.name) == rule.name) continue;
    const auto first = std::find_if(list.begin(), list.end(),
                                    [&](const Advice& found) { return found.rule == rule.name; });
    if (first != list.end() && adds_to(bound, *first, run, list))
      diagnosis.text += " " + first->finding;
  }
  if (const std::string start = profile::describe_slow_start(run.merged);
      !start.empty() && bound.by != By::startup)
    diagnosis.text += " " + start;
  return diagnosis;
}

}  // namespace kokkos_overlays::analysis
