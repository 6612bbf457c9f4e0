#include "cli/advise/wording.hpp"
#include "cli/io/grid.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/history.hpp"
#include "cli/report/listings.hpp"
#include "cli/report/notes.hpp"
#include "support/short_names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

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
  const std::string title = title_of(run);
  std::string text = (title.empty() ? "" : fit(title, layout.width) + "\n") +
                     wrap(support::join(facts_of(run), ", "), layout.width);
  if (const auto distortion = analysis::distortion_of(run))
    text += paragraph({*distortion}, layout.width);
  if (layout.by == Grouping::time) {
    text += by_time(run, layout);
    return text + paragraph(limits_of(run), layout.width);
  }
  for (Listing& listing : listings_of(run, layout))
    text += render(std::move(listing), layout.width);
  return text + paragraph(changes_in_brief(run), layout.width) +
         paragraph(mention_advice(run), layout.width) +
         paragraph(metadata_of(run, layout), layout.width) +
         paragraph(legend_of(run), layout.width) + paragraph(limits_of(run), layout.width);
}

}  // namespace kokkos_overlays::cli
