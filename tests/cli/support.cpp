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
