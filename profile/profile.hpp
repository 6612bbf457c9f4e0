// The schema of a profile, which docs/profile-format.md describes.
//
// Each struct lists its columns once, in `columns`, as `visit(key, member, need, merge rule)`, and
// `for_each_table` lists the tables. The writer, the reader, merging and CSV follow these lists.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/code.hpp"
#include "profile/columns.hpp"
#include "profile/mpi.hpp"
#include "profile/process.hpp"
#include "profile/times.hpp"

namespace kokkos_overlays::profile {

inline constexpr std::string_view format_name = "kokkos-overlay-profile";
inline constexpr std::uint64_t format_version = 1;
/// The name of the row, or of the region, that holds what did not fit under MAX_ROWS.
inline constexpr std::string_view other_name = "(other)";
/// The name that `open` gives to one of the sampler's own fences.
inline constexpr std::string_view sampler_fence_name = "(sampler)";

/// A healthy program may well go this many seconds without a kernel.
inline constexpr double brief_pause = 0.5;

// The values of `timer`. A profile has mixed timers if CUPTI failed on some rank, or during the
// run.
inline constexpr std::string_view fence_timer = "fence";
inline constexpr std::string_view cupti_timer = "cupti";
inline constexpr std::string_view mixed_timers = merge::SameOrMixed::mixed;

/// One kernel, on one back end, within one path of regions.
struct Row : Timed, Called {
  std::string name;
  std::string kind;
  std::string backend;
  Path regions;
  std::uint64_t launches = 0;
  /// The launches that were picked, and sent to a tool. Profiles before release 0.3 lack it.
  std::optional<std::uint64_t> picks;
  std::uint64_t unused_samples = 0;  ///< These picks were disturbed or could not be fenced.
  std::optional<double> fastest_seconds;
  std::optional<double> slowest_seconds;
  bool partial = false;        ///< `seconds` leaves out launches that no sample stands for.
  bool latency_bound = false;  ///< The fence's latency is much of each sample.
  /// The time on the host during which this kernel was the innermost span.
  std::optional<double> self_seconds;
  bool holds_kernels = false;
  double nested_seconds = 0;  ///< The part of `seconds` spent in kernels launched within this one.
  bool folded = false;        ///< The name stands for many that differ in their digits.
  /// In a merged profile, the number of launches that a partial row leaves out of `seconds`.
  std::optional<std::uint64_t> untimed_launches;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("name", &Row::name, Need::required, merge::key);
    visit("kind", &Row::kind, Need::required, merge::key);
    visit("backend", &Row::backend, Need::required, merge::key);
    visit("regions", &Row::regions, Need::required, merge::key);
    visit("launches", &Row::launches, Need::required, merge::tallied);
    visit("samples", &Row::samples, Need::required, merge::tallied);
    time_columns(visit, Need::required);
    visit("fastest_seconds", &Row::fastest_seconds, Need::optional, merge::tallied);
    visit("slowest_seconds", &Row::slowest_seconds, Need::optional, merge::tallied);
    visit("unused_samples", &Row::unused_samples, Need::optional, merge::tallied);
    visit("partial", &Row::partial, Need::optional, merge::tallied);
    visit("latency_bound", &Row::latency_bound, Need::optional, merge::tallied);
    visit("self_seconds", &Row::self_seconds, Need::if_set, merge::sum);
    visit("holds_kernels", &Row::holds_kernels, Need::optional, merge::any);
    visit("nested_seconds", &Row::nested_seconds, Need::optional, merge::tallied);
    visit("folded", &Row::folded, Need::optional, merge::any);
    visit("untimed_launches", &Row::untimed_launches, Need::if_set, merge::tallied);
    visit("picks", &Row::picks, Need::if_set, merge::sum);
    RankSpread::columns(visit);
    Called::columns(visit);
  }
};

struct Region : Span, Called {
  Path path;  ///< It ends with the region's own name.
  /// The part of `seconds` outside the child regions, kernels, fences and copies.
  std::optional<double> host_seconds;
  bool folded = false;
  std::optional<double> mpi_seconds;  ///< The part of `host_seconds` in MPI, if that is measured.
  std::optional<Efficiency> efficiency;  ///< Only a merged profile has it.

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("path", &Region::path, Need::required, merge::key);
    visit("calls", &Region::calls, Need::required, merge::tallied);
    visit("samples", &Region::samples, Need::optional, merge::tallied);
    time_columns(visit, Need::optional);
    visit("host_seconds", &Region::host_seconds, Need::required, merge::sum);
    visit("folded", &Region::folded, Need::optional, merge::any);
    merged_columns(visit);
    visit("mpi_seconds", &Region::mpi_seconds, Need::if_set, merge::sum_of_all);
    visit("efficiency", &Region::efficiency, Need::if_set, merge::by_rank);
    Called::columns(visit);
  }
};

struct Section : Span {
  std::string name;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("name", &Section::name, Need::required, merge::key);
    visit("calls", &Section::calls, Need::required, merge::tallied);
    time_columns(visit, Need::optional);
    merged_columns(visit);
  }
};

/// A fence of the program. A fence inside a copy belongs to the copy, and has no row.
struct Fence : Span, Called {
  std::string name;
  std::string backend;
  Path regions;
  bool folded = false;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("name", &Fence::name, Need::required, merge::key);
    visit("backend", &Fence::backend, Need::required, merge::key);
    visit("regions", &Fence::regions, Need::required, merge::key);
    visit("calls", &Fence::calls, Need::required, merge::tallied);
    visit("samples", &Fence::samples, Need::optional, merge::tallied);
    time_columns(visit, Need::optional);
    visit("folded", &Fence::folded, Need::optional, merge::any);
    merged_columns(visit);
    Called::columns(visit);
  }
};

struct Copy : Span, Called {
  std::string from;
  std::string to;
  std::string label;  ///< The label of the destination.
  Path regions;
  std::uint64_t bytes = 0;
  std::optional<double> self_seconds;  ///< `seconds` less the kernels launched in the copy.
  std::optional<bool> fills;           ///< The source is one value, and not a View.
  bool folded = false;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("from", &Copy::from, Need::required, merge::key);
    visit("to", &Copy::to, Need::required, merge::key);
    visit("label", &Copy::label, Need::required, merge::key);
    visit("regions", &Copy::regions, Need::required, merge::key);
    visit("calls", &Copy::calls, Need::required, merge::tallied);
    visit("bytes", &Copy::bytes, Need::required, merge::sum);
    visit("samples", &Copy::samples, Need::optional, merge::tallied);
    time_columns(visit, Need::optional);
    visit("self_seconds", &Copy::self_seconds, Need::if_set, merge::sum);
    visit("fills", &Copy::fills, Need::if_set, merge::same);
    visit("folded", &Copy::folded, Need::optional, merge::any);
    merged_columns(visit);
    Called::columns(visit);
  }
};

/// The host's wait for the device in the sampler's own fences, within one path of regions.
struct SampleWait {
  Path regions;
  std::uint64_t calls = 0;
  double seconds = 0;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("regions", &SampleWait::regions, Need::optional, merge::key);
    visit("calls", &SampleWait::calls, Need::optional, merge::sum);
    visit("seconds", &SampleWait::seconds, Need::optional, merge::sum);
  }
};

/// How often one kernel was the next that a thread launched after another.
struct Successor {
  std::string name;
  std::string kind;
  std::string backend;
  Path regions;
  std::string next_name;
  std::string next_kind;
  std::string next_backend;
  Path next_regions;
  std::string between;       ///< `fence`, `copy`, `mpi`, or empty if nothing stood between them.
  std::string between_name;  ///< The name of the fence or call, or the copy's label.
  Path between_regions;
  std::uint64_t count = 0;
  /// The shortest time that the host took from the end of the first kernel, or of the copy or the
  /// device's fence after it, to the next launch. It is empty if no gap was timed.
  std::optional<double> least_gap_seconds;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("name", &Successor::name, Need::required, merge::key);
    visit("kind", &Successor::kind, Need::required, merge::key);
    visit("backend", &Successor::backend, Need::required, merge::key);
    visit("regions", &Successor::regions, Need::required, merge::key);
    visit("next_name", &Successor::next_name, Need::required, merge::key);
    visit("next_kind", &Successor::next_kind, Need::required, merge::key);
    visit("next_backend", &Successor::next_backend, Need::required, merge::key);
    visit("next_regions", &Successor::next_regions, Need::required, merge::key);
    visit("between", &Successor::between, Need::required, merge::key);
    visit("between_name", &Successor::between_name, Need::optional, merge::key);
    visit("between_regions", &Successor::between_regions, Need::optional, merge::key);
    visit("count", &Successor::count, Need::required, merge::sum);
    visit("least_gap_seconds", &Successor::least_gap_seconds, Need::optional, merge::min);
  }
};

struct LabelBytes {
  std::string label;
  std::uint64_t bytes = 0;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("label", &LabelBytes::label, Need::required, merge::key);
    visit("bytes", &LabelBytes::bytes, Need::required, merge::sum);
  }
};

/// The peak of one memory space.
struct Memory {
  std::string space;
  std::uint64_t peak_bytes = 0;
  Path peak_regions;
  std::vector<LabelBytes> at_peak;  ///< The largest labels, then `(other)`. They sum to the peak.
  /// In a merged profile, the rank with the highest peak, which this row describes.
  std::optional<std::uint64_t> peak_rank;
  std::optional<double> growth_bytes_per_second = {};  ///< Only if the peak rose through the run.

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("space", &Memory::space, Need::required, merge::key);
    visit("peak_bytes", &Memory::peak_bytes, Need::required, merge::by_rank);
    visit("peak_regions", &Memory::peak_regions, Need::required, merge::by_rank);
    visit("at_peak", &Memory::at_peak, Need::required, merge::by_rank);
    visit("peak_rank", &Memory::peak_rank, Need::if_set, merge::by_rank);
    visit("growth_bytes_per_second", &Memory::growth_bytes_per_second, Need::if_set,
          merge::by_rank);
  }
};

/// All allocations of one label in one memory space.
struct Allocation : Called {
  std::string space;
  std::string label;
  std::uint64_t allocations = 0;
  std::uint64_t bytes = 0;
  bool folded = false;
  std::uint64_t most_live_bytes = 0;  ///< The most that was allocated under this label at once.
  std::optional<std::uint64_t> frees = {};  ///< Profiles before release 0.3 lack it.
  /// These two are set if `most_live_bytes` rose through the run.
  std::optional<double> growth_bytes_per_second = {};
  std::optional<std::uint64_t> most_live_allocations = {};

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("space", &Allocation::space, Need::optional, merge::key);
    visit("label", &Allocation::label, Need::optional, merge::key);
    visit("allocations", &Allocation::allocations, Need::optional, merge::sum);
    visit("bytes", &Allocation::bytes, Need::optional, merge::sum);
    visit("folded", &Allocation::folded, Need::optional, merge::any);
    visit("most_live_bytes", &Allocation::most_live_bytes, Need::optional, merge::sum);
    visit("frees", &Allocation::frees, Need::if_set, merge::sum);
    visit("growth_bytes_per_second", &Allocation::growth_bytes_per_second, Need::if_set,
          merge::max);
    visit("most_live_allocations", &Allocation::most_live_allocations, Need::if_set, merge::max);
    Called::columns(visit);
  }
};

/// A span that was still open when the profile was written.
struct OpenSpan {
  std::uint64_t thread = 0;  ///< Thread 0 initialized Kokkos.
  std::string kind;          ///< One of `region`, `kernel`, `fence`, `copy` and `mpi`.
  std::string name;
  std::string backend;
  Path regions;                       ///< The regions around the span.
  std::optional<double> seconds;      ///< The span has been open for at least this long.
  std::optional<std::uint64_t> rank;  ///< Only a merged profile has it.
  /// An MPI call has these unless they are wildcards. The peer is a rank of the call's
  /// communicator.
  std::optional<std::uint64_t> peer = {};
  std::optional<std::uint64_t> tag = {};
  std::optional<bool> collective = {};

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("thread", &OpenSpan::thread, Need::optional, merge::key);
    visit("kind", &OpenSpan::kind, Need::optional, merge::key);
    visit("name", &OpenSpan::name, Need::optional, merge::key);
    visit("backend", &OpenSpan::backend, Need::optional, merge::key);
    visit("regions", &OpenSpan::regions, Need::optional, merge::key);
    visit("seconds", &OpenSpan::seconds, Need::optional, merge::max);
    visit("rank", &OpenSpan::rank, Need::if_set, merge::key);
    visit("peer", &OpenSpan::peer, Need::if_set, merge::same);
    visit("tag", &OpenSpan::tag, Need::if_set, merge::same);
    visit("collective", &OpenSpan::collective, Need::if_set, merge::same);
  }
};

/// The spread over ranks of one kernel's time in all regions. It does not follow from the spreads
/// of the kernel's rows, whose extremes may be on different ranks, so a merged profile stores it.
struct KernelSpread : RankSpread {
  std::string name;
  std::string kind;
  std::string backend;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("name", &KernelSpread::name, Need::required, merge::key);
    visit("kind", &KernelSpread::kind, Need::required, merge::key);
    visit("backend", &KernelSpread::backend, Need::required, merge::key);
    RankSpread::columns(visit);
  }
};

/// The same for the time of all kernels within a region, in a profile that has only kernels.
struct PathSpread : RankSpread {
  Path path;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("path", &PathSpread::path, Need::required, merge::key);
    RankSpread::columns(visit);
  }
};

/// The wall time of the thread that initialized Kokkos, divided by the innermost open span.
struct Breakdown {
  double kernels = 0;
  double fences = 0;
  double copies = 0;
  double host = 0;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("kernels", &Breakdown::kernels, Need::required, merge::sum);
    visit("fences", &Breakdown::fences, Need::required, merge::sum);
    visit("copies", &Breakdown::copies, Need::required, merge::sum);
    visit("host", &Breakdown::host, Need::required, merge::sum);
  }
};

/// A kernel or a region within one window of the history. Its times rest on that window's samples.
struct WindowSpan : TimeEstimate {
  std::uint64_t calls = 0;  ///< Those that began in the window.
  /// The mean time of whole calls. It is not `seconds / calls`, because windows cut calls in two.
  std::optional<double> mean_seconds;
  bool partial = false;  ///< `seconds`, and perhaps `calls`, leave out some calls.

  template <class Visit>
  static void time_columns(Visit&& visit) {
    visit("samples", &WindowSpan::samples, Need::optional, merge::tallied);
    TimeEstimate::time_columns(visit, Need::optional);
    visit("mean_seconds", &WindowSpan::mean_seconds, Need::optional, merge::tallied);
    visit("partial", &WindowSpan::partial, Need::optional, merge::tallied);
  }
};

struct WindowKernel : WindowSpan {
  std::string name;
  std::string backend;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("name", &WindowKernel::name, Need::required, merge::key);
    visit("backend", &WindowKernel::backend, Need::required, merge::key);
    visit("launches", &WindowKernel::calls, Need::required, merge::tallied);
    time_columns(visit);
  }
};

struct WindowRegion : WindowSpan {
  Path path;
  double own_seconds = 0;  ///< The part of `seconds` outside the child regions.

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("path", &WindowRegion::path, Need::required, merge::key);
    visit("calls", &WindowRegion::calls, Need::required, merge::tallied);
    time_columns(visit);
    visit("own_seconds", &WindowRegion::own_seconds, Need::optional, merge::sum);
  }
};

/// What the process did within one window.
struct WindowUsage {
  std::optional<double> cpu_seconds;
  std::optional<double> run_queue_seconds;  ///< Of the host thread that waited longest.
  /// These are from the window's end. Of merged windows, the highest stays.
  std::optional<std::uint64_t> live_bytes;
  std::optional<std::uint64_t> resident_bytes;
  std::optional<double> mpi_seconds = {};  ///< The part of the breakdown's `host`.

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("cpu_seconds", &WindowUsage::cpu_seconds, Need::if_set, merge::sum_of_all);
    visit("run_queue_seconds", &WindowUsage::run_queue_seconds, Need::if_set, merge::sum_of_all);
    visit("live_bytes", &WindowUsage::live_bytes, Need::if_set, merge::max);
    visit("resident_bytes", &WindowUsage::resident_bytes, Need::if_set, merge::max);
    visit("mpi_seconds", &WindowUsage::mpi_seconds, Need::if_set, merge::sum_of_all);
  }
};

/// One stretch of the run. profile/history.hpp has the rules by which windows merge.
struct Window : WindowUsage {
  double start = 0;
  double end = 0;
  std::uint64_t launches = 0;
  Breakdown breakdown;  ///< It sums to the window's length, or to the lengths on all merged ranks.
  std::vector<WindowKernel> kernels;  ///< The longest come first.
  std::vector<WindowRegion> regions;  ///< Those with the most `own_seconds` come first.
  bool all_kernels = false;           ///< No other kernel ran in the window.
  bool all_regions = false;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("start", &Window::start, Need::required, merge::min);
    visit("end", &Window::end, Need::required, merge::max);
    visit("launches", &Window::launches, Need::required, merge::sum);
    visit("breakdown", &Window::breakdown, Need::required, merge::by_rank);
    WindowUsage::columns(visit);
    visit("kernels", &Window::kernels, Need::optional, merge::by_rank);
    visit("regions", &Window::regions, Need::optional, merge::by_rank);
    visit("all_kernels", &Window::all_kernels, Need::optional, merge::all);
    visit("all_regions", &Window::all_regions, Need::optional, merge::all);
  }
};

/// The top level of a profile, apart from `format`, `version` and the tables.
struct Header {
  bool complete = true;  ///< It is false in a flush, and after a failing exit.
  std::uint64_t rank = 0;
  std::optional<std::uint64_t> ranks = 1;  ///< It is empty if the launcher does not tell.
  bool fenced = true;     ///< If it is false, the times of device kernels are launch times.
  bool filtered = false;  ///< Something before the sampler dropped launches.
  std::vector<std::string> command;
  std::string host;
  std::string mode;
  std::optional<std::uint64_t> rate;  ///< It is empty in mode `budget`.
  std::optional<double> chance;       ///< The probability of a pick, in mode `random`.
  std::optional<double> budget;       ///< A fraction of the run, in mode `budget`.
  double wall_seconds = 0;
  double cost_seconds = 0;  ///< All that the sampler added to the run.
  std::uint64_t launches = 0;
  std::uint64_t samples = 0;

  // A profile of release 0.1 has none of these.
  std::optional<std::string> run_id;     ///< It is the same on all ranks of one run.
  std::optional<std::string> record_id;  ///< It is the same for all programs of one `record`.
  std::optional<std::string> job_id;     ///< The batch system's.
  std::optional<std::string> started;    ///< In UTC, as `2026-03-01T14:05:07Z`.
  std::optional<std::uint64_t> pid;
  std::optional<double> written_at;  ///< When the figures end, in seconds since 1970.
  /// The next flush is due so long after `written_at`. It is empty if none will come.
  std::optional<double> next_flush_seconds;
  std::optional<std::uint64_t> exit_status;  ///< It is set if the program exited unfinalized.
  std::optional<bool> overflowed;            ///< Some rows did not fit under MAX_ROWS.
  std::optional<bool> daemonized;            ///< The program went on in a forked process.

  /// It sums to `wall_seconds`. A profile without it covers only kernels.
  std::optional<Breakdown> breakdown;
  /// The host code of the initializing thread outside any region.
  std::optional<double> host_seconds;
  std::uint64_t threads = 1;       ///< The number of threads that had spans. Tables sum over them.
  bool watched = false;            ///< The watch thread ran.
  bool counts_successors = false;  ///< The sampler recorded which kernel follows which.
  std::map<std::string, std::string> metadata;
  /// In a flush of the watch thread: no span has begun or ended for at least this long.
  std::optional<double> idle_seconds;

  std::string timer{fence_timer};  ///< How device kernels were timed.
  /// The time during which any kernel ran on the device. Only CUPTI tells. On several streams it is
  /// an upper bound, because the overlap with kernels that were not traced is unknown.
  std::optional<double> device_busy_seconds;
  std::optional<std::uint64_t> device_streams;  ///< The number of streams that CUPTI saw.
  /// The part of `breakdown.kernels` in which launch calls waited for the device.
  std::optional<double> launch_wait_seconds;
  /// The communication library because of which the sampler did not fence.
  std::optional<std::string> unfenced_for;
  std::optional<Process> process;  ///< Profiles before release 0.3 lack it.
  std::optional<std::map<std::string, std::string>> tags;

  std::optional<std::string> mpi_library;
  std::optional<double> mpi_seconds;        ///< The part of `breakdown.host`, if MPI is measured.
  std::optional<double> outer_mpi_seconds;  ///< The part of `host_seconds`.
  std::optional<std::string> mpi_missed;    ///< Why some or all calls are not measured.

  std::optional<std::uint64_t> cpu_rate;      ///< The samples a second, if functions were sampled.
  std::optional<std::string> cpu_missed;      ///< Why some or all samples were not taken.
  std::optional<std::string> sources_missed;  ///< Why the command found no lines for some code.

  // These tell where an unfinished run is.
  std::optional<std::string> last_function;  ///< The one in which thread 0 spins.
  std::optional<std::string> system_call;    ///< The one in which it is blocked.
  std::optional<std::uint64_t> start_ticks;  ///< When the process began, as /proc/PID/stat says.
  std::optional<double>
      kernel_idle_seconds;  ///< No kernel has been launched for at least this long.
  std::optional<std::string> last_kernel;
  std::optional<std::string> last_mpi_call;
  std::optional<std::uint64_t> collective_calls;  ///< Those that the rank has entered.

  // Only a merged profile has the rest. Its `breakdown` is that of the rank that ran longest.
  std::optional<std::vector<std::uint64_t>> merged_ranks;
  std::optional<std::vector<double>> rank_seconds;  ///< The kernel time of each merged rank.
  std::optional<std::vector<std::uint64_t>> incomplete_ranks;
  std::optional<std::vector<std::uint64_t>> failed_ranks;  ///< Their `exit_status` was not 0.
  std::optional<bool> commands_differ;
  std::optional<double> summed_wall_seconds;
  std::optional<Breakdown> summed_breakdown;
  std::optional<Efficiency> efficiency;

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("complete", &Header::complete, Need::required, merge::all);
    visit("rank", &Header::rank, Need::required, merge::min);
    visit("ranks", &Header::ranks, Need::required, merge::first);
    visit("fenced", &Header::fenced, Need::required, merge::all);
    visit("wall_seconds", &Header::wall_seconds, Need::required, merge::max);
    visit("launches", &Header::launches, Need::required, merge::sum);
    visit("samples", &Header::samples, Need::required, merge::sum);
    visit("run_id", &Header::run_id, Need::if_set, merge::same);
    visit("record_id", &Header::record_id, Need::if_set, merge::same);
    visit("merged_ranks", &Header::merged_ranks, Need::if_set, merge::by_rank);
    visit("job_id", &Header::job_id, Need::if_set, merge::same);
    visit("started", &Header::started, Need::if_set, merge::min);
    visit("pid", &Header::pid, Need::if_set, merge::same);
    visit("written_at", &Header::written_at, Need::if_set, merge::min);
    visit("next_flush_seconds", &Header::next_flush_seconds, Need::if_set, merge::max);
    visit("exit_status", &Header::exit_status, Need::if_set, merge::max);
    visit("overflowed", &Header::overflowed, Need::if_set, merge::any);
    visit("daemonized", &Header::daemonized, Need::if_set, merge::any);
    visit("filtered", &Header::filtered, Need::optional, merge::any);
    visit("command", &Header::command, Need::optional, merge::first);
    visit("host", &Header::host, Need::optional, merge::same);
    visit("mode", &Header::mode, Need::optional, merge::same);
    visit("rate", &Header::rate, Need::optional, merge::same);
    visit("chance", &Header::chance, Need::optional, merge::same);
    visit("budget", &Header::budget, Need::optional, merge::same);
    visit("cost_seconds", &Header::cost_seconds, Need::optional, merge::max);
    visit("breakdown", &Header::breakdown, Need::if_set, merge::by_rank);
    visit("host_seconds", &Header::host_seconds, Need::if_set, merge::sum);
    visit("threads", &Header::threads, Need::optional, merge::max);
    visit("watched", &Header::watched, Need::optional, merge::all);
    visit("counts_successors", &Header::counts_successors, Need::optional, merge::all);
    visit("timer", &Header::timer, Need::optional, merge::same_or_mixed);
    visit("device_busy_seconds", &Header::device_busy_seconds, Need::if_set, merge::sum);
    visit("device_streams", &Header::device_streams, Need::if_set, merge::max);
    visit("launch_wait_seconds", &Header::launch_wait_seconds, Need::if_set, merge::sum);
    visit("unfenced_for", &Header::unfenced_for, Need::if_set, merge::max);
    visit("process", &Header::process, Need::if_set, merge::by_rank);
    visit("tags", &Header::tags, Need::if_set, merge::same);
    visit("mpi_library", &Header::mpi_library, Need::if_set, merge::same);
    visit("mpi_seconds", &Header::mpi_seconds, Need::if_set, merge::sum_of_all);
    visit("outer_mpi_seconds", &Header::outer_mpi_seconds, Need::if_set, merge::sum_of_all);
    visit("mpi_missed", &Header::mpi_missed, Need::if_set, merge::max);
    visit("cpu_rate", &Header::cpu_rate, Need::if_set, merge::all);
    visit("cpu_missed", &Header::cpu_missed, Need::if_set, merge::max);
    visit("sources_missed", &Header::sources_missed, Need::if_set, merge::max);
    visit("last_function", &Header::last_function, Need::if_set, merge::same);
    visit("system_call", &Header::system_call, Need::if_set, merge::same);
    visit("start_ticks", &Header::start_ticks, Need::if_set, merge::same);
    visit("kernel_idle_seconds", &Header::kernel_idle_seconds, Need::if_set, merge::min);
    visit("last_kernel", &Header::last_kernel, Need::if_set, merge::same);
    visit("last_mpi_call", &Header::last_mpi_call, Need::if_set, merge::same);
    visit("collective_calls", &Header::collective_calls, Need::if_set, merge::same);
    visit("metadata", &Header::metadata, Need::optional, merge::same);
    visit("idle_seconds", &Header::idle_seconds, Need::if_set, merge::min);
    visit("rank_seconds", &Header::rank_seconds, Need::if_set, merge::by_rank);
    visit("incomplete_ranks", &Header::incomplete_ranks, Need::if_set, merge::by_rank);
    visit("failed_ranks", &Header::failed_ranks, Need::if_set, merge::by_rank);
    visit("commands_differ", &Header::commands_differ, Need::if_set, merge::any);
    visit("summed_wall_seconds", &Header::summed_wall_seconds, Need::if_set, merge::by_rank);
    visit("summed_breakdown", &Header::summed_breakdown, Need::if_set, merge::by_rank);
    visit("efficiency", &Header::efficiency, Need::if_set, merge::by_rank);
  }
};

/// As Kokkos declared it, such as `4.7.1`.
inline std::optional<std::string> kokkos_version(const Header& header) {
  const auto found = header.metadata.find("Kokkos Version");
  return found != header.metadata.end() ? std::optional(found->second) : std::nullopt;
}

struct Profile : Header {
  std::vector<Row> kernels;
  std::vector<Region> regions;
  std::vector<Section> sections;
  std::vector<Fence> fences;
  std::vector<Copy> copies;
  std::vector<MpiCall> mpi;
  std::vector<MpiPlace> mpi_places;
  std::vector<Function> functions;
  std::vector<Module> modules;
  std::vector<SampleWait> sample_waits;
  std::vector<Successor> successors;
  std::vector<Memory> memory;
  std::vector<Allocation> allocations;
  std::vector<OpenSpan> open;
  std::vector<Window> history;
  std::vector<KernelSpread> kernel_spreads;
  std::vector<PathSpread> path_spreads;
  std::vector<WorkSpread> work_spreads;
  std::vector<RankProcess> processes;  ///< Only a merged profile has it.
};

/// Calls `visit(key, member, need)` for each table. An optional table is written, even if it is
/// empty, in every profile that has a breakdown. Each table has its own type of row.
template <class Visit>
void for_each_table(Visit&& visit) {
  visit("kernels", &Profile::kernels, Need::required);
  visit("regions", &Profile::regions, Need::optional);
  visit("sections", &Profile::sections, Need::optional);
  visit("fences", &Profile::fences, Need::optional);
  visit("copies", &Profile::copies, Need::optional);
  visit("mpi", &Profile::mpi, Need::if_set);
  visit("mpi_places", &Profile::mpi_places, Need::if_set);
  visit("functions", &Profile::functions, Need::if_set);
  visit("modules", &Profile::modules, Need::if_set);
  visit("sample_waits", &Profile::sample_waits, Need::optional);
  visit("successors", &Profile::successors, Need::optional);
  visit("memory", &Profile::memory, Need::optional);
  visit("allocations", &Profile::allocations, Need::optional);
  visit("open", &Profile::open, Need::optional);
  visit("history", &Profile::history, Need::optional);
  visit("kernel_spreads", &Profile::kernel_spreads, Need::if_set);
  visit("path_spreads", &Profile::path_spreads, Need::if_set);
  visit("work_spreads", &Profile::work_spreads, Need::if_set);
  visit("processes", &Profile::processes, Need::if_set);
}

}  // namespace kokkos_overlays::profile
