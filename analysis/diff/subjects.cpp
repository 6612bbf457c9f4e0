#include "analysis/diff/subjects.hpp"

#include <utility>

#include "analysis/ranks.hpp"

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

/// A time that has no sampling error. A time of 0 counts as absent.
Measure exact_time(double seconds) {
  profile::Span span;
  span.calls = seconds > 0 ? 1 : 0;
  span.seconds = span.seconds_low = span.seconds_high = seconds;
  return measure_of(span);
}

/// Calls `read(run, put)` for each run. `put(key, measure)` adds to that run's measure of the key.
template <class Read>
Subjects collect(const Sides& sides, Read read) {
  const Subject empty = empty_subject(sides);
  Subjects subjects;
  const auto read_side = [&](const Side& side, Series Subject::*series) {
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
                           const auto& put) { put({}, exact_time(run.merged.wall_seconds)); })
      .at({});
}

Subjects breakdown_subjects(const Sides& sides) {
  return collect(sides, [](const ComparedRun& run, const auto& put) {
    const profile::Breakdown sum = summed_breakdown(run.merged).value_or(profile::Breakdown{});
    profile::Breakdown::columns([&](const char* key, auto part, profile::Need, auto) {
      put({key}, exact_time(sum.*part / static_cast<double>(run.ranks)));
    });
  });
}

Subjects kernel_subjects(const Sides& sides, const Matching& matching) {
  return collect(sides, [&](const ComparedRun& run, const auto& put) {
    for (const profile::Row& row : run.merged.kernels) {
      if (row.launches > 0) put({matching.name_for(NameKind::kernel, row.name)}, measure_of(row));
    }
  });
}

Subjects region_subjects(const Sides& sides, const Matching& matching) {
  return collect(sides, [&](const ComparedRun& run, const auto& put) {
    Measure outside = exact_time(summed_wall_seconds(run.merged));
    outside.host_seconds = run.merged.host_seconds.value_or(0);
    put({}, outside);
    for (const profile::Region& row : run.merged.regions) {
      Key path;
      for (const std::string& name : row.path) {
        path.push_back(matching.name_for(NameKind::region, name));
      }
      Measure measure = measure_of(row);
      measure.host_seconds = row.host_seconds.value_or(0);
      put(std::move(path), measure);
    }
  });
}

Subjects copy_subjects(const Sides& sides, const Matching& matching) {
  return collect(sides, [&](const ComparedRun& run, const auto& put) {
    for (const profile::Copy& row : run.merged.copies) {
      Measure measure = measure_of(row);
      measure.bytes = static_cast<double>(row.bytes);
      put({matching.name_for(NameKind::label, row.label), row.from, row.to}, measure);
    }
  });
}

Subjects fence_subjects(const Sides& sides, const Matching& matching) {
  return collect(sides, [&](const ComparedRun& run, const auto& put) {
    for (const profile::Fence& row : run.merged.fences) {
      put({matching.name_for(NameKind::fence, row.name)}, measure_of(row));
    }
  });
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
  return {Series(sides.before.size()), Series(sides.after.size())};
}

void add(Subject& sum, const Subject& part) {
  for (std::size_t i = 0; i < sum.before.size(); ++i) sum.before[i] += part.before[i];
  for (std::size_t i = 0; i < sum.after.size(); ++i) sum.after[i] += part.after[i];
}

Subject without_nested(Subject subject) {
  for (Series* series : {&subject.before, &subject.after}) {
    for (Measure& measure : *series) measure.tally = measure.tally.without_nested();
  }
  return subject;
}

}  // namespace kokkos_overlays::analysis
