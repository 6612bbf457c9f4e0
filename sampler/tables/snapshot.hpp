// All tables at one moment, as the rows of a profile.
//
// Rows are made one at a time, when they are visited, because their texts would take several times
// the memory of the tables. For the same reason the samples of picks are read only then.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "profile/profile.hpp"
#include "sampler/tables/code_rows.hpp"
#include "sampler/tables/row_index.hpp"
#include "sampler/tables/tables.hpp"

namespace kokkos_overlays::sampler {

/// Long launches are the likeliest to be disturbed, so the samples of such a row run low.
inline bool lost_many_samples(const profile::Row& row) {
  return 20 * row.unused_samples > row.samples + row.unused_samples;
}

class Snapshot {
 public:
  struct Options {
    double now = 0;
    Moment moment = Moment::flush;
    bool fenced = false;  ///< Picks of device kernels are fenced.
    History* history = nullptr;
    profile::WindowUsage usage = {};  ///< Since the start.
    bool measures_mpi = false;
    CodeRows code = {};  ///< It must be no newer than the snapshot.
  };

  /// The first of `threads` initialized Kokkos. All of them may go on running.
  Snapshot(const SharedTables& shared, const std::vector<const ThreadTables*>& threads,
           Options given);

  /// Sets the keys that follow from the tables.
  void complete(profile::Header& header) const;

  /// The calls of all spans.
  std::uint64_t calls() const;

  template <class Row>
  using Visitor = std::function<void(const Row&)>;
  /// The rows of one kernel's name are consecutive.
  void visit(const Visitor<profile::Row>& visitor) const;
  void visit(const Visitor<profile::Region>& visitor) const;
  void visit(const Visitor<profile::Section>& visitor) const;
  void visit(const Visitor<profile::Fence>& visitor) const;
  void visit(const Visitor<profile::Copy>& visitor) const;
  void visit(const Visitor<profile::MpiCall>& visitor) const;
  void visit(const Visitor<profile::MpiPlace>& visitor) const;
  void visit(const Visitor<profile::Function>& visitor) const;
  void visit(const Visitor<profile::Module>& visitor) const;
  void visit(const Visitor<profile::SampleWait>& visitor) const;
  void visit(const Visitor<profile::Successor>& visitor) const;
  void visit(const Visitor<profile::Memory>& visitor) const;
  void visit(const Visitor<profile::Allocation>& visitor) const;
  void visit(const Visitor<profile::OpenSpan>& visitor) const;
  void visit(const Visitor<profile::Window>& visitor) const;

  template <class Row, class Function>
  void for_each(Function&& function) const {
    visit(Visitor<Row>(std::forward<Function>(function)));
  }

 private:
  /// The samples behind one kernel row.
  struct KernelSamples {
    Samples samples;
    std::uint64_t launches = 0;
    std::uint64_t picks = 0;
    std::uint64_t unused_samples = 0;

    /// A running thread may have added samples since its launches were read.
    std::uint64_t count() const { return std::min(samples.count(), launches); }
  };

  void locate(profile::Called& row, const Shares& shares) const;
  KernelSamples samples_of(const Shares& shares) const;
  void describe_picks(const KernelSamples& sum, profile::Row& row) const;
  void describe_progress(profile::Header& header) const;

  Options options_;
  const Catalog& catalog_;
  std::vector<const ThreadTables*> tables_;
  std::vector<ThreadTimes> threads_;
  std::vector<std::vector<Successors::Pair>> pairs_;  ///< By thread.
  MemoryTable::Contents memory_;
  std::vector<profile::Section> sections_;
  std::map<std::string, std::string> metadata_;
  History::Contents history_;
  RowIndex index_;
};

}  // namespace kokkos_overlays::sampler
