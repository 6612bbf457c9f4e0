// A comparison as JSON. docs/many-runs.md lists the keys.
#include "cli/format/json.hpp"

#include "analysis/diff/causes.hpp"
#include "cli/diff/formats.hpp"

namespace kokkos_overlays::cli {
namespace {

using profile::SpanKind;

using namespace analysis;

/// Adds the keys that every change of a time has. `side` gives the object for one side.
template <class SideJson>
Json change_json(Json json, const Change& change, SideJson side) {
  json["verdict"] = name_of(change.verdict);
  json["change"] = or_null(change.change);
  json["change_low"] = change.bounds ? Json(change.bounds->low) : Json();
  json["change_high"] = change.bounds ? Json(change.bounds->high) : Json();
  json["before"] = side(change.before);
  json["after"] = side(change.after);
  return json;
}

Json gated_json(const Change& change, const Gate& gate) {
  return {{"name", change.name}, {"gated", change.gated}, {"failed", gate.fails(change)}};
}

Json time_side(const Average& side) { return {{"seconds", or_null(side.seconds)}}; }

Json span_side(const Average& side) {
  return {{"calls", side.launches}, {"seconds", or_null(side.seconds)}};
}

Json copy_side(const Average& side) {
  Json json = span_side(side);
  json["bytes"] = side.bytes;
  return json;
}

Json region_side(const Average& side) {
  Json json = span_side(side);
  json["host_seconds"] = side.seconds ? Json(side.host_seconds) : Json();
  json["rank_max_seconds"] = or_null(side.rank_max_seconds);
  json["slowest_rank"] = or_null(side.slowest_rank);
  return json;
}

Json kernel_json(const Change& kernel, const Gate& gate) {
  Json json = change_json(gated_json(kernel, gate), kernel, [&](const Average& side) -> Json {
    return {{"launches", side.launches},
            {"seconds", or_null(side.seconds)},
            {"seconds_per_launch", or_null(kernel.seconds_per_launch(side))}};
  });
  if (!kernel.members.empty()) json["members"] = kernel.members;
  return json;
}

Json copy_identity(const std::vector<std::string>& key) {
  return {{"label", key[0]}, {"from", key[1]}, {"to", key[2]}};
}

Json peak_json(const Change& space) {
  const double before = space.before.bytes;
  return {{"space", space.name},
          {"change", before > 0 ? Json(space.after.bytes / before - 1) : Json()},
          {"before", {{"peak_bytes", before}}},
          {"after", {{"peak_bytes", space.after.bytes}}}};
}

Json whole_run_json(const WholeRunChanges& whole) {
  Json json;
  for (const Change& part : whole.breakdown) {
    json["breakdown"][part.name] = change_json({}, part, time_side);
  }
  json.emplace("breakdown", nullptr);
  json["regions"] = list_of(whole.regions, [](const Change& region) {
    return change_json({{"path", region.key}}, region, region_side);
  });
  json["functions"] = list_of(whole.functions, [](const Change& function) {
    return change_json({{"name", function.name}}, function, time_side);
  });
  json["copies"] = list_of(whole.copies, [](const Change& copy) {
    return change_json(copy_identity(copy.key), copy, copy_side);
  });
  json["copy_total"] = change_json({}, whole.copy_total, copy_side);
  const auto call_json = [](const Change& call) {
    return change_json({{"name", call.name}}, call, span_side);
  };
  json["fences"] = list_of(whole.fences, call_json);
  json["fence_total"] = change_json({}, whole.fence_total, span_side);
  json["memory"] = list_of(whole.memory, peak_json);
  json["mpi"] = whole.mpi ? list_of(whole.mpi->calls, call_json) : Json();
  json["mpi_total"] = whole.mpi ? change_json({}, whole.mpi->total, span_side) : Json();
  return json;
}

Json cause_json(const Cause& cause) {
  const bool is_host_code = cause.kind == SpanKind::host_code;
  Json json = cause.kind == SpanKind::copy ? copy_identity(cause.key)
              : is_host_code               ? Json{{"path", cause.key}}
                                           : Json{{"name", cause.key.front()}};
  json["kind"] = is_host_code ? profile::host_part.label : info_of(cause.kind).name;
  json["added_seconds"] = cause.seconds;
  json["slowest_rank"] = or_null(cause.slowest_rank);
  return json;
}

Json difference_json(const Difference& difference) {
  return {{"name", difference.name},
          {"before", or_null(difference.before)},
          {"after", or_null(difference.after)}};
}

Json pairs_json(const Matching& matching) {
  Json pairs = Json::array();
  for (const auto& [kind, labels] : matching.pairs) {
    for (const auto& [before, after] : labels.after_of) {
      pairs.push_back({{"kind", info_of(kind).name}, {"before", before}, {"after", after}});
    }
  }
  return pairs;
}

}  // namespace

std::string as_json(const Comparison& comparison, const Gate& gate) {
  const Decision decision = decide(comparison, gate);
  Json json{{"format", "kokkos-overlay-diff"},
            {"version", 1},
            {"passed", decision.failures.empty()},
            {"fail_above", or_null(gate.fail_above)},
            {"runs_before", comparison.runs_before},
            {"runs_after", comparison.runs_after},
            {"noise_known", comparison.noise_known},
            {"failures", decision.failures},
            {"warnings", decision.warnings},
            {"notes", comparison.notes},
            {"wall", change_json(gated_json(comparison.wall, gate), comparison.wall, time_side)},
            {"causes", list_of(causes_of(comparison), cause_json)},
            {"differences", list_of(comparison.conditions.differences, difference_json)},
            {"pairs", pairs_json(comparison.matching)},
            {"total", kernel_json(comparison.total, gate)},
            {"kernels", list_of(comparison.kernels,
                                [&](const Change& kernel) { return kernel_json(kernel, gate); })}};
  // An empty list would claim that a run has no copies, so what was not compared is null.
  const Json whole = whole_run_json(comparison.whole.value_or(WholeRunChanges{}));
  for (const auto& item : whole.items())
    json[item.key()] = comparison.whole ? item.value() : Json();
  return dump(json, 1);
}

}  // namespace kokkos_overlays::cli
