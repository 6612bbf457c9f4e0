// The listings that rest on samples of the instruction pointer.
#include <algorithm>
#include <functional>

#include "analysis/functions.hpp"
#include "cli/report/listings.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using support::format_duration;

/// With fewer samples, a kernel's lines say little.
constexpr std::uint64_t least_kernel_samples = 10;

void add_kernel_parts(Listing& listing, const analysis::KernelCode& code, std::size_t most) {
  std::multimap<std::uint64_t, std::string, std::greater<>> parts;
  for (const analysis::HotLine& line : code.lines) parts.emplace(line.samples, line.source.text());
  for (const auto& [name, samples] : code.without_lines) parts.emplace(samples, name);
  const auto add = [&](const std::string& name, std::uint64_t samples) {
    listing.lines.push_back(
        {name,
         {"", support::percent_of(static_cast<double>(samples), static_cast<double>(code.samples)),
          interval_text(analysis::sampling_error(samples)), std::to_string(samples)},
         2});
  };
  std::size_t shown = 0;
  for (const auto& [samples, name] : parts) {
    if (shown++ < most || most == 0) add(name, samples);
  }
  if (code.openmp_samples > 0) add("(OpenMP barriers)", code.openmp_samples);
}

}  // namespace

Listing function_listing(const Run& run, const RowLimit& limit) {
  std::multimap<double, Grid::Line, std::greater<>> lines;
  for (const auto& [path, code] : analysis::host_code_of(run.merged)) {
    const std::string region = path.empty() ? "-" : support::shorten(path.back(), 24);
    for (const profile::Function* row : code.functions) {
      lines.emplace(row->seconds,
                    Grid::Line{analysis::label_of(*row),
                               {format_duration(row->seconds), share_text(row->seconds, run),
                                interval_text(analysis::sampling_error(row->samples)),
                                std::to_string(row->samples), region, source_text(row->source)}});
    }
    if (const double rest = code.unsampled_seconds; rest > 0) {
      lines.emplace(rest,
                    Grid::Line{analysis::no_samples_name,
                               {format_duration(rest), share_text(rest, run), "", "0", region}});
    }
  }
  Listing listing{
      "Function in host code",
      {{"Time"}, {"Share", 5}, {"95% interval", 2}, {"Samples", 1}, {"Region", 4}, {"Source", 3}},
      {}};
  const std::size_t shown = shown_of(lines.size(), limit);
  double rest = 0;
  for (auto& [seconds, line] : lines) {
    listing.lines.size() < shown ? listing.lines.push_back(std::move(line)) : void(rest += seconds);
  }
  if (shown < lines.size()) {
    listing.lines.push_back(
        {more_text(lines.size() - shown, limit), {format_duration(rest), share_text(rest, run)}});
  }
  return listing;
}

Listing hot_line_listing(const Run& run, const RowLimit& kernels, std::size_t most_lines) {
  Listing listing{"Kernel, hottest lines",
                  {{"Time"}, {"Of the kernel"}, {"95% interval", 2}, {"Samples", 1}},
                  {}};
  if (!run.merged.cpu_rate) return listing;
  for (std::size_t i = 0; i < shown_of(run.kernels.size(), kernels); ++i) {
    const Node& kernel = run.kernels[i];
    const analysis::KernelCode code = analysis::code_of_kernel(run.merged, kernel.name);
    if (profile::is_device(kernel.backend) || code.samples < least_kernel_samples) continue;
    listing.lines.push_back(
        {kernel.name, {time_text(kernel.tally), "", "", std::to_string(code.samples)}});
    add_kernel_parts(listing, code, most_lines);
  }
  return listing;
}

}  // namespace kokkos_overlays::cli
