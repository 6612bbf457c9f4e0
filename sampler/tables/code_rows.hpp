// What the CPU probe has found, for a snapshot to put into its rows.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "profile/code.hpp"
#include "sampler/tables/site.hpp"

namespace kokkos_overlays::sampler {

struct CodeRows {
  /// By the site in which they were sampled. They lack their regions and their kernel.
  std::multimap<const Site*, profile::Function> functions;
  /// By the site, the MPI place or the label that was first called there.
  std::map<const void*, std::vector<std::string>> call_stacks;
  std::vector<profile::Module> modules;

  /// Gives the row the stack of `owner`, unless it has one.
  void locate(profile::Called& row, const void* owner) const {
    const auto found = call_stacks.find(owner);
    if (found != call_stacks.end() && !row.call_stack) row.call_stack = found->second;
  }
};

}  // namespace kokkos_overlays::sampler
