#include "cli/run/merger.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "cli/io/console.hpp"

namespace kokkos_overlays::cli {
namespace {

std::string describe_count(const std::optional<std::uint64_t>& ranks) {
  return ranks ? std::to_string(*ranks) : "an unknown number of";
}

/// Keeps a value only if all ranks agree on it.
template <class T>
void keep_if_same(T& kept, const T& other) {
  if (kept != other) kept = T{};
}

/// The length goes first, so that no two lists of texts give the same key.
void append_to_key(std::string& key, const std::string& text) {
  key.append(std::to_string(text.size())).append(":").append(text);
}

bool comes_first(const Node& a, const Node& b) {
  const auto size = [](const Node& node) {
    return std::pair(node.tally.seconds(), node.tally.launches());
  };
  if (size(a) != size(b)) return size(a) > size(b);
  return std::tie(a.name, a.kind, a.backend) < std::tie(b.name, b.kind, b.backend);
}

}  // namespace

void Merger::add(const profile::Profile& profile, const std::string& file) {
  if (!file_of_rank_.empty() && profile.ranks != run_.header.ranks) {
    throw std::runtime_error("it is from a run of " + describe_count(profile.ranks) +
                             " ranks, but " + quote_path(file_of_rank_.begin()->second) +
                             " is from one of " + describe_count(run_.header.ranks) +
                             " ranks. Give the files of one run only");
  }
  add_header(profile);
  for (const profile::Row& row : profile.kernels) add_row(row);
  add_ranks(profile, file);
  for (const std::size_t index : touched_) add_part_to_spread(entries_[index], profile);
  touched_.clear();
}

void Merger::add_ranks(const profile::Profile& profile, const std::string& file) {
  const std::vector<std::uint64_t> ranks = profile.merged_ranks.value_or(std::vector{profile.rank});
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const auto [known, is_new] = file_of_rank_.emplace(ranks[i], file);
    if (!is_new) {
      throw std::runtime_error("rank " + std::to_string(ranks[i]) +
                               " is a duplicate: " + quote_path(known->second) +
                               " has it too. Give the files of one run only, each once");
    }
    run_.rank_seconds[ranks[i]] =
        profile.merged_ranks ? (*profile.rank_seconds)[i] : entries_[root].part.seconds.value_or(0);
  }
  if (!profile.complete && ranks.size() == 1) run_.unfinished_ranks.push_back(ranks[0]);
}

void Merger::add_header(const profile::Profile& profile) {
  profile::Profile& header = run_.header;
  if (file_of_rank_.empty()) {
    header = profile;
    header.kernels = {};
    header.merged_ranks.reset();
    header.rank_seconds.reset();
    return;
  }
  header.complete = header.complete && profile.complete;
  header.fenced = header.fenced && profile.fenced;
  header.filtered = header.filtered || profile.filtered;
  header.rank = std::min(header.rank, profile.rank);
  header.wall_seconds = std::max(header.wall_seconds, profile.wall_seconds);
  header.cost_seconds = std::max(header.cost_seconds, profile.cost_seconds);
  profile::merge::sum(header.launches, profile.launches);
  profile::merge::sum(header.samples, profile.samples);
  keep_if_same(header.host, profile.host);
  keep_if_same(header.mode, profile.mode);
  keep_if_same(header.rate, profile.rate);
  keep_if_same(header.chance, profile.chance);
  keep_if_same(header.budget, profile.budget);
  run_.commands_differ = run_.commands_differ || header.command != profile.command;
}

void Merger::add_row(const profile::Row& row) {
  const Tally tally(row);
  const auto add_to = [&](std::size_t index) {
    Entry& entry = entries_[index];
    entry.node.tally += tally;
    if (entry.part.rows++ == 0) touched_.push_back(index);
    entry.part.last_row = &row;
    if (row.seconds) entry.part.seconds = entry.part.seconds.value_or(0) + *row.seconds;
    return index;
  };
  std::size_t region = add_to(root);
  for (const std::string& name : row.regions) region = add_to(child(region, name, nullptr));
  add_to(child(region, row.name, &row));
  add_to(child(all_kernels, row.name, &row));
}

std::size_t Merger::child(std::size_t parent, const std::string& name, const profile::Row* kernel) {
  key_.assign(std::to_string(parent)).append("/");
  append_to_key(key_, name);
  if (kernel != nullptr) {
    append_to_key(key_, kernel->kind);
    append_to_key(key_, kernel->backend);
  }
  const auto [found, is_new] = index_.try_emplace(key_, entries_.size());
  if (is_new) {
    entries_[parent].children.push_back(found->second);
    Node& node = entries_.emplace_back().node;
    node.name = name;
    if (kernel != nullptr) {
      node.is_kernel = true;
      node.kind = kernel->kind;
      node.backend = kernel->backend;
    }
  }
  return found->second;
}

void Merger::add_part_to_spread(Entry& entry, const profile::Profile& profile) {
  const Part part = std::exchange(entry.part, {});
  const profile::Row& row = *part.last_row;
  const std::size_t ranks = profile.merged_ranks ? profile.merged_ranks->size() : 1;
  Spread added;
  if (ranks == 1 && part.seconds) {
    added = {*part.seconds, 0, *part.seconds, profile.rank};
  } else if (part.rows == 1 && row.rank_min_seconds && row.rank_max_seconds && row.slowest_rank) {
    added = {*row.rank_min_seconds, 0, *row.rank_max_seconds, *row.slowest_rank};
  } else {
    // Never timed on this rank, or a sum of merged rows, whose extremes may be on different ranks.
    entry.spread_known = false;
  }
  Spread& all = entry.extremes;
  if (entry.ranks_seen == 0) all = added;
  all.min = std::min(all.min, added.min);
  if (added.max > all.max || (added.max == all.max && added.slowest_rank < all.slowest_rank)) {
    all.max = added.max;
    all.slowest_rank = added.slowest_rank;
  }
  entry.ranks_seen += ranks;
}

Node Merger::build(std::size_t index) {
  Entry& entry = entries_[index];
  Node node = std::move(entry.node);
  const std::size_t ranks = file_of_rank_.size();
  if (ranks > 1 && entry.spread_known && node.tally.seconds()) {
    node.spread = entry.extremes;
    node.spread->mean = *node.tally.seconds() / static_cast<double>(ranks);
    if (entry.ranks_seen < ranks) node.spread->min = 0;
  }
  for (const std::size_t child_index : entry.children) node.children.push_back(build(child_index));
  std::stable_sort(node.children.begin(), node.children.end(), comes_first);
  return node;
}

Run Merger::finish() && {
  run_.root = build(root);
  run_.kernels = build(all_kernels).children;
  std::sort(run_.unfinished_ranks.begin(), run_.unfinished_ranks.end());
  return std::move(run_);
}

}  // namespace kokkos_overlays::cli
