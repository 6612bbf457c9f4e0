#include "tests/cli/support.hpp"

#include <algorithm>
#include <sstream>

#include "profile/reader.hpp"
#include "profile/writer.hpp"

namespace ko_test {

namespace fs = std::filesystem;

Row row(const std::string& name, std::optional<double> seconds, std::uint64_t launches,
        const Words& regions) {
  Row made;
  made.name = name;
  made.kind = "for";
  made.backend = "Cuda";
  made.regions = regions;
  made.launches = launches;
  if (seconds) {
    made.samples = (launches + 9) / 10;
    made.seconds = seconds;
    made.seconds_low = *seconds * 0.99;
    made.seconds_high = *seconds * 1.01;
  }
  return made;
}

Row without_bounds(Row row) {
  row.seconds_low = row.seconds_high = std::nullopt;
  return row;
}

Profile profile_of(const std::vector<Row>& rows, std::uint64_t rank, std::uint64_t ranks) {
  Profile profile;
  profile.rank = rank;
  profile.ranks = ranks;
  profile.command = {"./app", "input"};
  profile.mode = "budget";
  profile.budget = 0.01;
  profile.wall_seconds = 1000;
  profile.kernels = rows;
  for (const Row& kernel : rows) {
    profile.launches += kernel.launches;
    profile.samples += kernel.samples;
  }
  return profile;
}

std::string json_of(const Profile& profile) {
  std::string json;
  kokkos_overlays::profile::write(profile, [&](std::string_view part) { json += part; });
  return json;
}

const Row& row_named(const Profile& profile, const std::string& name) {
  const auto found = std::find_if(profile.kernels.begin(), profile.kernels.end(),
                                  [&](const Row& kernel) { return kernel.name == name; });
  INFO("looking for " << name);
  REQUIRE(found != profile.kernels.end());
  return *found;
}

namespace {

void set_exact(kokkos_overlays::profile::Span& span, double seconds, std::uint64_t calls) {
  span.calls = span.samples = calls;
  span.seconds = span.seconds_low = span.seconds_high = seconds;
}

}  // namespace

Profile whole_profile_of(const std::vector<Row>& rows, std::uint64_t rank, std::uint64_t ranks) {
  Profile profile = profile_of(rows, rank, ranks);
  profile.breakdown.emplace();
  profile.watched = true;
  return profile;
}

Row host_kernel(const std::string& name, double seconds, std::uint64_t launches,
                const Words& regions) {
  Row made = row(name, seconds, launches, regions);
  made.backend = "OpenMP";
  made.samples = launches;
  made.seconds_low = made.seconds_high = made.self_seconds = seconds;
  return made;
}

Row device_kernel(const std::string& name, std::optional<double> seconds, double launch_seconds,
                  const Words& regions) {
  Row made = row(name, seconds, 1000, regions);
  made.self_seconds = launch_seconds;
  return made;
}

void add_region(Profile& profile, const Words& path, double host_seconds, std::uint64_t calls) {
  auto& region = profile.regions.emplace_back();
  region.path = path;
  region.host_seconds = host_seconds;
  set_exact(region, host_seconds, calls);
}

void add_fence(Profile& profile, const std::string& name, double seconds, const Words& regions,
               std::uint64_t calls) {
  auto& fence = profile.fences.emplace_back();
  fence.name = name;
  fence.backend = "Cuda";
  fence.regions = regions;
  set_exact(fence, seconds, calls);
}

void add_copy(Profile& profile, const std::string& label, double seconds, std::uint64_t bytes,
              const Words& regions) {
  auto& copy = profile.copies.emplace_back();
  copy.from = "Host";
  copy.to = "Cuda";
  copy.label = label;
  copy.regions = regions;
  copy.bytes = bytes;
  copy.self_seconds = seconds;
  set_exact(copy, seconds, 10);
}

void add_section(Profile& profile, const std::string& name, double seconds, std::uint64_t calls) {
  profile.sections.emplace_back().name = name;
  set_exact(profile.sections.back(), seconds, calls);
}

Profile balanced(Profile profile, double host_seconds) {
  auto& parts = profile.breakdown.emplace();
  profile.host_seconds = profile.wall_seconds = parts.host = host_seconds;
  for (auto& region : profile.regions) set_exact(region, 0, region.calls);
  const auto spend = [&](double& part, const Words& path, double seconds) {
    part += seconds;
    profile.wall_seconds += seconds;
    for (auto& region : profile.regions) {
      if (region.path.size() <= path.size() &&
          std::equal(region.path.begin(), region.path.end(), path.begin())) {
        set_exact(region, *region.seconds + seconds, region.calls);
      }
    }
  };
  for (const auto& r : profile.regions) spend(parts.host, r.path, r.host_seconds.value());
  for (const auto& r : profile.kernels) spend(parts.kernels, r.regions, r.self_seconds.value());
  for (const auto& r : profile.fences) spend(parts.fences, r.regions, r.seconds.value());
  for (const auto& r : profile.copies) spend(parts.copies, r.regions, r.self_seconds.value());
  for (const auto& r : profile.sample_waits) spend(parts.fences, r.regions, r.seconds);
  return profile;
}

Profile device_solver() {
  Profile profile = whole_profile_of(
      {device_kernel("spmv", 6, 0.5, {"solve", "cg"}), host_kernel("fill", 0.25, 5, {"setup"})});
  add_region(profile, {"setup"}, 2);
  add_region(profile, {"solve"}, 0.625);
  add_region(profile, {"solve", "cg"}, 0.375, 90);
  add_fence(profile, "end of step", 4, {"solve"});
  add_copy(profile, "x", 1, 640000000, {"setup"});
  add_section(profile, "coupling", 0.5, 20);
  profile.sample_waits.push_back({{"solve", "cg"}, 30, 0.25});
  profile.memory.push_back(
      {"Cuda", 96000000, {"setup"}, {{"x", 64000000}, {"(other)", 32000000}}, {}});
  profile.allocations.push_back({{}, "Cuda", "x", 2, 128000000, false});
  profile.metadata = {{"Kokkos Version", "4.7.1"}};
  return balanced(profile, 1);
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string line_starting(const std::string& text, const std::string& start) {
  for (const std::string& line : lines_of(text)) {
    if (text::starts_with(squeezed(line), start + " ")) return squeezed(line);
  }
  return "no line starts with '" + start + "'";
}

std::string squeezed(const std::string& text) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  return text::join(words, " ");
}

void Workspace::save(const std::string& name, const std::string& content) const {
  fs::create_directories((path() / name).parent_path());
  write_file(*this / name, content);
}

void Workspace::save(const std::string& name, const Profile& profile) const {
  save(name, json_of(profile));
}

void Workspace::save_script(const std::string& name, const std::string& shell_code) const {
  save(name, "#!/bin/sh\n" + shell_code + "\n");
  fs::permissions(path() / name, fs::perms::owner_all);
}

Profile Workspace::load(const std::string& name) const {
  return kokkos_overlays::profile::read(*this / name);
}

Outcome Workspace::run(const Words& command, const Environment& environment) const {
  Options options{environment, path()};
  options.environment.emplace("COLUMNS", "");
  return run_program(command, options);
}

Outcome Workspace::overlay(const Words& arguments, const Environment& environment) const {
  return run(Words{overlay_command()} + arguments, environment);
}

std::string Workspace::output(const Words& arguments, const Environment& environment) const {
  const Outcome outcome = overlay(arguments, environment);
  INFO(outcome.out << outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

std::string Workspace::refusal(const Words& arguments, const Environment& environment) const {
  const Outcome outcome = overlay(arguments, environment);
  INFO(text::join(arguments, " ") << "\n" << outcome.out << outcome.err);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(text::starts_with(outcome.err, "kokkos-overlay: "));
  return outcome.err;
}

std::string overlay_command() { return in_build("bin/kokkos-overlay"); }

bool is_installed(const std::string& program) {
  return run_program({"sh", "-c", "command -v \"$0\"", program}).status == 0;
}

}  // namespace ko_test
