// The allocations of each label, and the peak of each memory space.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "kokkos_overlays/events.hpp"
#include "kokkos_overlays/experimental/site_cache.hpp"
#include "profile/profile.hpp"
#include "sampler/tables/address_map.hpp"
#include "sampler/tables/catalog.hpp"
#include "sampler/tables/page_allocator.hpp"
#include "sampler/tables/trend.hpp"
#include "sampler/timers/clock.hpp"

namespace kokkos_overlays::sampler {

/// All threads share it.
class MemoryTable {
 public:
  /// Beyond so many live allocations, addresses are no longer kept, and a free is taken at its
  /// word.
  static constexpr std::size_t most_addresses = 1'200'000;

  explicit MemoryTable(std::uint64_t max_rows, std::size_t address_limit = most_addresses);

  /// It reads the clock only if the label or the space has never held so much. For a label's
  /// first allocation it returns the label's `row`, and otherwise null.
  const void* allocate(const Allocate& event, PathId path, const Clock& clock);
  /// The free of memory that was never announced is ignored. Kokkos sends such frees for the
  /// scratch space that it allocated before it loaded the tool.
  void deallocate(const Deallocate& event);

  struct Peak {
    profile::Memory row;  ///< Without `peak_regions`.
    PathId path;
  };
  struct Label {
    const std::string* space;
    const Name* name;
    std::uint64_t allocations;
    std::uint64_t bytes;
    std::uint64_t bytes_at_peak;
    std::uint64_t most_live_bytes;
    std::uint64_t frees;
    const void* row;  ///< It tells the label from all others. Of a family, it is the first.
    std::optional<double> growth = {};
    std::optional<std::uint64_t> most_live_allocations = {};
  };
  struct Contents {
    std::vector<Peak> peaks;
    PageVector<Label> labels;
  };
  Contents contents(double now) const;
  /// In all spaces.
  std::uint64_t live_bytes() const;

 private:
  /// An allocation's size and its row, packed so that a million of them take 34 MB.
  struct Live {
    std::uint64_t bytes : 44;
    std::uint64_t row : 20;
  };

  struct Space {
    std::string name;
    std::uint64_t bytes = 0;
    std::uint64_t peak_bytes = 0;
    std::uint64_t peaks = 0;  ///< How often the peak has risen.
    PathId peak_path = root_path;
    Trend trend;
    AddressMap<Live> live;
    std::unordered_map<const Name*, std::uint32_t> rows;
  };

  /// Its context is its space, and its name the label.
  struct Row : experimental::Site {
    Space* space = nullptr;
    const Name* label = nullptr;
    std::uint32_t index = 0;
    std::uint64_t frees = 0;
    std::uint64_t allocations = 0;
    std::uint64_t bytes = 0;
    std::uint64_t live_bytes = 0;
    std::uint64_t most_live_bytes = 0;
    std::uint64_t most_live_allocations = 0;  ///< When it had those bytes.
    std::unique_ptr<Trend> trend;             ///< A label with one allocation needs none.
    std::uint64_t unlisted_bytes = 0;         ///< The live bytes whose addresses are not kept.
    // A new peak does not visit the rows. Each row instead saves its live bytes at its first change
    // after a peak, and one that has not changed since still has them.
    std::uint64_t saved_bytes = 0;
    std::uint64_t saved_after_peak = 0;

    std::uint64_t bytes_at_peak() const {
      return saved_after_peak == space->peaks ? saved_bytes : live_bytes;
    }
    void set_live_bytes(std::uint64_t now);
  };

  /// A copy of a row's trend. A label that stands for a family may have several.
  struct LabelTrend {
    std::size_t label;
    Trend trend;
    std::uint64_t most_live_allocations;
  };
  struct Reading {
    Contents contents;
    std::vector<Trend> peak_trends;  ///< By peak.
    std::vector<LabelTrend> label_trends;
  };
  /// It holds the lock, and so leaves the sorting and the growth to its caller.
  Reading read() const;
  Space& space_named(std::string_view name);
  Row& row_for(Space& space, const char* label);
  Row& find_row(Space& space, const char* label);
  void release(Live allocation);

  mutable std::mutex mutex_;
  std::uint64_t max_rows_;
  std::size_t addresses_left_;
  bool has_unlisted_ = false;
  Once full_warning_;
  NameTable names_;
  std::deque<Space> spaces_;
  std::deque<Row> rows_;
  experimental::SiteCache guesses_;  ///< Only its guesses are used.
};

}  // namespace kokkos_overlays::sampler
