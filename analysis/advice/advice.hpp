// What to change in a program, with the saving to expect. docs/advise.md describes the rules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/advice/diagnosis.hpp"
#include "analysis/run.hpp"

namespace kokkos_overlays::analysis {

struct Advice {
  std::string rule;
  std::vector<std::string> subjects;  ///< The kernels, View, call or region that it is about.
  std::string title;                  ///< If it is set, a headline has it in place of the subjects.
  profile::Path regions;              ///< The regions around all of them.
  std::vector<profile::Source> sources;  ///< Where to act, as far as that is known.
  double saving_seconds = 0;  ///< It is wall time, so for several ranks it is their mean.
  /// The saving is all of the subject's time, of which a change will win only a part.
  bool is_upper_bound = false;
  /// With a reason, it is listed even if it saves little. The reason follows "Saves only 4 ms,
  /// but".
  std::string listed_because;
  /// It is listed before the others, which may be no more than its effects.
  bool comes_first = false;
  // These are printable, and hold names in short form.
  std::string finding;  ///< A sentence for the diagnosis, from the rules that name a cause.
  std::string evidence;
  std::string action;
};

struct AdviceList {
  Diagnosis diagnosis;
  std::vector<Advice> advice;      ///< After `placement`, the largest saving comes first.
  std::size_t left_out = 0;        ///< So many more save less than `least_share_saved`.
  std::vector<std::string> notes;  ///< What the rules could not see, and how to read the savings.

  /// It is true if no change deserves attention before the diagnosis's largest part does.
  bool is_minor = true;
};

/// Advice that saves less of the wall time is listed only on request.
inline constexpr double least_share_saved = 0.005;

AdviceList advise(const Run& run, bool lists_all = false);

}  // namespace kokkos_overlays::analysis
