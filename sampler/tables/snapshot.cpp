#include "sampler/tables/snapshot.hpp"

#include <algorithm>
#include <map>

#include "kokkos_overlays/experimental/locks.hpp"
#include "profile/tally.hpp"
#include "sampler/tables/history_rows.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// Sums the shares of a span's row into `row`, and returns their self time.
double sum_span(const Shares& shares, profile::Span& row) {
  profile::Tally tally;
  double self = 0;
  for (const Share& share : shares) {
    profile::Span part;
    part.calls = share.time->calls;
    share.time->store(part);
    tally += profile::Tally(part);
    self += share.time->self;
  }
  tally.store(row);
  return self;
}

void describe_call(const Site& site, const LastMpiCall& last, profile::OpenSpan& row) {
  if (is_collective(site.tag().mpi_kind())) row.collective = true;
  if (last.site != site.index) return;  // The thread has gone on since its tree was read.
  if (const int peer = last.peer; peer >= 0) row.peer = peer;
  if (const int tag = last.tag; tag >= 0) row.tag = tag;
}

}  // namespace

Snapshot::Snapshot(const SharedTables& shared, const std::vector<const ThreadTables*>& threads,
                   Options given)
    : options_(std::move(given)),
      catalog_(shared.catalog),
      tables_(threads),
      memory_(shared.memory.contents(options_.now)),
      sections_(shared.sections.rows(options_.now)),
      metadata_(shared.metadata.values()) {
  // This comes first, so that its working memory is free again.
  if (options_.history != nullptr)
    history_ = options_.history->until(threads, options_.now, options_.moment, options_.usage);
  threads_.reserve(threads.size());
  for (const ThreadTables* thread : threads) {
    // The pairs come first, so that the times cover all of their sites.
    pairs_.push_back(thread->tree.successors().pairs());
    threads_.push_back(measure_thread(thread->tree, thread->open, options_.now, options_.moment,
                                      options_.usage.run_queue_seconds.value_or(0)));
  }
  index_ = RowIndex(threads_, shared.catalog, history_);
}

void Snapshot::locate(profile::Called& row, const Shares& shares) const {
  for (const Share& share : shares) options_.code.locate(row, &share.site());
}

void Snapshot::visit(const Visitor<profile::Region>& visitor) const {
  index_.for_each_row(SpanKind::region, [&](const Shares& shares) {
    profile::Region row;
    row.host_seconds = sum_span(shares, row);
    if (options_.measures_mpi) {
      for (const Share& share : shares)
        row.mpi_seconds = row.mpi_seconds.value_or(0) + share.time->mpi;
    }
    row.path = index_.names_of(shares.first->path);
    row.folded = shares.first->name->is_pattern;
    locate(row, shares);
    visitor(row);
  });
}

void Snapshot::visit(const Visitor<profile::Fence>& visitor) const {
  index_.for_each_row(SpanKind::fence, [&](const Shares& shares) {
    profile::Fence row;
    sum_span(shares, row);
    row.name = shares.first->name->text;
    row.backend = experimental::backend_name(shares.first->site().tag().backend());
    row.regions = index_.names_of(shares.first->path);
    row.folded = shares.first->name->is_pattern;
    locate(row, shares);
    visitor(row);
  });
}

void Snapshot::visit(const Visitor<profile::Copy>& visitor) const {
  index_.for_each_row(SpanKind::copy, [&](const Shares& shares) {
    const SpanTag tag = shares.first->site().tag();
    profile::Copy row;
    row.self_seconds = sum_span(shares, row);
    row.from = index_.space(tag.from_space());
    row.to = index_.space(tag.to_space());
    row.label = shares.first->name->text;
    row.fills = true;
    for (const Share& share : shares) {
      const experimental::Lock lock(tables_[share.thread]->tree.mutex());
      if (const auto& extras = share.site().extras) {
        row.bytes += extras->bytes;
        if (extras->copies_view) row.fills = false;
      }
    }
    row.regions = index_.names_of(shares.first->path);
    row.folded = shares.first->name->is_pattern;
    locate(row, shares);
    visitor(row);
  });
}

void Snapshot::visit(const Visitor<profile::Function>& visitor) const {
  const auto visit_site = [&](const Site& site, PathId path, const Name* kernel) {
    const auto [first, last] = options_.code.functions.equal_range(&site);
    for (auto entry = first; entry != last; ++entry) {
      profile::Function row = entry->second;
      row.regions = index_.names_of(path);
      if (kernel != nullptr) row.kernel = kernel->readable;
      visitor(row);
    }
  };
  visit_site(*threads_.front().spans.front().site, index_.shown(root_path), nullptr);
  index_.for_each_row([&](const Shares& shares) {
    for (const Share& share : shares) {
      const bool is_kernel = share.site().kind() == SpanKind::kernel;
      visit_site(share.site(), share.path, is_kernel ? share.name : nullptr);
    }
  });
}

void Snapshot::visit(const Visitor<profile::Module>& visitor) const {
  std::for_each(options_.code.modules.begin(), options_.code.modules.end(), visitor);
}

void Snapshot::visit(const Visitor<profile::SampleWait>& visitor) const {
  std::map<std::uint32_t, std::pair<std::uint64_t, double>> by_path;
  for (const ThreadTimes& thread : threads_) {
    for (const SiteWait& wait : thread.waits) {
      auto& [calls, seconds] = by_path[index_.shown(wait.path)];
      calls += wait.calls;
      seconds += wait.seconds;
    }
  }
  for (const auto& [path, sums] : by_path) {
    profile::SampleWait row{{}, sums.first, sums.second};
    row.regions = index_.names_of(path);
    visitor(row);
  }
}

void Snapshot::visit(const Visitor<profile::Section>& visitor) const {
  std::for_each(sections_.begin(), sections_.end(), visitor);
}

void Snapshot::visit(const Visitor<profile::Memory>& visitor) const {
  for (MemoryTable::Peak peak : memory_.peaks) {
    peak.row.peak_regions = index_.names_of(index_.shown(peak.path));
    visitor(peak.row);
  }
}

void Snapshot::visit(const Visitor<profile::Allocation>& visitor) const {
  for (const MemoryTable::Label& label : memory_.labels) {
    profile::Called called;
    options_.code.locate(called, label.row);
    visitor({called, *label.space, std::string(label.name->text), label.allocations, label.bytes,
             label.name->is_pattern, label.most_live_bytes, label.frees, label.growth,
             label.most_live_allocations});
  }
}

void Snapshot::visit(const Visitor<profile::OpenSpan>& visitor) const {
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
    for (const OpenCall& call : threads_[thread].open) {
      const SpanKind kind = call.site->kind();
      profile::OpenSpan row;
      row.thread = thread;
      row.kind = info_of(kind).name;
      row.name = text_of(*call.site->row_name, kind);
      if (info_of(kind).has_backend) {
        row.backend = experimental::backend_name(call.site->tag().backend());
      }
      row.regions = index_.names_of(index_.shown(call.site->parent->path));
      row.seconds = call.seconds;
      if (kind == SpanKind::mpi) describe_call(*call.site, tables_[thread]->last_mpi, row);
      visitor(row);
    }
    if (const auto& wait = threads_[thread].open_wait) {
      profile::OpenSpan row;
      row.thread = thread;
      row.kind = info_of(SpanKind::fence).name;
      row.name = profile::sampler_fence_name;
      row.backend = experimental::backend_name(experimental::backend_of(wait->device));
      row.regions = index_.names_of(index_.shown(wait->within->path));
      row.seconds = wait->seconds;
      visitor(row);
    }
  }
}

void Snapshot::visit(const Visitor<profile::Window>& visitor) const {
  visit_rows(history_, index_, options_.measures_mpi, visitor);
}

std::uint64_t Snapshot::calls() const {
  std::uint64_t calls = 0;
  for (const ThreadTimes& thread : threads_) calls += thread.calls;
  return calls;
}

void Snapshot::complete(profile::Header& header) const {
  header.wall_seconds = options_.now;
  header.metadata = metadata_;
  header.counts_successors = true;
  header.overflowed = catalog_.has_overflowed();
  header.breakdown = breakdown_of(threads_.front());
  header.launch_wait_seconds = launch_wait_of(threads_.front());
  header.host_seconds = threads_.front().spans.front().self;
  if (options_.measures_mpi) {
    header.mpi_seconds = std::min(header.breakdown->host, mpi_seconds_of(threads_.front()));
    header.outer_mpi_seconds = threads_.front().spans.front().mpi;
  }
  if (!header.complete) describe_progress(header);
  header.threads = std::max<std::uint64_t>(1, tables_.front()->threads_with_spans);
  for (std::size_t i = 1; i < tables_.size(); ++i) header.threads += tables_[i]->threads_with_spans;
  if (header.watched && options_.moment == Moment::flush) {
    header.idle_seconds = options_.now;
    for (const ThreadTables* thread : tables_) {
      header.idle_seconds = std::min(*header.idle_seconds, thread->open.seconds_idle(options_.now));
    }
  }
  header.launches = header.samples = 0;
  index_.for_each_row(SpanKind::kernel, [&](const Shares& shares) {
    const KernelSamples sum = samples_of(shares);
    header.launches += sum.launches;
    header.samples += sum.count();
  });
}

}  // namespace kokkos_overlays::sampler
