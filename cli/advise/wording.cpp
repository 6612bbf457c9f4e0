#include "cli/advise/wording.hpp"

#include "support/text.hpp"

namespace kokkos_overlays::cli {

std::string headline_of(const analysis::Advice& advice) {
  if (advice.rule == "placement") return advice.rule + ": " + advice.subjects.front();
  if (!advice.title.empty()) return advice.rule + ": " + advice.title;
  const std::string subjects =
      advice.subjects.empty() ? "outside any region" : support::quote_some(advice.subjects);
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
  return notes;
}

std::vector<std::string> mention_advice(const analysis::Run& run) {
  const std::vector<analysis::Advice> advice = analysis::advise(run).advice;
  if (advice.empty()) return {};
  return {"kokkos-overlay advise suggests " +
          support::count_of(advice.size(), "change", "changes") + " for this run."};
}

}  // namespace kokkos_overlays::cli
