#include "cli/advise/wording.hpp"

#include "cli/format/grid.hpp"
#include "cli/report/facts.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {

std::string opening_of(const analysis::Run& run, const analysis::Diagnosis& diagnosis,
                       std::size_t width) {
  const std::string title = title_of(run);
  return wrap(diagnosis.text, width) + "\n" + (title.empty() ? "" : fit(title, width) + "\n") +
         wrap(support::join(facts_of(run), ", "), width);
}

std::string headline_of(const analysis::Advice& advice) {
  if (advice.comes_first) return advice.rule + ": " + advice.subjects.front();
  const std::string subjects = !advice.title.empty()     ? advice.title
                               : advice.subjects.empty() ? "outside any region"
                                                         : support::quote_some(advice.subjects);
  if (advice.regions.empty()) return advice.rule + ": " + subjects;
  return advice.rule + ": " + subjects + " in " +
         support::shorten(support::join(advice.regions, " / "), 2 * support::name_limit);
}

std::string saving_of(const analysis::Advice& advice, const analysis::Run& run) {
  const double wall = run.merged.wall_seconds;
  const std::string time = support::format_duration(advice.saving_seconds);
  if (!advice.listed_because.empty() &&
      advice.saving_seconds <= analysis::least_share_saved * wall) {
    return (advice.saving_seconds > 0 ? "Saves only " + time : "Saves no time") + ", but " +
           advice.listed_because + ".";
  }
  return (advice.is_upper_bound ? "Saves at most " : "Saves about ") + time + ", " +
         support::percent_of(advice.saving_seconds, wall) + " of the run.";
}

std::string lines_of(const analysis::Advice& advice) {
  std::vector<std::string> lines;
  lines.reserve(advice.sources.size());
  for (const profile::Source& source : advice.sources) lines.push_back(source.text());
  return support::join(lines, ", ");
}

std::vector<std::string> notes_of(const analysis::AdviceList& list) {
  std::vector<std::string> notes = list.notes;
  if (list.advice.empty()) {
    notes.insert(notes.begin(),
                 "No advice: no rule found a change that would save " +
                     support::percent(analysis::least_share_saved) +
                     " of the run. kokkos-overlay report shows where the time goes.");
  }
  if (list.left_out > 0)
    notes.push_back("--all lists " +
                    support::count_of(list.left_out, "smaller change.", "smaller changes."));
  return notes;
}

std::vector<std::string> mention_advice(const analysis::AdviceList& list,
                                        const analysis::Run& run) {
  if (list.advice.empty()) return {};
  if (list.is_minor)
    return {"kokkos-overlay advise suggests " +
            support::count_of(list.advice.size(), "small change.", "small changes.")};
  const analysis::Advice& first = list.advice.front();
  return {"kokkos-overlay advise suggests " +
          support::count_of(list.advice.size(), "change", "changes") +
          (list.advice.size() > 1 ? ". The first is " : ". It is ") + headline_of(first) + ". " +
          saving_of(first, run)};
}

}  // namespace kokkos_overlays::cli
