// Advice as people read it. `advise`, `report` and the page share these texts, which are printable.
#pragma once

#include <string>
#include <vector>

#include "analysis/advice/advice.hpp"

namespace kokkos_overlays::cli {

/// The diagnosis, the command and the facts of the run, wrapped.
std::string opening_of(const analysis::Run& run, const analysis::Diagnosis& diagnosis,
                       std::size_t width);
/// `fuse: 'scale', 'shift' in step`
std::string headline_of(const analysis::Advice& advice);
/// `Saves about 460 ms, 12.3% of the run.`
std::string saving_of(const analysis::Advice& advice, const analysis::Run& run);
/// `cg.cpp:57, cg.cpp:60`, or nothing.
std::string lines_of(const analysis::Advice& advice);
/// The list's notes, after a sentence that says so if there is no advice.
std::vector<std::string> notes_of(const analysis::AdviceList& list);
/// A sentence that points to `advise`, or none if it has nothing to say.
std::vector<std::string> mention_advice(const analysis::AdviceList& list, const analysis::Run& run);

}  // namespace kokkos_overlays::cli
