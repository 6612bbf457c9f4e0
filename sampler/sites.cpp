#include "sampler/sites.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "kokkos_overlays/experimental/locks.hpp"
#include "kokkos_overlays/messages.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {

const char* Sites::open_region(std::size_t level) const {
  return open_[level]->exact ? open_[level]->name : inexact_names_[level].c_str();
}

const Path& Sites::current_path(const Catalog& catalog) const {
  return depth_ == 0 ? catalog.root() : *open_[depth() - 1]->path;
}

experimental::Site* Sites::find_known(std::uint64_t context, const char* name) {
  experimental::Site& guess = cache_.guess();
  if (guess.context == (context | pattern_bit) && support::folds_to(name, guess.name))
    return &guess;
  if (experimental::Site* site = cache_.find(context, name)) return site;
  return support::fold_digits(name, pattern_) ? cache_.find(context | pattern_bit, pattern_)
                                              : nullptr;
}

template <class Admit>
auto Sites::unless_refused(std::uint64_t context, const char* name, Admit&& admit)
    -> decltype(admit()) {
  const std::uint64_t hash = scramble(std::hash<std::string_view>()(name), context);
  std::uint64_t& remembered = refused_[hash % refused_.size()];
  if (remembered == hash) return nullptr;
  const auto* admitted = admit();
  if (admitted == nullptr) remembered = hash;
  return admitted;
}

KernelSite& Sites::add_kernel(std::uint64_t context, const Path& path, const Name& name) {
  const std::lock_guard lock(mutex_);
  KernelSite& site = kernels_.emplace_back();
  site.context = context;
  site.name = name.text.c_str();
  site.path = &path;
  site.row_name = &name;
  site.kind = static_cast<KernelKind>((context >> 8U & 0xffU) - 1);
  site.backend = static_cast<std::uint8_t>(context);
  cache_.add(site);
  return site;
}

KernelSite& Sites::find_kernel(std::uint64_t context, const char* name, Catalog& catalog) {
  experimental::Site* site = find_known(context, name);
  if (site == nullptr) {
    const experimental::CriticalSection section;
    const Path& path = current_path(catalog);
    const auto tag = static_cast<std::uint32_t>(context);
    const auto admit = [&] { return catalog.admit_kernel(path, name, tag); };
    if (const Name* row = unless_refused(context, name, admit)) {
      site = &add_kernel(row->is_pattern ? context | pattern_bit : context, path, *row);
    } else {
      // As a pattern with no `#`, it matches no launch's name.
      site = cache_.find(tag | pattern_bit, catalog.other_name().text);
      if (site == nullptr)
        site = &add_kernel(tag | pattern_bit, catalog.root(), catalog.other_name());
    }
  }
  cache_.learn(*site);
  return static_cast<KernelSite&>(*site);
}

KernelSite& Sites::count_kernel(const BeginKernel& event, Catalog& catalog) {
  const std::uint64_t context = context_ | tag_of(event);
  auto* expected = static_cast<KernelSite*>(cache_.confirm(context, event.name));
  KernelSite& site = expected != nullptr ? *expected : find_kernel(context, event.name, catalog);
  site.launches = site.launches + 1;
  return site;
}

RegionSite& Sites::add_region(const char* name, Catalog& catalog) {
  const experimental::CriticalSection section;
  const Path& parent = current_path(catalog);
  const auto admit = [&] { return catalog.admit_region(parent, name); };
  const Path* path =
      &parent != &catalog.other_path() ? unless_refused(context_, name, admit) : nullptr;
  RegionSite& site = path != nullptr ? regions_.emplace_back() : other_region_;
  site.path = path != nullptr ? path : &catalog.other_path();
  site.inner_context = std::uint64_t{site.path->id} << path_shift;
  site.exact = path != nullptr && !path->name->is_pattern;
  if (path != nullptr) {
    site.context = site.exact ? context_ : context_ | pattern_bit;
    site.name = path->name->text.c_str();
    cache_.add(site);
  }
  return site;
}

RegionSite& Sites::find_region(const char* name, Catalog& catalog) {
  experimental::Site* known = find_known(context_, name);
  RegionSite& site =
      known != nullptr ? static_cast<RegionSite&>(*known) : add_region(name, catalog);
  if (!site.exact) inexact_names_[depth_] = name;
  cache_.learn(site);
  return site;
}

void Sites::push(const char* name, Catalog& catalog) {
  if (depth_ >= deepest_path) return push_too_deep(name);
  if (!push_expected(name)) enter(find_region(name, catalog));
}

void Sites::push_too_deep(const char* name) {
  ++depth_;
  static std::atomic<bool> warned{false};
  if (warned.load(std::memory_order_relaxed) || warned.exchange(true)) return;
  // A pop carries no name, so any region pushed lately may be the one that lacks its pop.
  std::vector<std::string> suspects;
  const auto suspect = [&](const std::string& region) {
    if (std::find(suspects.begin(), suspects.end(), region) == suspects.end()) {
      suspects.push_back(region);
    }
  };
  suspect(open_[deepest_path - 1]->path->name->text);
  suspect(name);
  constexpr std::size_t recent = 8;
  for (std::size_t i = regions_.size(); i > 0 && regions_.size() - i < recent; --i) {
    suspect(regions_[i - 1].name);
  }
  warn("more than " + std::to_string(deepest_path) +
       " regions are open, and paths are cut there. A pop is probably missing for one of: " +
       support::quote_some(suspects, recent) + ".");
}

}  // namespace kokkos_overlays::sampler
