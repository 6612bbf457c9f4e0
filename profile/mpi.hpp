// The part of the schema that describes MPI.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/code.hpp"
#include "profile/times.hpp"
#include "support/mpi_terms.hpp"

namespace kokkos_overlays::profile {

/// The calls whose sizes lie between two powers of two.
struct SizeClass {
  std::optional<std::uint64_t> most_bytes;  ///< It is empty for the calls of unknown size.
  std::uint64_t calls = 0;
  double fastest_seconds = 0;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("most_bytes", &SizeClass::most_bytes, Need::required, merge::key);
    visit("calls", &SizeClass::calls, Need::required, merge::sum);
    visit("fastest_seconds", &SizeClass::fastest_seconds, Need::required, merge::min);
  }
};

/// The merge rule for a list of size classes. It keeps them in rising order.
void merge_sizes(std::vector<SizeClass>& kept, const std::vector<SizeClass>& other);

/// One MPI function within one path of regions.
struct MpiCall : Span, Called {
  std::string name;
  std::string kind;  ///< A name from support/mpi_terms.hpp.
  Path regions;
  std::optional<std::uint64_t> bytes;  ///< It is empty unless the arguments of all calls gave it.
  /// The part of `seconds` that is also in the region's `host_seconds`. A call within a kernel has
  /// none.
  std::optional<double> self_seconds;
  std::vector<SizeClass> sizes;           ///< Polls have none.
  std::optional<double> waiting_seconds;  ///< Only a merged profile has it.

  bool is(support::MpiKind other) const { return kind == name_of(other); }

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("name", &MpiCall::name, Need::required, merge::key);
    visit("kind", &MpiCall::kind, Need::optional, merge::first);
    visit("regions", &MpiCall::regions, Need::required, merge::key);
    visit("calls", &MpiCall::calls, Need::required, merge::tallied);
    visit("bytes", &MpiCall::bytes, Need::optional, merge::sum_of_all);
    visit("samples", &MpiCall::samples, Need::optional, merge::tallied);
    time_columns(visit, Need::optional);
    visit("self_seconds", &MpiCall::self_seconds, Need::if_set, merge::sum_of_all);
    visit("sizes", &MpiCall::sizes, Need::optional, merge_sizes);
    visit("waiting_seconds", &MpiCall::waiting_seconds, Need::if_set, merge::by_rank);
    merged_columns(visit);
    Called::columns(visit);
  }
};

/// The calls of one MPI function outside any region that came after one kernel.
struct MpiPlace : Called {
  std::string name;
  std::string after;   ///< It is empty before the thread's first kernel.
  std::string before;  ///< The next kernel. It is empty unless that was nearly always the same.
  std::uint64_t calls = 0;
  double seconds = 0;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("name", &MpiPlace::name, Need::required, merge::key);
    visit("after", &MpiPlace::after, Need::required, merge::key);
    visit("before", &MpiPlace::before, Need::optional, merge::same);
    visit("calls", &MpiPlace::calls, Need::required, merge::sum);
    visit("seconds", &MpiPlace::seconds, Need::required, merge::sum);
    Called::columns(visit);
  }
};

/// The metrics of the POP centre, each from 0 to 1. A rank's *work* is its time outside MPI.
struct Efficiency {
  double parallel = 0;       ///< The product of the other two.
  double load_balance = 0;   ///< The mean work, divided by the most.
  double communication = 0;  ///< The most work, divided by the longest time.

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("parallel", &Efficiency::parallel, Need::required, merge::by_rank);
    visit("load_balance", &Efficiency::load_balance, Need::required, merge::by_rank);
    visit("communication", &Efficiency::communication, Need::required, merge::by_rank);
  }
};

/// The work of the ranks in a region and those within it. The empty path stands for the whole run.
struct WorkSpread : RankSpread {
  Path path;
  double seconds = 0;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("path", &WorkSpread::path, Need::required, merge::key);
    visit("seconds", &WorkSpread::seconds, Need::required, merge::sum);
    RankSpread::columns(visit);
  }
};

}  // namespace kokkos_overlays::profile
