#include "cli/sources/sources.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "analysis/functions.hpp"
#include "analysis/libraries.hpp"
#include "analysis/table_merger.hpp"
#include "cli/sources/debug_info.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

using profile::Source;
using support::starts_with_any;
using Words = std::initializer_list<std::string_view>;

/// Kokkos itself, and what the compiler brings.
bool is_in_kokkos(const Source& source) {
  const Words folders{"/include/c++/", "/lib/gcc/", "/lib/clang/",      "/bits/",
                      "/desul/",       "/mdspan/",  "/experimental/__p"};
  return starts_with_any(support::file_name_of(source.file),
                         {"Kokkos_", "KokkosExp_", "KokkosCore_", "<"}) ||
         std::any_of(folders.begin(), folders.end(), [&](std::string_view folder) {
           return support::contains(source.file, folder);
         });
}

/// Also the libraries on Kokkos, which the user calls but will not edit.
bool is_in_library(const Source& source) {
  return is_in_kokkos(source) || analysis::any_library([&](std::string_view library) {
           // Users begin their own files with Kokkos too.
           return library != "Kokkos" &&
                  support::starts_with(support::file_name_of(source.file), library);
         });
}

/// The same for a function without lines, by the namespace with which its mangled name begins.
bool is_in_library(std::string_view symbol) {
  if (!support::starts_with(symbol, "_Z")) return false;
  symbol.remove_prefix(std::min(symbol.size(), symbol.find_first_not_of("_ZNK")));
  return support::starts_with(symbol, "St") || analysis::any_library([&](std::string_view library) {
           return support::starts_with(symbol, std::to_string(library.size()).append(library));
         });
}

/// The user will not edit the system's libraries, or our own.
bool is_users(const profile::Module& module) {
  return !starts_with_any(module.path, {"/usr/lib", "/lib", "linux-"}) &&
         !support::starts_with(support::file_name_of(module.path), "libkp_");
}

template <class Visit>
void for_each_called(profile::Profile& profile, Visit visit) {
  profile::for_each_table([&](const char*, auto table, profile::Need) {
    for (auto& row : profile.*table) {
      if constexpr (std::is_base_of_v<profile::Called, std::decay_t<decltype(row)>>) {
        if (row.call_stack && !row.source) visit(row);
      }
    }
  });
}

class SourceFinder {
 public:
  explicit SourceFinder(profile::Profile& profile) : profile_(profile) {
    for (profile::Module& row : profile.modules) {
      if (row.has_lines != true) modules_[row.id].row = &row;
    }
    for_each_called(profile, [&](const profile::Called& row) {
      for (const std::string& frame : *row.call_stack) point_at(frame);
    });
    for (const profile::Function& function : profile.functions) {
      for (const profile::HotAddress& hot : function.addresses) point_at(hot.address);
    }
    for (auto& [id, module] : modules_) module.fault = read_debug_info(*module.row, module.points);
  }

  void locate_calls() {
    for_each_called(profile_,
                    [&](profile::Called& row) { row.source = caller_in(*row.call_stack); });
    for (auto& [id, module] : modules_) {
      if (module.fault.empty() && module.holds_calls)
        module.fault = "has no debug information for some of its code (compile all of it with -g1)";
      if (module.fault.empty()) module.row->has_lines = true;
    }
  }

  void locate_samples() {
    analysis::TableMerger<profile::Function> named;
    for (profile::Function& function : profile_.functions) {
      for (profile::HotAddress& hot : function.addresses) locate(hot);
      if (function.name == profile::unknown_function) split_off_named(function, named);
      if (function.samples > 0) named.add(function);
    }
    profile_.functions = named.rows(1);
    analysis::sort_by_samples(profile_.functions);
    for (profile::Function& function : profile_.functions) {
      const std::vector<analysis::HotLine> lines = analysis::hot_lines_of({&function});
      if (!lines.empty()) function.source = lines.front().source;
    }
  }

  /// It names the modules that hold calls, and those of the user that hold many samples.
  std::optional<std::string> note() const {
    constexpr double least_share = 0.05;
    constexpr std::size_t most_named = 3;
    double all = 0;
    for (const auto& [id, module] : modules_) all += module.samples;
    std::vector<std::string> causes;
    for (const auto& [id, module] : modules_) {
      const bool matters =
          module.holds_calls || (is_users(*module.row) && module.samples > least_share * all);
      if (matters && !module.fault.empty() && causes.size() < most_named)
        causes.push_back(support::quote(module.row->path) + " " + module.fault);
    }
    return causes.empty() ? std::nullopt : std::optional(support::join(causes, "; "));
  }

 private:
  struct Module {
    profile::Module* row = nullptr;
    CodePoints points;
    std::string fault;
    bool holds_calls = false;
    double samples = 0;
  };

  /// Both are null for an address of no module that is still to be read.
  std::pair<Module*, const CodePoint*> point_at(const std::string& address) {
    const auto [id, offset] = profile::parse_address(address);
    const auto module = modules_.find(id);
    if (module == modules_.end()) return {};
    return {&module->second, &module->second.points[offset]};
  }

  /// A frame that may be the user's, and has no line, ends the search. Its caller would be wrong.
  std::optional<Source> caller_in(const std::vector<std::string>& stack) {
    for (const std::string& frame : stack) {
      const auto [module, point] = point_at(frame);
      if (point == nullptr) break;
      for (const Source& source : point->lines) {
        if (!is_in_library(source)) return source.line > 0 ? std::optional(source) : std::nullopt;
      }
      if (!point->lines.empty() || is_in_library(point->symbol)) continue;
      module->holds_calls = true;
      break;
    }
    return std::nullopt;
  }

  /// Within Kokkos Kernels, a line of that library says more than none.
  void locate(profile::HotAddress& hot) {
    const auto [module, point] = point_at(hot.address);
    if (point == nullptr) return;
    module->samples += static_cast<double>(hot.samples);
    if (!is_users(*module->row)) return;
    const auto found = std::find_if_not(point->lines.begin(), point->lines.end(), is_in_kokkos);
    if (found != point->lines.end() && found->line > 0) hot.source = *found;
  }

  void split_off_named(profile::Function& nameless,
                       analysis::TableMerger<profile::Function>& named) {
    for (profile::HotAddress& hot : std::exchange(nameless.addresses, {})) {
      const CodePoint* point = point_at(hot.address).second;
      if (point == nullptr || point->symbol.empty() || hot.samples == 0 ||
          hot.samples > nameless.samples) {
        nameless.addresses.push_back(std::move(hot));
        continue;
      }
      const double seconds = nameless.seconds * static_cast<double>(hot.samples) /
                             static_cast<double>(nameless.samples);
      nameless.samples -= hot.samples;
      nameless.seconds = std::max(0.0, nameless.seconds - seconds);
      named.add({support::function_name(support::without_suffix(point->symbol)),
                 nameless.module,
                 nameless.regions,
                 nameless.kernel,
                 hot.samples,
                 seconds,
                 {hot}});
    }
  }

  profile::Profile& profile_;
  std::map<std::string, Module> modules_;
};

}  // namespace

void find_sources(profile::Profile& profile) {
  if (profile.modules.empty()) return;
  SourceFinder finder(profile);
  finder.locate_calls();
  finder.locate_samples();
  profile.sources_missed = finder.note();
}

}  // namespace kokkos_overlays::cli
