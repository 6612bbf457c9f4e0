#include "sampler/settings.hpp"

#include <algorithm>
#include <stdexcept>

#include "sampler/policy/schedule.hpp"
#include "support/job.hpp"
#include "support/sampling_values.hpp"
#include "support/tags.hpp"
#include "support/text.hpp"

namespace kokkos_overlays {

using sampler::Chance;
using sampler::CpuRate;
using sampler::Fraction;
using sampler::Rate;
using sampler::RowCount;
using sampler::Seconds;

template <class T, class Tag>
std::string SettingSyntax<sampler::Checked<T, Tag>>::show(sampler::Checked<T, Tag> number) {
  return SettingSyntax<T>::show(number.value);
}

template <>
std::string SettingSyntax<Rate>::accepted() {
  return "a whole number from 1";
}
template <>
std::optional<Rate> SettingSyntax<Rate>::parse(std::string_view text) {
  if (const auto rate = support::parse_rate(text)) return Rate{*rate};
  if (const auto meant = support::rate_meant_by(text)) {
    throw std::invalid_argument("one launch in N is picked, so did you mean " +
                                std::to_string(*meant) + "?");
  }
  return std::nullopt;
}

template <>
std::string SettingSyntax<RowCount>::accepted() {
  return "a whole number from 1 to 100000000";
}
template <>
std::optional<RowCount> SettingSyntax<RowCount>::parse(std::string_view text) {
  const std::uint64_t count = support::parse_whole(text).value_or(0);
  return count >= 1 && count <= 100'000'000 ? std::optional(RowCount{count}) : std::nullopt;
}

template <>
std::string SettingSyntax<CpuRate>::accepted() {
  return "a whole number from 0 to 10000";
}
template <>
std::optional<CpuRate> SettingSyntax<CpuRate>::parse(std::string_view text) {
  const std::optional<std::uint64_t> rate = support::parse_whole(text);
  return rate && *rate <= 10'000 ? std::optional(CpuRate{*rate}) : std::nullopt;
}

template <>
std::string SettingSyntax<Fraction>::accepted() {
  return "a percentage above 0% and up to 100%, such as 0.5%";
}
template <>
std::optional<Fraction> SettingSyntax<Fraction>::parse(std::string_view text) {
  if (support::parse_number(text)) throw std::invalid_argument("the % is required");
  const std::optional<double> fraction = support::parse_budget(text);
  return fraction ? std::optional(Fraction{*fraction}) : std::nullopt;
}
template <>
std::string SettingSyntax<Fraction>::show(Fraction number) {
  return support::format_number(100 * number.value) + "%";
}

template <>
std::string SettingSyntax<Chance>::accepted() {
  return "a number of percent above 0 and up to 100";
}
template <>
std::optional<Chance> SettingSyntax<Chance>::parse(std::string_view text) {
  const double chance =
      support::parse_percent(text).value_or(support::parse_number(text).value_or(0) / 100);
  return chance > 0 && chance <= 1 ? std::optional(Chance{chance}) : std::nullopt;
}

template <>
std::string SettingSyntax<Seconds>::accepted() {
  return "a number of seconds from 0";
}
template <>
std::optional<Seconds> SettingSyntax<Seconds>::parse(std::string_view text) {
  if (!text.empty() && text.back() == 's') text.remove_suffix(1);
  const double seconds = support::parse_number(text).value_or(-1);
  return seconds >= 0 ? std::optional(Seconds{seconds}) : std::nullopt;
}

std::optional<sampler::Tags> SettingSyntax<sampler::Tags>::parse(std::string_view text) {
  sampler::Tags tags;
  for (const std::string_view entry : support::split(text, ',')) {
    if (support::trim(entry).empty()) continue;
    const std::optional<support::Tag> tag = support::parse_tag(entry);
    if (!tag) return std::nullopt;
    tags.values[tag->name] = tag->value;
  }
  return tags;
}
std::string SettingSyntax<sampler::Tags>::show(const sampler::Tags& tags) {
  return support::format_tags(tags.values);
}

namespace sampler {
namespace {

[[noreturn]] void contradict(const SettingBase& one, const SettingBase& other,
                             const char* accepted) {
  throw Refusal(one.assignment() + " contradicts " + other.assignment() +
                ". Accepted: " + accepted + ".");
}

void refuse_contradictions(const Settings& given) {
  constexpr const char* one_of_them = "BUDGET in mode budget, RATE in the other modes";
  if (given.rate.is_set() && given.budget.is_set())
    contradict(given.rate, given.budget, one_of_them);
  if (given.mode.is_set()) {
    const bool budgeted = *given.mode == Mode::budget;
    if (budgeted && given.rate.is_set()) contradict(given.mode, given.rate, one_of_them);
    if (!budgeted && given.budget.is_set()) contradict(given.mode, given.budget, one_of_them);
  }
}

template <class T>
T use(const Setting<LegacySetting<T>>& setting) {
  if (!setting->value) setting.refuse({});
  return *setting->value;
}

/// Fills in from the variables of kokkos-tools whatever ours leave open.
void adopt_theirs(const Settings& given, Plan& plan, std::optional<Mode>& implied) {
  if (!given.fence.is_set() && given.their_fences.is_set()) plan.fence = use(given.their_fences);
  if (!given.seed.is_set() && given.their_seed.is_set()) {
    plan.seed = static_cast<std::uint64_t>(use(given.their_seed));
  }
  if (implied) return;
  if (given.their_chance.is_set()) {
    implied = Mode::random;
    const double chance = use(given.their_chance).value;
    plan.period = std::min(1 / chance, static_cast<double>(support::highest_rate));
    plan.rate = support::rate_for_chance(chance);
  } else if (given.their_skip.is_set()) {
    implied = Mode::nth;
    plan.rate = std::min(use(given.their_skip), support::highest_rate) + 1;
    plan.period = static_cast<double>(plan.rate);
  }
}

}  // namespace

Settings::Settings()
    : mode(
          "MODE", std::nullopt,
          "How launches are picked. nth: launches N, 2N, 3N... of each thread. random: each with a "
          "chance of 1/N. per-kernel: each kernel's first launches, thinning out to one in N of "
          "its own. budget: as per-kernel, at rates that keep within BUDGET. RATE alone means nth "
          "and BUDGET alone budget; with neither it is nth over a tool and budget when alone"),
      rate("RATE", {101}, "Pick one launch in N"),
      budget("BUDGET", {0.01},
             "The most that samples may slow the run, in mode budget. Flushes keep within a part "
             "of it in every mode"),
      fence("FENCE", true,
            "off: never fence; the times of device kernels are then launch times. With "
            "ON_ERROR=warn, a process that has NCCL or a similar library fences only if this is "
            "set to on"),
      timer(
          "TIMER", TimerKind::fence,
          "How a device kernel is timed. fence: between two fences, whose latency is in its time. "
          "cupti (experimental): by the records of NVIDIA's CUPTI, with no fence"),
      regions("REGIONS", Regions::all,
              "What a tool sees of regions. all: each one, unfenced. fenced: each one, and deep "
              "copies, between fences. long: each call of a region that lasts 20 us or more, and "
              "shorter ones around picks. sampled: only those around picks"),
      coverage("COVERAGE", CheckLevel::warn,
               "Name the kernels that ran but were never timed. error: also turn an exit status of "
               "0 into 3"),
      output("OUTPUT", {},
             "Write the profile here. %r is the rank, %p the process id, %h the host, %q{VAR} a "
             "variable. Where ranks could collide, the rank goes before the extension"),
      flush("FLUSH", {60},
            "Rewrite the profile after 1, 2, 4... seconds, then this often, so that a killed job "
            "leaves one. 0: only at the end"),
      watch("WATCH", true,
            "When a profile is written, start a thread that sees to the flushes and notices rare "
            "long spans. off: start none, as is the default under a ulimit -v below 8 GiB"),
      write_timeout("WRITE_TIMEOUT", {60},
                    "The longest that the program waits for its last profile, and with "
                    "ON_ERROR=warn for the test of OUTPUT at start-up. 0, or WATCH=off: no limit"),
      summary("SUMMARY", true, "Print where the time went on stderr at the end"),
      seed("SEED", 1, "Seeds the picks. It is the same on all ranks, so that they stall together"),
      max_rows("MAX_ROWS", {65536},
               "The most rows of each table. The rest is counted under (other)"),
      tags("TAGS", {},
           "Labels for the profile, such as commit=4f2a. Of two with one name, the later counts"),
      mpi("MPI", true, "Measure the program's MPI calls, for the profile and the summary"),
      cpu_rate("CPU_RATE", {199},
               "When a profile is written, sample the functions of the thread that initialized "
               "Kokkos so many times a second. 0: never"),
      their_skip("SKIP", {}, "From kokkos-tools: SKIP=N is RATE=N+1"),
      their_chance("PROB", {},
                   "From kokkos-tools: mode random with this chance. It wins over SKIP"),
      their_seed("KOKKOS_TOOLS_RANDOM_SEED", {}, "From kokkos-tools: as SEED"),
      their_fences("KOKKOS_TOOLS_GLOBALFENCES", {}, "From kokkos-tools: as FENCE"),
      their_verbose("VERBOSE", {}, "From kokkos-tools: from 1 on, print the mode at start-up") {}

Plan Settings::plan(bool over_tool, bool ignore_kokkos_tools) const {
  refuse_contradictions(*this);
  Plan result;
  result.rate = rate->value;
  result.period = static_cast<double>(rate->value);
  result.budget = budget->value;
  result.fence = *fence;
  result.timer = *timer;
  result.regions = *regions;
  result.seed = static_cast<std::uint64_t>(*seed);

  std::optional<Mode> implied;
  if (rate.is_set()) implied = Mode::nth;
  if (budget.is_set()) implied = Mode::budget;
  if (!ignore_kokkos_tools) adopt_theirs(*this, result, implied);
  result.mode = mode->value_or(implied.value_or(over_tool ? Mode::nth : Mode::budget));
  result.seed = scramble(result.seed, 0);
  result.fences_cautiously = result.fence && support::errors_only_warn() && !fence.is_set() &&
                             result.regions != Regions::fenced &&
                             (ignore_kokkos_tools || !their_fences.is_set());

  if (result.regions == Regions::fenced && !result.fence) {
    const SettingBase& ours = fence;
    contradict(regions, fence.is_set() ? ours : their_fences, "REGIONS=fenced with FENCE=on");
  }
  return result;
}

}  // namespace sampler
}  // namespace kokkos_overlays
