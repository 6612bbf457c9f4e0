// The sampler's settings, and the plan that they add up to.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "kokkos_overlays/checks.hpp"
#include "kokkos_overlays/setting.hpp"
#include "sampler/policy/plan.hpp"

namespace kokkos_overlays::sampler {

// Numbers with limits and error messages of their own.
template <class T, class Tag>
struct Checked {
  T value;
};
using Rate = Checked<std::uint64_t, struct RateTag>;
using RowCount = Checked<std::uint64_t, struct RowCountTag>;
using CpuRate = Checked<std::uint64_t, struct CpuRateTag>;
using Fraction = Checked<double, struct FractionTag>;
using Chance = Checked<double, struct ChanceTag>;
using Seconds = Checked<double, struct SecondsTag>;
/// A variable of kokkos-tools. A bad value is refused only if it is used: it may be meant for their
/// sampler, or lose to a setting of ours.
template <class T>
struct LegacySetting {
  std::optional<T> value;
};
struct PathPattern {
  std::string text;
};
struct Tags {
  std::map<std::string, std::string> values;
};

}  // namespace kokkos_overlays::sampler

namespace kokkos_overlays {

template <class T, class Tag>
struct SettingSyntax<sampler::Checked<T, Tag>> {
  static std::string accepted();
  static std::optional<sampler::Checked<T, Tag>> parse(std::string_view text);
  static std::string show(sampler::Checked<T, Tag> number);
};

template <class T>
struct SettingSyntax<sampler::LegacySetting<T>> {
  static std::string accepted() { return SettingSyntax<T>::accepted(); }
  static std::optional<sampler::LegacySetting<T>> parse(std::string_view text) {
    return sampler::LegacySetting<T>{SettingSyntax<T>::parse(text)};
  }
  static std::string show(const sampler::LegacySetting<T>&) { return {}; }
};

template <>
struct SettingSyntax<sampler::PathPattern> {
  static std::string accepted() { return "a writable file's path, with %r, %p, %h, %q{VAR} or %%"; }
  static std::optional<sampler::PathPattern> parse(std::string_view text) {
    return sampler::PathPattern{std::string(text)};
  }
  static std::string show(const sampler::PathPattern& path) { return path.text; }
};

template <>
struct SettingSyntax<sampler::Tags> {
  static std::string accepted() { return "NAME=VALUE, several with commas between them"; }
  static std::optional<sampler::Tags> parse(std::string_view text);
  static std::string show(const sampler::Tags& tags);
};

}  // namespace kokkos_overlays

namespace kokkos_overlays::sampler {

struct Settings {
  Settings();

  /// Refuses settings that contradict each other.
  Plan plan(bool over_tool, bool ignore_kokkos_tools) const;

  Setting<std::optional<Mode>> mode;
  Setting<Rate> rate;
  Setting<Fraction> budget;
  Setting<bool> fence;
  Setting<TimerKind> timer;
  Setting<Regions> regions;
  Setting<CheckLevel> coverage;
  Setting<PathPattern> output;
  Setting<Seconds> flush;
  Setting<bool> watch;
  Setting<Seconds> write_timeout;
  Setting<bool> summary;
  Setting<std::int64_t> seed;
  Setting<RowCount> max_rows;
  Setting<Tags> tags;
  Setting<bool> mpi;
  Setting<CpuRate> cpu_rate;

  Setting<LegacySetting<std::uint64_t>> their_skip;
  Setting<LegacySetting<Chance>> their_chance;
  Setting<LegacySetting<std::int64_t>> their_seed;
  Setting<LegacySetting<bool>> their_fences;
  Setting<LegacySetting<std::uint64_t>> their_verbose;
};

}  // namespace kokkos_overlays::sampler
