// The snapshot's tables of MPI calls, and the keys that tell where a rank is among them.
#include <map>
#include <tuple>

#include "kokkos_overlays/experimental/locks.hpp"
#include "profile/tally.hpp"
#include "sampler/tables/snapshot.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// For each kernel, the one that nearly always came next when an MPI call stood between them.
std::map<std::uint32_t, std::uint32_t> usual_successors(const std::vector<Successors::Pair>& pairs,
                                                        const ThreadTimes& thread) {
  std::map<std::uint32_t, std::map<std::uint32_t, std::uint64_t>> counts;
  for (const Successors::Pair& pair : pairs) {
    // A pair names only the first copy or MPI call between its kernels.
    if (thread.spans[pair.barrier].site->barrier == profile::Barrier::transfer)
      counts[pair.kernel][pair.next] += pair.count;
  }
  std::map<std::uint32_t, std::uint32_t> usual;
  for (const auto& [kernel, successors] : counts) {
    std::uint64_t all = 0;
    for (const auto& successor : successors) all += successor.second;
    for (const auto& [next, count] : successors) {
      if (10 * count >= 9 * all) usual[kernel] = next;
    }
  }
  return usual;
}

}  // namespace

void MpiCounts::store(profile::MpiCall& row) const {
  for (std::size_t index = 0; index < classes; ++index) {
    if (sizes_[index].calls == 0) continue;
    profile::SizeClass& size = row.sizes.emplace_back();
    if (index != unknown) size.most_bytes = std::uint64_t{1} << (index - 1) >> 1U;
    size.calls = sizes_[index].calls;
    size.fastest_seconds = sizes_[index].fastest;
  }
  if (!row.sizes.empty() && row.sizes.front().most_bytes) row.bytes = bytes_;
}

void Snapshot::visit(const Visitor<profile::MpiCall>& visitor) const {
  index_.for_each_row(SpanKind::mpi, [&](const Shares& shares) {
    profile::RowSum<profile::MpiCall> sum;
    for (const Share& share : shares) {
      profile::MpiCall part;
      part.name = share.name->text;
      part.kind = name_of(share.site().tag().mpi_kind());
      part.regions = index_.names_of(share.path);
      options_.code.locate(part, &share.site());
      part.calls = share.time->calls;
      share.time->store(part);
      const SpanKind around = threads_[share.thread].spans[share.time->holder].site->kind();
      const bool is_host_code = around == SpanKind::region || around == SpanKind::root;
      part.self_seconds = is_host_code ? share.time->self : 0;
      const experimental::Lock lock(tables_[share.thread]->tree.mutex());
      if (const MpiCounts* counts = share.site().mpi()) counts->store(part);
      sum.add(part);
    }
    visitor(sum.row());
  });
}

void Snapshot::visit(const Visitor<profile::MpiPlace>& visitor) const {
  using Place = std::pair<std::string_view, std::string_view>;
  std::map<Place, profile::RowSum<profile::MpiPlace>> sums;
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
    const auto& spans = threads_[thread].spans;
    const auto name_at = [&](std::uint32_t site) {
      return site == 0 ? std::string_view() : spans[site].site->row_name->readable;
    };
    std::map<std::uint32_t, std::uint32_t> next =
        usual_successors(pairs_[thread], threads_[thread]);
    for (const HostTime& span : spans) {
      if (span.site->kind() != SpanKind::mpi) continue;
      const experimental::Lock lock(tables_[thread]->tree.mutex());
      if (span.site->mpi() == nullptr) continue;
      const bool is_poll = span.site->tag().mpi_kind() == support::MpiKind::poll;
      for (const auto& [kernel, place] : span.site->mpi()->places) {
        if (kernel >= spans.size() || span.calls == 0) continue;  // It is newer than the snapshot.
        const std::uint64_t calls = std::min<std::uint64_t>(place.calls, span.calls);
        const double share = static_cast<double>(calls) / static_cast<double>(span.calls);
        profile::Called called;
        options_.code.locate(called, &place);
        sums[{span.site->name, name_at(kernel)}].add(
            {called, span.site->name, std::string(name_at(kernel)),
             std::string(name_at(next[kernel])), calls,
             is_poll ? share * span.seconds : double{place.seconds}});
      }
    }
  }
  for (const auto& [key, sum] : sums) visitor(sum.row());
}

void Snapshot::describe_progress(profile::Header& header) const {
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
    const ThreadTables& tables = *tables_[thread];
    const auto& spans = threads_[thread].spans;
    const auto note = [&](std::optional<std::string>& name, std::uint32_t site) {
      if (!name && site > 0 && site < spans.size())
        name = text_of(*spans[site].site->row_name, spans[site].site->kind());
    };
    note(header.last_kernel, tables.tree.successors().last_kernel());
    note(header.last_mpi_call, tables.last_mpi.site);
    for (const HostTime& span : spans) {
      if (span.site->kind() == SpanKind::mpi && is_collective(span.site->tag().mpi_kind()))
        header.collective_calls = header.collective_calls.value_or(0) + span.calls;
    }
  }
  if (options_.measures_mpi) header.collective_calls = header.collective_calls.value_or(0);
}

}  // namespace kokkos_overlays::sampler
