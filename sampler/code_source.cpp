#include "sampler/code_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "support/names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

using probes::cpu::Address;
using probes::cpu::Module;

// These keep a profile small. The rest of each span's samples are in its row `(other)`.
constexpr std::size_t most_function_rows = 400;
constexpr std::size_t most_addresses = 1024;
/// A flush opens a module's file again only if this share of all samples lacks a name there, so a
/// long job soon opens none.
constexpr double share_worth_a_file = 0.01;

using Symbol = std::pair<const Module*, const std::string*>;

std::string name_of(const Symbol& symbol) {
  return symbol.second != nullptr ? support::function_name(*symbol.second)
                                  : std::string(profile::unknown_function);
}

/// Lists each module that an address refers to.
class ModuleList {
 public:
  std::string text_of(const Address& address) {
    const auto [entry, is_new] = rows_.try_emplace(address.module);
    profile::Module& row = entry->second;
    if (is_new) {
      row.path = address.module->path;
      for (const char byte : address.module->build_id)
        row.build_id += fmt::format("{:02x}", static_cast<unsigned char>(byte));
      row.id = fmt::format(
          "{:08x}", static_cast<std::uint32_t>(support::stable_hash(row.path + row.build_id)));
    }
    return profile::address_text(row.id, address.offset);
  }

  std::vector<profile::Module> rows() const {
    std::vector<profile::Module> rows;
    rows.reserve(rows_.size());
    for (const auto& entry : rows_) rows.push_back(entry.second);
    return rows;
  }

 private:
  std::map<const Module*, profile::Module> rows_;
};

using Entry = probes::cpu::Histogram::Counts::value_type;

struct SampledFunction {
  std::optional<Symbol> symbol;  ///< It is empty for the addresses that have not been looked up.
  std::uint64_t samples = 0;
  std::vector<const Entry*> entries;
};

/// The fewest samples with which an address is listed.
std::uint64_t least_listed(const probes::cpu::Histogram::Counts& counts) {
  if (counts.size() <= most_addresses) return 1;
  std::vector<std::uint64_t> sizes;
  sizes.reserve(counts.size());
  for (const Entry& entry : counts) sizes.push_back(entry.second);
  std::nth_element(sizes.begin(), sizes.begin() + most_addresses, sizes.end(), std::greater<>());
  return sizes[most_addresses] + 1;
}

void add_rows(const std::vector<SampledFunction>& functions, const CodeRecorder::Contents& contents,
              ModuleList& modules, CodeRows& rows) {
  const std::uint64_t least = least_listed(contents.counts);
  std::map<const void*, profile::Function> others;
  const auto keep = [&](std::map<const void*, profile::Function>& by_site) {
    for (auto& [site, row] : by_site) {
      row.seconds = static_cast<double>(row.samples) / static_cast<double>(contents.rate);
      rows.functions.emplace(static_cast<const Site*>(site), std::move(row));
    }
  };
  for (const auto& [symbol, total, entries] : functions) {
    const bool is_listed = symbol && rows.functions.size() < most_function_rows;
    const std::string name = is_listed ? name_of(*symbol) : std::string(profile::other_name);
    std::map<const void*, profile::Function> own;
    for (const Entry* entry : entries) {
      const auto& [site, address] = entry->first;
      profile::Function& row = (is_listed ? own : others)[site];
      row.name = name;
      row.samples += entry->second;
      if (!is_listed || address.module == nullptr) continue;
      row.module = address.module->path;
      if (entry->second >= least)
        row.addresses.push_back({modules.text_of(address), entry->second});
    }
    keep(own);
  }
  keep(others);
}

}  // namespace

void CodeSource::find_names(const CodeRecorder::Contents& contents, bool is_final) {
  struct Wanted {
    std::set<std::uint64_t> offsets;
    double samples = 0;
  };
  std::map<const Module*, Wanted> wanted;
  std::map<Address, const std::string*> known;
  const auto want = [&](const Address& address, double samples) {
    const auto old = symbol_at_.find(address);
    if (old != symbol_at_.end() || address.module == nullptr) {
      known[address] = address.module != nullptr ? old->second : nullptr;
      return;
    }
    if (auto function = functions_.upper_bound(address); function != functions_.begin()) {
      const auto& [begin, symbol] = *--function;
      if (begin.module == address.module && address.offset < symbol.end) {
        known[address] = &symbol.name;
        return;
      }
    }
    wanted[address.module].offsets.insert(address.offset);
    wanted[address.module].samples += samples;
  };
  double all = 0;
  for (const auto& [key, samples] : contents.counts) {
    want(key.second, static_cast<double>(samples));
    all += static_cast<double>(samples);
  }
  for (const Address& address : contents.latest) want(address, all);

  for (const auto& [module, lacking] : wanted) {
    if (!is_final && lacking.samples < share_worth_a_file * all) continue;
    const std::vector<std::uint64_t> offsets(lacking.offsets.begin(), lacking.offsets.end());
    for (const std::uint64_t offset : offsets) known[{module, offset}] = nullptr;
    std::uint64_t bytes = 0;
    for (probes::cpu::Symbol& symbol : probes::cpu::find_symbols(*module, offsets, bytes)) {
      const Address begin{module, symbol.begin};
      const auto end = known.lower_bound({module, symbol.end});
      const std::string& name = (functions_[begin] = std::move(symbol)).name;
      for (auto at = known.lower_bound(begin); at != end; ++at) at->second = &name;
    }
    bytes_read_ += bytes;
  }
  symbol_at_ = std::move(known);
}

std::optional<std::string> CodeSource::most_frequent(const std::vector<Address>& samples) const {
  std::map<Symbol, int> counts;
  for (const Address& address : samples) ++counts[{address.module, symbol_at_.at(address)}];
  const auto most =
      std::max_element(counts.begin(), counts.end(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  if (most == counts.end() || most->first.first == nullptr) return std::nullopt;
  return profile::function_label(name_of(most->first), most->first.first->path);
}

CodeRows CodeSource::take(profile::Header& header, bool is_final, bool is_stuck) {
  CodeRecorder::Contents contents = recorder_.contents();
  if (contents.rate > 0) header.cpu_rate = contents.rate;
  header.cpu_missed = contents.missed;
  header.cost_seconds += contents.cost_seconds;
  if (!is_stuck) contents.latest.clear();
  find_names(contents, is_final);
  header.last_function = most_frequent(contents.latest);

  std::map<std::optional<Symbol>, SampledFunction> by_symbol;
  for (const Entry& entry : contents.counts) {
    std::optional<Symbol> symbol;
    if (const auto found = symbol_at_.find(entry.first.second); found != symbol_at_.end())
      symbol.emplace(found->first.module, found->second);
    SampledFunction& function = by_symbol[symbol];
    function.symbol = symbol;
    function.samples += entry.second;
    function.entries.push_back(&entry);
  }
  std::vector<SampledFunction> functions;
  functions.reserve(by_symbol.size());
  for (auto& entry : by_symbol) functions.push_back(std::move(entry.second));
  std::sort(functions.begin(), functions.end(),
            [](const auto& a, const auto& b) { return a.samples > b.samples; });

  CodeRows rows;
  ModuleList modules;
  add_rows(functions, contents, modules, rows);
  for (const auto& [owner, stack] : contents.call_stacks) {
    for (const Address& frame : stack) rows.call_stacks[owner].push_back(modules.text_of(frame));
  }
  rows.modules = modules.rows();
  return rows;
}

}  // namespace kokkos_overlays::sampler
