#include "tests/sampler/sampled_run.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace ko_test {

std::string lettered(int number) {
  std::string name = "kernel_";
  for (; number > 0; number /= 26) name += static_cast<char>('a' + number % 26);
  return name;
}

std::vector<SampledRow> parse_rows(const std::string& profile) {
  std::vector<SampledRow> rows;
  const nlohmann::json whole = nlohmann::json::parse(profile);
  for (const nlohmann::json& row : whole.at("kernels")) {
    const auto time = [&](const char* key) {
      return row.at(key).is_null() ? std::nullopt : std::optional(row.at(key).get<double>());
    };
    rows.push_back({row.at("name"), row.at("kind"), row.at("backend"), row.at("regions"),
                    row.at("launches"), row.at("samples"), row.at("unused_samples"),
                    time("seconds"), time("seconds_low"), time("seconds_high"),
                    row.at("latency_bound")});
  }
  return rows;
}

std::string SampledRun::key(const std::string& name) const {
  return nlohmann::json::parse(text).at(name).dump();
}

const SampledRow& SampledRun::row(const std::string& name) const {
  const auto named = [&](const SampledRow& candidate) { return candidate.name == name; };
  const auto count = std::count_if(rows.begin(), rows.end(), named);
  if (count != 1) throw std::runtime_error(std::to_string(count) + " rows are named " + name);
  return *std::find_if(rows.begin(), rows.end(), named);
}

SampledRun run_sampled(const std::string& short_names, Environment short_settings,
                       const Program& program, const ChainOptions& options) {
  const Scratch folder;
  const std::string& path =
      short_settings.emplace("SAMPLER_OUTPUT", folder / "p.json").first->second;
  SampledRun run{run_chain(short_names, short_settings, program, options), read_file(path), {}};
  if (!run.text.empty()) run.rows = parse_rows(run.text);
  return run;
}

}  // namespace ko_test
