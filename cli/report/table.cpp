#include <map>

#include "cli/advise/wording.hpp"
#include "cli/format/grid.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/history.hpp"
#include "cli/report/listings.hpp"
#include "cli/report/notes.hpp"
#include "support/short_names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

/// What fits about one screen and a half: the first rows of the tables whose part of the run is
/// large.
std::vector<Listing> brief_listings_of(const Run& run) {
  constexpr double least_share = 0.05;
  const auto first = [](std::size_t rows) { return RowLimit{rows, "--top 0"}; };
  std::map<SpanKind, double> seconds;
  for_each_node(run, [&](const Node& node, const profile::Path& /*regions*/) {
    seconds[node.type] +=
        node.type == SpanKind::copy ? node.tally.seconds().value_or(0) : node.tree_seconds;
  });
  for (const Node& section : run.sections)
    seconds[SpanKind::section] += section.tally.seconds().value_or(0);
  std::vector<Listing> listings{breakdown_listing(run), region_listing(run, first(4))};
  for (Listing& kernels : kernel_listings(run, first(run.is_whole() ? 6 : 30)))
    listings.push_back(std::move(kernels));
  for (const auto& [kind, listing_of] :
       {std::pair(SpanKind::host_code, &function_listing), std::pair(SpanKind::mpi, &mpi_listing),
        std::pair(SpanKind::fence, &fence_listing), std::pair(SpanKind::copy, &copy_listing),
        std::pair(SpanKind::section, &section_listing)}) {
    if (run.share(seconds[kind]) >= least_share) listings.push_back(listing_of(run, first(3)));
  }
  return listings;
}

std::vector<Listing> listings_of(const Run& run, const TableLayout& layout) {
  const auto limit = [&](std::size_t usual) {
    return RowLimit{layout.top.value_or(usual), "--top 0"};
  };
  const auto limit_on_terminal = [&](std::size_t usual) {
    return limit(layout.is_terminal ? usual : 0);
  };
  std::vector<Listing> listings{breakdown_listing(run), efficiency_listing(run, limit(3))};
  if (layout.by == Grouping::region) {
    listings.push_back(tree_listing(run, limit_on_terminal(40)));
  } else if (layout.by == Grouping::function) {
    return {listings.front(), function_listing(run, limit_on_terminal(20)),
            hot_line_listing(run, limit(10), limit(5).most)};
  } else {
    listings.push_back(region_listing(run, limit(10)));
    listings.push_back(function_listing(run, limit(5)));
    for (Listing& kernels : kernel_listings(run, limit_on_terminal(run.is_whole() ? 15 : 40))) {
      listings.push_back(std::move(kernels));
    }
    listings.push_back(hot_line_listing(run, limit(1), limit(3).most));
    listings.push_back(mpi_listing(run, limit(5)));
    listings.push_back(mpi_place_listing(run, limit(3)));
    listings.push_back(fence_listing(run, limit(5)));
    listings.push_back(copy_listing(run, limit(5)));
  }
  listings.push_back(section_listing(run, limit(5)));
  listings.push_back(memory_listing(run, limit(3)));
  return listings;
}

/// Kokkos alone declares dozens of entries, so a long list is shown only on request.
std::vector<std::string> metadata_of(const Run& run, const TableLayout& layout) {
  constexpr std::size_t few = 5;
  const auto& metadata = run.merged.metadata;
  if (metadata.size() > few && layout.top != 0U) {
    return {"The profile has " + std::to_string(metadata.size()) +
            " entries of metadata; --top 0 shows them."};
  }
  std::vector<std::string> lines;
  lines.reserve(metadata.size());
  for (const auto& [key, value] : metadata) {
    lines.push_back(support::printable(key) + ": " + support::printable(value));
  }
  return lines;
}

/// A brief report has these in place of their tables.
std::vector<std::string> totals_of(const Run& run) {
  std::vector<std::string> sentences;
  if (const std::optional<profile::Efficiency>& efficiency = run.merged.efficiency) {
    sentences.push_back("Parallel efficiency " + support::percent(efficiency->parallel) +
                        ": load balance " + support::percent(efficiency->load_balance) +
                        ", communication " + support::percent(efficiency->communication) + ".");
  }
  std::vector<std::string> peaks;
  peaks.reserve(run.merged.memory.size());
  for (const profile::Memory& peak : run.merged.memory)
    peaks.push_back(support::shorten(peak.space) + " " + support::format_bytes(peak.peak_bytes));
  if (!peaks.empty()) sentences.push_back("Peak memory: " + support::join(peaks, ", ") + ".");
  if (sentences.empty()) return {};
  return {support::join(sentences, " ")};
}

std::vector<std::string> changes_in_brief(const Run& run) {
  const HistoryView history(run);
  if (history.changes.empty()) return {};
  return {history.describe(history.changes.front()) + " --by time shows the history."};
}

std::string by_time(const Run& run, const TableLayout& layout) {
  const HistoryView history(run);
  HistoryListing listing = history_listing(history, layout.top.value_or(4));
  std::string text = paragraph(history.describe_changes(), layout.width);
  text += render(std::move(listing.windows), layout.width) + "\n";
  std::vector<std::string> names;
  names.reserve(listing.aliases.size());
  for (const auto& [alias, name] : listing.aliases) names.push_back(name);
  support::NameShortener shortener(names);
  for (const auto& [alias, name] : listing.aliases) {
    const std::string start = alias + "  ";
    text += fit(start + shortener.shorten(name, layout.width - start.size()), layout.width) + "\n";
  }
  return text + paragraph(listing.legend, layout.width);
}

}  // namespace

std::string as_table(const Run& run, const TableLayout& layout) {
  const analysis::AdviceList advice = analysis::advise(run);
  std::string text = opening_of(run, advice.diagnosis, layout.width);
  if (layout.by == Grouping::time)
    return text + by_time(run, layout) + paragraph(limits_of(run), layout.width);
  const bool is_brief = !layout.by && !layout.top;
  for (Listing& listing : is_brief ? brief_listings_of(run) : listings_of(run, layout))
    text += render(std::move(listing), layout.width);
  std::vector<std::string> notes;
  for (const std::vector<std::string>& part :
       {changes_in_brief(run), mention_advice(advice, run),
        is_brief ? totals_of(run) : metadata_of(run, layout), legend_of(run, is_brief)})
    notes.insert(notes.end(), part.begin(), part.end());
  if (is_brief)
    notes.emplace_back(
        "--by kernel shows all tables, and --top 0 all rows. The other views are --by region, "
        "function and time.");
  return text + paragraph(notes, layout.width) + paragraph(limits_of(run), layout.width);
}

}  // namespace kokkos_overlays::cli
