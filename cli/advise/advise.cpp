#include "cli/advise/advise.hpp"

#include <algorithm>

#include "cli/advise/wording.hpp"
#include "cli/format/grid.hpp"
#include "cli/format/json.hpp"
#include "cli/format/listing.hpp"
#include "cli/io/console.hpp"
#include "cli/io/load.hpp"
#include "cli/io/output.hpp"
#include "cli/report/notes.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

/// A paragraph whose first line starts with `label`, and whose other lines are indented as far.
std::string labelled(const std::string& label, const std::string& text, std::size_t width) {
  const std::string lines = wrap(text, std::max(width, 2 * label.size()) - label.size());
  std::string result;
  for (const std::string_view line : support::split(lines, '\n')) {
    if (line.empty()) continue;
    result.append(result.empty() ? label : std::string(label.size(), ' ')).append(line) += '\n';
  }
  return result;
}

std::string as_text(const analysis::AdviceList& list, const Run& run, std::size_t width) {
  std::string text = opening_of(run, list.diagnosis, width);
  if (list.is_minor && !list.advice.empty())
    text +=
        "\n" + wrap("The rules find only small savings, so look at the largest part first.", width);
  std::size_t number = 0;
  for (const analysis::Advice& advice : list.advice) {
    const std::string label = std::to_string(++number) + ". ";
    const std::string indent(label.size(), ' ');
    text += '\n';
    text += labelled(label, headline_of(advice), width);
    text += labelled(indent, saving_of(advice, run), width);
    text += labelled(indent + "Why: ", advice.evidence, width);
    text += labelled(indent + "At:  ", lines_of(advice), width);
    text += labelled(indent + "Do:  ", advice.action, width);
  }
  return text + paragraph(notes_of(list), width);
}

std::string as_json(const analysis::AdviceList& list, const Run& run) {
  Json all = Json::array();
  for (const analysis::Advice& advice : list.advice) {
    Json sources = Json::array();
    for (const profile::Source& source : advice.sources)
      sources.push_back({{"file", source.file}, {"line", source.line}});
    all.push_back({{"rule", advice.rule},
                   {"subjects", advice.subjects},
                   {"regions", advice.regions},
                   {"source", sources.empty() ? Json() : sources.front()},
                   {"sources", sources},
                   {"saving_seconds", advice.saving_seconds},
                   {"upper_bound", advice.is_upper_bound},
                   {"evidence", advice.evidence},
                   {"action", advice.action}});
  }
  const auto& [bound_by, subjects, text] = list.diagnosis;
  return dump(
      {{"diagnosis", {{"bound_by", or_null(bound_by)}, {"subjects", subjects}, {"text", text}}},
       {"advice", std::move(all)},
       {"wall_seconds", run.merged.wall_seconds},
       {"notes", notes_of(list)}},
      2);
}

}  // namespace

void advise(const AdviseOptions& options) {
  const Run run = load_run(profile_files(options.runs));
  const analysis::AdviceList list = analysis::advise(run, options.all);
  const Output output;
  output.deliver(options.format == "json" ? as_json(list, run)
                                          : as_text(list, run, output.width()));
  for (const std::string& warning : limits_of(run)) say(warning);
}

}  // namespace kokkos_overlays::cli
