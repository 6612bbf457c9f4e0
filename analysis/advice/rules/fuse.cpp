// fuse: short kernels that nearly always follow each other, with nothing between them.
#include <algorithm>
#include <map>
#include <queue>
#include <utility>

#include "analysis/advice/rules.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::analysis::advice {
namespace {

using profile::Row;
using support::format_duration;

/// Beyond this, a launch is two percent of the kernel at most.
constexpr double longest_short_kernel = 250e-6;
constexpr double nearly_always = 0.9;
/// If the host always takes this long between two launches, it does other work there.
constexpr double longest_gap = 20e-6;

struct Member {
  const Row* row;
  double visits;  ///< Its launches, of which those that directly repeat it do not count.

  double launches_per_visit() const { return static_cast<double>(row->launches) / visits; }
};

struct Chain {
  std::vector<Member> members;  ///< It is empty once the chain has become part of another.
  double passes = 0;            ///< At least so often the program went through all of it.

  double launches_per_pass() const {
    double launches = 0;
    for (const Member& member : members) launches += member.launches_per_visit();
    return launches;
  }
  double launches_saved() const { return passes * (launches_per_pass() - 1); }
};

struct Link {
  const Row* from;
  const Row* to;
  double count;
};

bool is_fusable(const Row* row, const Context& context) {
  return row != nullptr && context.is_repeated(row->launches) && row->seconds &&
         context.work_per_launch(*row) <= longest_short_kernel && !row->holds_kernels &&
         !is_internal(row->name) && row->name != profile::other_name;
}

/// The next kernel usually needs the result of a reduction or a scan, so these end a chain. Kokkos
/// 3.4 does not report the fence that would show it.
std::vector<Link> direct_links(const Context& context) {
  std::vector<Link> links;
  for (const profile::Successor& pair : context.tables.successors) {
    const Row* from = context.first_of(pair);
    const Row* to = context.next_of(pair);
    if (pair.between.empty() && pair.kind == "for" && pair.backend == pair.next_backend &&
        pair.least_gap_seconds.value_or(0) < longest_gap && is_fusable(from, context) &&
        is_fusable(to, context)) {
      links.push_back({from, to, static_cast<double>(pair.count)});
    }
  }
  return links;
}

/// Joins the two chains with the largest saving, recomputes their neighbours, and repeats.
class ChainBuilder {
 public:
  explicit ChainBuilder(const std::vector<Link>& links) {
    // A kernel that repeats itself is a chain from the start.
    for (const auto& [from, to, count] : links) {
      const auto launches = static_cast<double>(from->launches);
      if (from == to && count >= launches / 4) add(from, std::max(1.0, launches - count));
    }
    for (const Link& link : links) {
      if (link.from == link.to) continue;
      const Node& from = add(link.from, static_cast<double>(link.from->launches));
      const Node& to = add(link.to, static_cast<double>(link.to->launches));
      if (link.count < nearly_always * std::max(from.visits, to.visits)) continue;
      nodes_[link.from].out = nodes_[link.to].in = &link;
      offer(&link);
    }
  }

  std::vector<Chain> build() && {
    while (!queue_.empty()) {
      const auto [gain, link] = queue_.top();
      queue_.pop();
      // An entry is out of date if one of its chains has grown since. Rounding may differ as well.
      if (gain_of(*link) >= gain * (1 - 1e-9)) join(*link);
    }
    const auto saves_nothing = [](const Chain& chain) { return chain.launches_saved() <= 0; };
    chains_.erase(std::remove_if(chains_.begin(), chains_.end(), saves_nothing), chains_.end());
    return std::move(chains_);
  }

 private:
  struct Node {
    std::size_t chain = 0;
    double visits = 0;
    const Link* in = nullptr;
    const Link* out = nullptr;
  };

  const Node& add(const Row* row, double visits) {
    const auto [node, is_new] = nodes_.try_emplace(row, Node{chains_.size(), visits});
    if (is_new) chains_.push_back({{{row, visits}}, visits});
    return node->second;
  }

  /// The passes that leave either chain early may all be different ones.
  double passes_through(const Link& link) const {
    const Node& from = nodes_.at(link.from);
    const Node& to = nodes_.at(link.to);
    return std::min(link.count, from.visits) - (from.visits - chains_[from.chain].passes) -
           (to.visits - chains_[to.chain].passes);
  }

  /// The launches that joining saves, beyond those that the two chains save apart.
  double gain_of(const Link& link) const {
    const Chain& left = chains_[nodes_.at(link.from).chain];
    const Chain& right = chains_[nodes_.at(link.to).chain];
    // A link within one chain leads back to the start of the program's loop.
    if (&left == &right || left.members.back().row != link.from ||
        right.members.front().row != link.to) {
      return 0;
    }
    return passes_through(link) * (left.launches_per_pass() + right.launches_per_pass() - 1) -
           left.launches_saved() - right.launches_saved();
  }

  void offer(const Link* link) {
    const double gain = link != nullptr ? gain_of(*link) : 0;
    if (gain > 0) queue_.emplace(gain, link);
  }

  void join(const Link& link) {
    const std::size_t index = nodes_[link.from].chain;
    Chain& left = chains_[index];
    left.passes = passes_through(link);
    for (const Member& member : std::exchange(chains_[nodes_[link.to].chain], {}).members) {
      left.members.push_back(member);
      nodes_[member.row].chain = index;
    }
    offer(nodes_[left.members.front().row].in);
    offer(nodes_[left.members.back().row].out);
  }

  std::vector<Chain> chains_;
  std::map<const Row*, Node> nodes_;
  std::priority_queue<std::pair<double, const Link*>> queue_;
};

std::string whole(double count) { return support::format_fixed(count, 0); }

std::string describe_order(const Chain& chain, const std::vector<std::string>& names) {
  const std::string launches = whole(chain.passes * chain.launches_per_pass());
  if (names.size() == 1) {
    return support::quote_name(names[0]) + " is launched " + launches + " times, and " +
           whole(chain.launches_saved()) + " of those launches directly follow another of it.";
  }
  return support::quote_some(names, 8) + " ran directly after one another " + whole(chain.passes) +
         " times, in " + launches + " launches.";
}

std::string action_for(const Chain& chain, bool on_device) {
  std::string action = "Write the bodies of these kernels one after another in a single ";
  const std::string& last = chain.members.back().row->kind;
  action += last == "reduce" || last == "scan" ? "parallel_" + last + "." : "parallel_for.";
  if (chain.members.size() == 1) {
    action =
        "Do the work of consecutive launches in one parallel_for, for example by moving the loop "
        "around the kernel into it.";
  }
  if (std::any_of(chain.members.begin(), chain.members.end(),
                  [](const Member& member) { return is_from_library(member.row->name); })) {
    action = "Replace the library calls that launch these kernels with one kernel of your own.";
  }
  action +=
      " Check first that no index needs what an earlier launch wrote at another index, because a "
      "profile cannot show data dependences.";
  if (on_device) action += " If one does, submit the launches together as a Kokkos::Graph.";
  if (chain.members.size() == 1) return action;
  return action +
         " Join only those that loop over the same range, which a profile cannot show either. Pass "
         "values from one part to the next in local variables, and not through Views: that can "
         "save more than the launches, and without it the fused kernel can even be slower.";
}

Advice advice_for(const Chain& chain, const Context& context) {
  Advice advice;
  const Row& first = *chain.members.front().row;
  advice.regions = first.regions;
  double work = 0;
  for (const Member& member : chain.members) {
    advice.subjects.push_back(member.row->name);
    advice.regions = common_regions(advice.regions, member.row->regions);
    work += chain.passes * member.launches_per_visit() * context.work_per_launch(*member.row);
  }
  const auto [cost, measured] = context.launch_cost(first.backend);
  const bool on_device = profile::is_device(first.backend);
  const double launches = chain.passes * chain.launches_per_pass();
  const double overhead = chain.launches_saved() * cost;
  // The host launches while the device works, so only what the device waits for can be saved.
  advice.saving_seconds = on_device ? std::clamp(launches * cost - work, 0.0, overhead) : overhead;
  advice.evidence = describe_order(chain, advice.subjects) + " Fusing saves " +
                    whole(chain.launches_saved()) + " launches of " + format_duration(cost) +
                    (measured ? " each, which is what the quickest launch of this run cost."
                              : " each, an assumed cost, since this run had no launch so quick.") +
                    " The kernels themselves take " + format_duration(work) + ".";
  if (advice.saving_seconds < overhead / 2) {
    advice.evidence += " The device is busy with them during most of the launches.";
  }
  advice.action = action_for(chain, on_device);
  return advice;
}

}  // namespace

std::vector<Advice> find_chains(Context& context) {
  const std::vector<Link> links = direct_links(context);
  std::vector<Advice> found;
  for (const Chain& chain : ChainBuilder(links).build())
    found.push_back(advice_for(chain, context));
  return found;
}

}  // namespace kokkos_overlays::analysis::advice
