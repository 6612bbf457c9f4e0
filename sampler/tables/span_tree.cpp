#include "sampler/tables/span_tree.hpp"

#include <vector>

#include "kokkos_overlays/experimental/locks.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {

namespace {

/// The seed follows from the kernel's row. Its exact value is kept from release to release, so that
/// a given SEED goes on picking the same launches.
std::uint32_t pick_seed(const Site& kernel) {
  const std::uint64_t path = kernel.path == root_path ? 0 : kernel.path + 1;
  const std::uint64_t kind = static_cast<std::uint64_t>(kernel.tag().kernel_kind()) + 1;
  const std::uint64_t row =
      path << 32U | (kernel.is_exact() ? 0 : 1U << 16U) | kind << 8U | kernel.tag().backend();
  return experimental::SiteCache::hash_of(row, kernel.name);
}

profile::Barrier barrier_of(const Site& site) {
  const profile::SpanKindInfo& kind = info_of(site.kind());
  if (kind.barrier != profile::Barrier::wait) return kind.barrier;
  if (!site.on_device) return profile::Barrier::idle;
  // Within a launch, SYCL waits for a buffer for the functor. The last three launches run on.
  const bool for_buffer = support::contains(site.name, "SYCLInternal::USMObject fence");
  return for_buffer ? profile::Barrier::none : kind.barrier;
}

}  // namespace

SpanTree::SpanTree() {
  Site& root = sites_.emplace_back();
  root.context = 0;
  current_ = &root;
}

const char* SpanTree::region_name(std::size_t level) const {
  const Site* site = regions_[level];
  return site != nullptr && site->is_exact() ? site->name : inexact_names_[level].c_str();
}

SiteExtras& SpanTree::extras_of(Site& site) {
  if (!site.extras) {
    const experimental::Lock lock(mutex_);
    site.extras = std::make_unique<SiteExtras>();
  }
  return *site.extras;
}

std::uint8_t SpanTree::space_number(const Space& space, Catalog& catalog) {
  if (const std::optional<std::uint8_t> known = known_space(space)) return *known;
  const std::uint8_t number = catalog.space_number(space.view());
  // A name that fills the whole array has no terminator to compare.
  if (number < UINT8_MAX && space.view().size() < sizeof space.name)
    spaces_.emplace_back(space_names_.store(space.view()).data(), number);
  return number;
}

PickedKernel& SpanTree::picks_of(Site& kernel) {
  SiteExtras& extras = extras_of(kernel);
  if (!extras.picked) {
    const experimental::Lock lock(mutex_);
    extras.picked = std::make_unique<PickedKernel>(mutex_);
    extras.picked->picks.seed = pick_seed(kernel);
    extras.picked->picks.may_be_one_off = kernel.is_late;
  }
  return *extras.picked;
}

MpiCounts& SpanTree::mpi_counts_of(Site& call) {
  SiteExtras& extras = extras_of(call);
  if (!extras.mpi) {
    const experimental::Lock lock(mutex_);
    extras.mpi = std::make_unique<MpiCounts>();
  }
  return *extras.mpi;
}

experimental::Site* SpanTree::find_known(std::uint64_t context, const char* name) {
  if (experimental::Site* expected = cache_.peek(context, name)) return expected;
  experimental::Site& guess = cache_.guess();
  if (guess.context == (context | Site::pattern_bit) && support::folds_to(name, guess.name)) {
    return &guess;
  }
  if (experimental::Site* site = cache_.find(context, name)) return site;
  return support::fold_digits(name, pattern_) ? cache_.find(context | Site::pattern_bit, pattern_)
                                              : nullptr;
}

Site& SpanTree::add(std::uint64_t context, const Catalog::Admission& row) {
  const experimental::Lock lock(mutex_);
  Site& parent = current();
  Site& site = sites_.emplace_back();
  site.context = context;
  site.name = row.name->text.data();
  site.row_name = row.name;
  site.is_late = row.is_late;
  site.on_device = !experimental::is_synchronous(site.tag().backend());
  site.barrier = barrier_of(site);
  site.path = row.path;
  site.parent = &parent;
  has_children_.push_back(false);
  has_children_[parent.index] = true;
  site.index = static_cast<std::uint32_t>(sites_.size() - 1);
  site.depth = parent.depth + 1;
  site.nesting = parent.nesting +
                 (site.kind() != SpanKind::region && parent.nesting < deepest_nesting ? 1 : 0);
  cache_.add(site);
  return site;
}

Site& SpanTree::admit(SpanTag tag, const char* name, Catalog& catalog) {
  const std::uint64_t context = context_of(current(), tag);
  const std::uint64_t hash = scramble(std::hash<std::string_view>()(name), context);
  std::uint64_t& refused = refused_[hash % refused_.size()];
  if (refused != hash) {
    const Catalog::Admission row = catalog.admit(current().path, tag, name);
    if (row.name != nullptr)
      return add(row.name->is_pattern ? context | Site::pattern_bit : context, row);
    refused = hash;
  }
  // As a pattern with no `#`, the name `(other)` matches no call's name.
  const Name& other = catalog.other_name();
  if (auto* known = cache_.find(context | Site::pattern_bit, other.text))
    return static_cast<Site&>(*known);
  const bool is_region = tag.kind() == SpanKind::region;
  return add(context | Site::pattern_bit,
             {&other, is_region ? catalog.other_path(current().path) : current().path});
}

Site& SpanTree::find(SpanTag tag, const char* name, Catalog& catalog) {
  experimental::Site* known = find_known(context_of(current(), tag), name);
  Site& site = known != nullptr ? static_cast<Site&>(*known) : admit(tag, name, catalog);
  cache_.learn(site);
  return site;
}

Site& SpanTree::enter(SpanTag tag, const char* name, Catalog& catalog) {
  if (current().nesting >= deepest_nesting) {
    while (current().kind() != SpanKind::region && current().parent != nullptr) abandon_current();
  }
  const std::uint32_t history = cache_.history();
  Site& site = find(tag, name, catalog);
  descend(site);
  if (tag.kind() == SpanKind::kernel && !successors_.try_count(site.index, history))
    successors_.count(site.index, history);
  note_barrier(site);
  return site;
}

Site* SpanTree::push(const char* name, Catalog& catalog) {
  if (regions_.full()) {
    warn_of_depth(name);
    regions_.push(nullptr);
    return nullptr;
  }
  Site* const* outer = regions_.top();
  const bool in_other =
      outer != nullptr && (*outer == nullptr || (*outer)->row_name == &catalog.other_name());
  Site* site = in_other ? nullptr : &find(SpanTag::region(), name, catalog);
  if (site == nullptr || !site->is_exact()) inexact_names_[regions_.size()] = name;
  if (site != nullptr) descend(*site);
  regions_.push(site);
  return site;
}

void SpanTree::push_uncounted(const char* name) {
  if (!regions_.full()) inexact_names_[regions_.size()] = name;
  regions_.push(nullptr);
}

Site* SpanTree::pop() {
  Site* const* top = regions_.pop();
  return top != nullptr ? *top : nullptr;
}

Site* SpanTree::find_open_kernel(std::uint64_t id) const {
  for (Site* site = current_; site != nullptr; site = site->parent) {
    const bool open = site->kind() == SpanKind::kernel && !ended_[site->depth];
    if (open && site->open_id == id) return site;
  }
  return nullptr;
}

/// Leaves the current span, and with it those around it that have already ended.
void SpanTree::ascend() {
  do {
    current().slow_end = false;
    ended_[current().depth] = false;
    current_ = current().parent;
  } while (ended_[current().depth]);
}

void SpanTree::abandon_current() {
  current().irregular = true;
  ascend();
}

void SpanTree::leave(Site& site) {
  // An exception skips the ends of kernels, but a scoped region is popped all the same.
  if (site.kind() == SpanKind::region) {
    while (current_ != &site) abandon_current();
  }
  note_end_of_barrier(site.kind(), site);
  if (current_ == &site) return ascend();
  // The spans within it may yet end, so it stays on the path until they have.
  site.irregular = true;
  ended_[site.depth] = true;
  for (Site* inner = current_; inner != &site; inner = inner->parent) inner->slow_end = true;
}

void SpanTree::abandon_all() {
  regions_.clear();
  successors_.restart();
  while (current().parent != nullptr) abandon_current();
}

void SpanTree::warn_of_depth(const char* name) const {
  static Once once;
  if (!once.first()) return;
  std::vector<std::string> suspects{region_name(deepest_path - 1), name};
  constexpr std::size_t most_sites_searched = 64;
  for (std::size_t i = sites_.size(); i > 0 && sites_.size() - i < most_sites_searched; --i) {
    if (sites_[i - 1].kind() == SpanKind::region) suspects.emplace_back(sites_[i - 1].name);
  }
  warn(experimental::describe_missing_pop(deepest_path, "paths are cut there", suspects));
}

}  // namespace kokkos_overlays::sampler
