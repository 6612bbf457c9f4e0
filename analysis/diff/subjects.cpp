#include "analysis/diff/subjects.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/functions.hpp"
#include "analysis/mpi.hpp"
#include "analysis/ranks.hpp"
#include "profile/timelines.hpp"

namespace kokkos_overlays::analysis {
namespace {

using Key = Subjects::key_type;

template <class RowType>
Measure measure_of(const RowType& row) {
  Measure measure;
  measure.tally = profile::Tally(row);
  measure.spread = row;
  return measure;
}

/// How far a true time may be below and above its estimate.
struct Error {
  double below = 0;
  double above = 0;

  void operator+=(const Error& other) {
    below += other.below;
    above += other.above;
  }
};

/// A row without bounds counts as anything from zero to twice its estimate.
Error error_of(const profile::Timed& row) {
  const double seconds = row.seconds.value_or(0);
  return {seconds - row.seconds_low.value_or(0), row.seconds_high.value_or(2 * seconds) - seconds};
}

/// A time of 0 counts as absent.
Measure time_of(double seconds, const Error& error = {}) {
  profile::Span span;
  span.calls = seconds > 0 ? 1 : 0;
  span.seconds = seconds;
  span.seconds_low = std::max(0.0, seconds - error.below);
  span.seconds_high = seconds + error.above;
  return measure_of(span);
}

/// Calls `read(run, put)` for each run. `put(key, measure)` adds to that run's measure of the key.
template <class Read>
Subjects collect(const Sides& sides, Read read) {
  const Subject empty = empty_subject(sides);
  Subjects subjects;
  const auto read_side = [&](const Side& side, Measures Subject::*series) {
    for (std::size_t i = 0; i < side.size(); ++i) {
      read(side[i], [&](Key key, const Measure& measure) {
        (subjects.try_emplace(std::move(key), empty).first->second.*series)[i] += measure;
      });
    }
  };
  read_side(sides.before, &Subject::before);
  read_side(sides.after, &Subject::after);
  return subjects;
}

}  // namespace

Subject wall_subject(const Sides& sides) {
  return collect(sides, [](const ComparedRun& run,
                           const auto& put) { put({}, time_of(run.merged.wall_seconds)); })
      .at({});
}

Subjects breakdown_subjects(const Sides& sides, bool mpi_apart) {
  return collect(sides, [&](const ComparedRun& run, const auto& put) {
    profile::Breakdown sum = summed_breakdown(run.merged).value_or(profile::Breakdown{});
    // Host code is the remainder, so it is too short by whatever the others are too long.
    std::map<const profile::Part*, Error> errors;
    const auto add = [&](SpanKind kind, const profile::Timed& row) {
      const Error error = error_of(row);
      errors[info_of(kind).part] += error;
      errors[&profile::host_part] += {error.above, error.below};
    };
    for (const profile::Row& row : run.merged.kernels) {
      if (!profile::is_device(row.backend)) add(SpanKind::kernel, row);
    }
    for (const profile::Fence& row : run.merged.fences) add(SpanKind::fence, row);
    for (const profile::Copy& row : run.merged.copies) add(SpanKind::copy, row);
    const auto ranks = static_cast<double>(run.ranks);
    const auto put_part = [&](const profile::Part* part, double seconds) {
      const auto [below, above] = errors[part];
      put({std::string(part->key)}, time_of(seconds / ranks, {below / ranks, above / ranks}));
    };
    if (mpi_apart) {
      for (const profile::MpiCall& row : run.merged.mpi) add(SpanKind::mpi, row);
      put_part(&profile::mpi_part, *run.merged.mpi_seconds);
      sum.host = std::max(0.0, sum.host - *run.merged.mpi_seconds);
    }
    for (const profile::Part* part : profile::all_parts) put_part(part, sum.*part->seconds);
  });
}

Subjects kernel_subjects(const Sides& sides, const Matching& matching) {
  return collect(sides, [&](const ComparedRun& run, const auto& put) {
    for (const profile::Row& row : run.merged.kernels) {
      if (row.launches > 0) put({matching.name_for(SpanKind::kernel, row.name)}, measure_of(row));
    }
  });
}

Subjects region_subjects(const Sides& sides, const Matching& matching) {
  const bool has_mpi = all_measure_mpi(sides);
  return collect(sides, [&](const ComparedRun& run, const auto& put) {
    Measure outside = time_of(summed_wall_seconds(run.merged));
    outside.host_seconds = run.merged.host_seconds.value_or(0);
    if (has_mpi) outside.mpi_seconds = outside.host_seconds - own_code_of(run.merged).at({});
    put({}, outside);
    for (const profile::Region& row : run.merged.regions) {
      Key path;
      for (const std::string& name : row.path) {
        path.push_back(matching.name_for(SpanKind::region, name));
      }
      Measure measure = measure_of(row);
      measure.host_seconds = row.host_seconds.value_or(0);
      if (has_mpi) measure.mpi_seconds = row.mpi_seconds.value_or(0);
      put(std::move(path), measure);
    }
  });
}

Subjects copy_subjects(const Sides& sides, const Matching& matching) {
  return collect(sides, [&](const ComparedRun& run, const auto& put) {
    for (const profile::Copy& row : run.merged.copies) {
      Measure measure = measure_of(row);
      measure.bytes = static_cast<double>(row.bytes);
      put({matching.name_for(SpanKind::copy, row.label), row.from, row.to}, measure);
    }
  });
}

Subjects fence_subjects(const Sides& sides, const Matching& matching) {
  return collect(sides, [&](const ComparedRun& run, const auto& put) {
    for (const profile::Fence& row : run.merged.fences) {
      put({matching.name_for(SpanKind::fence, row.name)}, measure_of(row));
    }
  });
}

bool all_measure_mpi(const Sides& sides) {
  const auto measures = [](const ComparedRun& run) { return run.merged.mpi_seconds.has_value(); };
  return std::all_of(sides.before.begin(), sides.before.end(), measures) &&
         std::all_of(sides.after.begin(), sides.after.end(), measures);
}

Subjects mpi_subjects(const Sides& sides) {
  return collect(sides, [](const ComparedRun& run, const auto& put) {
    for (const profile::MpiCall& row : run.merged.mpi) put({row.name}, measure_of(row));
  });
}

Subjects function_subjects(const Sides& sides) {
  // A function with fewer samples in every run may be missing from a run by chance.
  constexpr std::uint64_t least_samples = 10;
  std::set<std::string> frequent;
  bool all_sampled = true;
  Subjects subjects = collect(sides, [&](const ComparedRun& run, const auto& put) {
    all_sampled = all_sampled && run.merged.cpu_rate;
    std::map<std::string, profile::Function> sums;
    for (const profile::Function& row : run.merged.functions) {
      if (!row.kernel) profile::merge_columns(sums[label_of(row)], row);
    }
    for (const auto& [name, sum] : sums) {
      const auto [low, high] = sampling_error(sum.samples);
      put({name}, time_of(sum.seconds, {(1 - low) * sum.seconds, (high - 1) * sum.seconds}));
      if (sum.samples >= least_samples) frequent.insert(name);
    }
  });
  Subjects kept;
  for (const std::string& name : frequent) {
    if (all_sampled) kept.insert(subjects.extract({name}));
  }
  return kept;
}

Subjects memory_subjects(const Sides& sides) {
  return collect(sides, [](const ComparedRun& run, const auto& put) {
    for (const profile::Memory& row : run.merged.memory) {
      Measure measure;
      measure.bytes = static_cast<double>(row.peak_bytes);
      put({row.space}, measure);
    }
  });
}

Subject empty_subject(const Sides& sides) {
  return {Measures(sides.before.size()), Measures(sides.after.size())};
}

void add(Subject& sum, const Subject& part) {
  for (std::size_t i = 0; i < sum.before.size(); ++i) sum.before[i] += part.before[i];
  for (std::size_t i = 0; i < sum.after.size(); ++i) sum.after[i] += part.after[i];
}

Subject without_nested(Subject subject) {
  for (Measures* series : {&subject.before, &subject.after}) {
    for (Measure& measure : *series) measure.tally = measure.tally.without_nested();
  }
  return subject;
}

}  // namespace kokkos_overlays::analysis
