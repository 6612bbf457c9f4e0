// All that the sampler records.
#pragma once

#include <cstdint>

#include "sampler/tables/catalog.hpp"
#include "sampler/tables/memory.hpp"
#include "sampler/tables/metadata.hpp"
#include "sampler/tables/open_spans.hpp"
#include "sampler/tables/sections.hpp"

namespace kokkos_overlays::sampler {

/// The thread's open MPI call, or else its last.
struct LastMpiCall {
  experimental::Relaxed<std::uint32_t> site;
  experimental::Relaxed<int> peer;
  experimental::Relaxed<int> tag;
};

struct ThreadTables {
  SpanTree tree;
  OpenSpans open{tree};
  LastMpiCall last_mpi;
  /// How many of the threads that have had these tables had spans, and whether this one is among
  /// them.
  experimental::Relaxed<std::uint64_t> threads_with_spans;
  bool is_counted = false;
};

struct SharedTables {
  explicit SharedTables(std::uint64_t max_rows)
      : catalog(max_rows), memory(max_rows), sections(max_rows) {}

  Catalog catalog;
  MemoryTable memory;
  SectionTable sections;
  MetadataTable metadata;
};

}  // namespace kokkos_overlays::sampler
