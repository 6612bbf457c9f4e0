// All that the sampler records.
#pragma once

#include <cstdint>

#include "sampler/tables/catalog.hpp"
#include "sampler/tables/memory.hpp"
#include "sampler/tables/metadata.hpp"
#include "sampler/tables/open_spans.hpp"
#include "sampler/tables/sections.hpp"

namespace kokkos_overlays::sampler {

struct ThreadTables {
  SpanTree tree;
  OpenSpans open{tree};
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
