// TAU's text format has a line for each timer, and one for each call path `a => b => c`:
//   "name" calls child-calls exclusive-us inclusive-us 0 GROUP="group"
#include "cli/report/tau.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "cli/report/facts.hpp"
#include "cli/report/figures.hpp"
#include "cli/report/notes.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

constexpr const char* root_timer = ".TAU application";
constexpr std::string_view header =
    "# Name Calls Subrs Excl Incl ProfileCalls # <metadata>"
    "<attribute><name>Written by</name><value>kokkos-overlay</value></attribute>";
// pprof reads lines of up to 64 KiB, and a character has up to four bytes.
constexpr std::size_t longest_name = 4096;
constexpr std::size_t longest_call_path = 60000;

/// The format has no escapes. A quote ends a name, `=>` divides a path, `[{` starts a source
/// position that pprof removes, and both readers make one space of several.
std::string timer_text(const std::string& name) {
  std::string text(support::trim(support::shorten(name, longest_name)));
  text = support::replace_all(
      support::replace_all(support::replace_all(text, "\"", "'"), "=>", "->"), "[{", "[ {");
  const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
  text.erase(std::unique(text.begin(), text.end(), both_spaces), text.end());
  return text;
}

std::string attribute(std::string_view name, const std::string& value) {
  const std::string text =
      support::replace_all(support::shorten(value, longest_name), "&", "&amp;");
  return fmt::format("<attribute><name>{}</name><value>{}</value></attribute>", name,
                     support::replace_all(support::replace_all(text, "<", "&lt;"), ">", "&gt;"));
}

/// The lines of one of TAU's threads.
class Timeline {
 public:
  Timeline(TauWriter& names, const Run& run, bool of_device)
      : names_(names), run_(run), of_device_(of_device) {
    add(run.root, root_timer, 1);
    if (of_device) return;
    // A section may overlap regions, so it is in no path, and its time is all inclusive.
    for (const Node& section : run.sections) {
      const Line line{section.tally.launches(), 0, 0, section.tree_seconds, is_untimed(section)};
      add_line(names_.timer_of(section, " [section]"), group_of(section), line);
    }
  }

  std::string text() const {
    std::string text = fmt::format("{} templated_functions_MULTI_TIME\n{}{}</metadata>\n",
                                   lines_.size(), header, metadata());
    constexpr double microseconds = 1e6;
    for (const auto& [name, line] : lines_) {
      text += fmt::format("\"{}\" {} {} {:.3f} {:.3f} 0 GROUP=\"{}{}\"\n", name, line.calls,
                          line.child_calls, line.exclusive * microseconds,
                          line.inclusive * microseconds, line.group,
                          line.untimed ? "|KOKKOS_UNTIMED" : "");
    }
    return text + "0 aggregates\n";
  }

 private:
  struct Line {
    std::uint64_t calls = 0;
    std::uint64_t child_calls = 0;
    double exclusive = 0;
    double inclusive = 0;
    bool untimed = false;  ///< The time leaves out some or all calls.
    std::string group = {};
  };

  static std::string group_of(const Node& node) {
    if (node.type == SpanKind::mpi) return "MPI";  // TAU's own name for the group.
    return "KOKKOS_" + support::uppercase(node.type_name());
  }

  static bool is_untimed(const Node& node) { return !node.tally.seconds() || node.tally.partial(); }

  bool is_launch_call(const Node& node) const {
    return !of_device_ && node.is_kernel() && node.device_kernels.launches() > 0;
  }

  /// The two timelines have different names for one thing, because the viewers sum over threads.
  std::string_view suffix_of(const Node& node) const {
    return is_launch_call(node) ? " [launch]" : of_device_ && node.is_region() ? " [device]" : "";
  }

  std::string metadata() const {
    const profile::Header& rank = run_.merged;
    const char* timeline = of_device_ ? "device" : run_.is_whole() ? "host" : "kernels";
    return attribute("Metric Name", "TIME") + attribute("Timeline", timeline) +
           attribute("Command Line", support::join(rank.command, " ")) +
           attribute("Hostname", rank.host) +
           attribute("Sampling", support::join(facts_of(run_), ", "));
  }

  void add_line(const std::string& name, const std::string& group, const Line& more) {
    Line& line = lines_[name];
    profile::merge::sum(line.calls, more.calls);
    profile::merge::sum(line.child_calls, more.child_calls);
    line.exclusive += more.exclusive;
    line.inclusive += more.inclusive;
    line.untimed = line.untimed || more.untimed;
    line.group = group;
  }

  /// As with TAU's own limit on depth, a path that is too long keeps its innermost part.
  std::string path_text() const {
    auto first = path_.end();
    for (std::size_t size = 0; first != path_.begin(); --first) {
      size += first[-1].size() + 4;
      if (size > longest_call_path) break;
    }
    return support::join({first, path_.end()}, " => ");
  }

  /// Returns the node's inclusive time, which is thus exactly its own plus its children's.
  double add(const Node& node, const std::string& timer, std::uint64_t calls) {
    const bool is_recursive = std::count(path_.begin(), path_.end(), timer) > 0;
    path_.push_back(timer);
    Line line{calls};
    line.untimed = is_launch_call(node) ? node.tree_seconds == 0 : is_untimed(node);
    if (of_device_) line.untimed = !node.device_kernels.seconds() || node.device_kernels.partial();
    if (!node.is_region()) {
      line.exclusive = of_device_ ? node.device_kernels.seconds().value_or(0) : node.tree_seconds;
    }
    for (const Node& child : node.children) {
      if (of_device_ && child.device_kernels.launches() == 0) continue;
      if (child.type == SpanKind::host_code) {
        line.exclusive += child.tree_seconds;
        continue;
      }
      const std::uint64_t child_calls = child.sums_kernels ? 0 : child.tally.launches();
      profile::merge::sum(line.child_calls, child_calls);
      line.inclusive += add(child, names_.timer_of(child, suffix_of(child)), child_calls);
    }
    const double inclusive = line.inclusive += line.exclusive;
    const std::string group = path_.size() > 1 ? group_of(node) : "TAU_DEFAULT";
    if (path_.size() > 1) add_line(path_text(), "TAU_CALLPATH|" + group, line);
    if (is_recursive) line.inclusive = 0;
    add_line(timer, group, line);
    path_.pop_back();
    return inclusive;
  }

  TauWriter& names_;
  const Run& run_;
  bool of_device_;
  std::vector<std::string> path_;
  std::map<std::string, Line> lines_;
};

}  // namespace

const std::string& TauWriter::timer_of(const Node& node, std::string_view suffix) {
  std::string& timer =
      timers_[{node.type, node.name, node.kind, node.backend, std::string(suffix)}];
  if (!timer.empty()) return timer;
  const auto take = [&](const std::string& detail) {
    timer = timer_text(tree_name_of(node) + detail + std::string(suffix));
    return timer != root_timer && taken_.insert(timer).second;
  };
  const std::string detail = node.is_kernel()       ? node.kind + ", " + node.backend
                             : node.backend.empty() ? node.type_name()
                                                    : node.backend;
  if (take("") || take(" (" + detail + ")")) return timer;
  for (std::size_t number = timers_.size(); !take(fmt::format(" ({})", number));) ++number;
  return timer;
}

std::vector<std::string> TauWriter::profiles_of(const Run& rank) {
  std::vector<std::string> threads{Timeline(*this, rank, false).text()};
  if (rank.has_device_timeline()) {
    threads.push_back(Timeline(*this, rank, true).text());
  }
  return threads;
}

bool is_our_tau_profile(std::string_view start) { return support::contains(start, header); }

}  // namespace kokkos_overlays::cli
