// What record sets up, and how it hands over to the program. The programs here are shell commands.
#include <csignal>
#include <cstdlib>
#include <map>
#include <set>

#include "tests/cli/support.hpp"

using namespace ko_test;
namespace fs = std::filesystem;

namespace {

constexpr const char* output_variable = "KOKKOS_TOOLS_SAMPLER_OUTPUT";

std::string tool(const std::string& name) { return in_build("test-tools/lib" + name + ".so"); }

/// The KOKKOS variables in the output of `env -0`.
Environment kokkos_variables(const std::string& listing) {
  Environment variables;
  for (const std::string_view entry : text::split(listing, '\0')) {
    const std::size_t equals = entry.find('=');
    if (text::starts_with(entry, "KOKKOS")) {
      variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
    }
  }
  return variables;
}

Environment seen_by_program(const Workspace& work, const Words& options,
                            const Environment& inherited = {}) {
  return kokkos_variables(
      work.output(Words{"record"} + options + Words{"--", "env", "-0"}, inherited));
}

/// The list's file names without `lib`, `kp_` and `.so`.
std::string chain(const Environment& variables) {
  Words names;
  for (const std::string_view entry : text::split(variables.at("KOKKOS_TOOLS_LIBS"), ';')) {
    const std::string stem = fs::path(entry).stem();
    const std::size_t prefix = stem.find("kp_");
    names.push_back(stem.substr(prefix == std::string::npos ? 3 : prefix + 3));
  }
  return text::join(names, ";");
}

Environment first_on_path(const std::string& folder) {
  const char* path = std::getenv("PATH");
  return {{"PATH", folder + ":" + (path != nullptr ? path : "/usr/bin:/bin")}};
}

/// A tool's launcher that writes down its arguments, and runs the program that follows `env`.
void save_stand_in(const Workspace& work, const std::string& path) {
  work.save_script(path, R"(printf '%s\n' "$@" >arguments
while [ "$1" != env ]; do shift; done
exec "$@")");
}

std::string arguments_of_stand_in(const Workspace& work) {
  return squeezed(read_file(work / "arguments"));
}

}  // namespace

TEST_CASE("the list is filter, sampler, guard, tee and tools, each only where needed") {
  const Workspace work;
  CHECK(chain(seen_by_program(work, {})) == "sampler");
  CHECK(chain(seen_by_program(work, {"--tool", tool("a")})) == "sampler;guard;a");
  CHECK(chain(seen_by_program(work, {"--tool", tool("a"), "--tool", "mpi"})) ==
        "sampler;mpi;guard;a");
  CHECK(chain(seen_by_program(work, {"--set", "GUARD_REPAIRS=error"})) == "sampler;guard");
  CHECK(chain(seen_by_program(work, {"--set", "filter_region=solve"})) == "filter;sampler");
  CHECK(chain(seen_by_program(work, {}, {{"KOKKOS_TOOLS_FILTER_NAME", "k"}})) == "filter;sampler");
  CHECK(chain(seen_by_program(work, {}, {{"KOKKOS_TOOLS_FILTER_NAME", ""}})) == "sampler");
  CHECK(chain(seen_by_program(work, {"--tool", tool("b"), "--include", "x", "--tool",
                                     tool("a")})) == "filter;sampler;guard;tee;b;a");
}

TEST_CASE("the option tune puts the tuner first, and keeps the profile off its cache") {
  const Workspace work;
  const Environment seen = seen_by_program(
      work, {"--tune", "t.json", "--set", "TUNER_MODE=replay", "--tool", tool("a")});
  CHECK(chain(seen) == "tuner;sampler;guard;a");
  CHECK(seen.at("KOKKOS_TOOLS_TUNER_CACHE") == fs::canonical(work.path()) / "t.json");
  CHECK(seen.at("KOKKOS_TOOLS_TUNER_MODE") == "replay");
  const Outcome same = work.overlay({"record", "--tune", "t.json", "-o", "./t.json", "true"});
  CHECK(same.status == 2);
  CHECK_THAT(same.err, Has("would overwrite the tuning cache"));
  CHECK(work.overlay({"record", "--tune", "", "true"}).status == 2);
}

TEST_CASE("options become variables, and win over inherited ones") {
  const Workspace work;
  Environment seen =
      seen_by_program(work,
                      {"--rate", "1e3", "--include", "[a,b]", "--set", "SAMPLER_SEED=7", "--set",
                       "KOKKOS_TOOLS_FILTER_NAME=a=b", "-o", "p-%r.json"},
                      {{"KOKKOS_TOOLS_SAMPLER_BUDGET", "2%"},
                       {"KOKKOS_TOOLS_SAMPLER_MODE", "budget"},
                       {"KOKKOS_TOOLS_SAMPLER_FLUSH", "5"},
                       {output_variable, "other.json"}});
  CHECK(seen["KOKKOS_PROFILE_LIBRARY"] == seen["KOKKOS_TOOLS_LIBS"]);
  seen.erase("KOKKOS_PROFILE_LIBRARY");
  seen.erase("KOKKOS_TOOLS_LIBS");
  CHECK(seen == Environment{{"KOKKOS_TOOLS_SAMPLER_RATE", "1000"},
                            {"KOKKOS_TOOLS_FILTER_INCLUDE", "[a,b]"},
                            {"KOKKOS_TOOLS_SAMPLER_SEED", "7"},
                            {"KOKKOS_TOOLS_FILTER_NAME", "a=b"},
                            {"KOKKOS_TOOLS_SAMPLER_FLUSH", "5"},
                            {output_variable, fs::canonical(work.path()) / "p-%r.json"}});
}

TEST_CASE("a replaced list and a setting without its overlay get a warning") {
  const Workspace work;
  CHECK_THAT(work.overlay({"record", "--set", "NSIGHT_CAPTURE=on", "true"}).err, Has("do nothing"));
  CHECK_THAT(work.overlay({"record", "true"}, {{"KOKKOS_TOOLS_LIBS", "mine.so"}}).err,
             Has("KOKKOS_TOOLS_LIBS='mine.so' is replaced"));
}

TEST_CASE("the program gets its arguments as they were, and keeps its status, signal and pid") {
  const Workspace work;
  const Words arguments{"a b", "it's", "\"q\"", "", "--", "--help", "[x,y]", "report", "$HOME\n*"};
  const Words program = Words{"printf", "<%s>"} + arguments;
  const std::string expected = "<" + text::join(arguments, "><") + ">";
  CHECK(work.output(Words{"record", "--"} + program) == expected);
  CHECK(work.output(Words{"record", "--rate", "5"} + program) == expected);
  CHECK(work.overlay({"record", "--", "sh", "-c", "exit 7"}).status == 7);
  CHECK(work.overlay({"record", "--", "sh", "-c", "kill -TERM $$"}).status == 128 + SIGTERM);
  const Words pids = lines_of(
      work.run({"sh", "-c", R"(echo $$; exec "$0" record -- sh -c 'echo $$')", overlay_command()})
          .out);
  CHECK(pids.at(0) == pids.at(1));
}

TEST_CASE("a shell that reads the dry run's lines gets what the program would, and runs nothing") {
  const Workspace work;
  const std::string odd = "it's \"a\" $HOME `b` \\";
  fs::create_directory(work / odd);
  fs::copy_file(tool("a"), work / (odd + "/libt.so"));
  const Words options{"--tool", odd + "/libt.so", "--include", odd + "\n*", "-o", odd + "/p.json"};
  const std::string lines = work.output(Words{"record", "--dry-run"} + options +
                                        Words{"--", "touch", "ran", "a b", "\ntouch ran #"});
  CHECK_THAT(lines, Has("# Then run: touch ran 'a b' "));
  const Outcome script = work.run({"sh", "-c", lines + "env -0"});
  CHECK(script.err.empty());
  CHECK(kokkos_variables(script.out) == seen_by_program(work, options));
  CHECK(work.files() == Words{odd});
}

TEST_CASE("the old variable is left out only for a program that links Kokkos 3.7 or later") {
  const Workspace work;
  const std::map<std::string, bool> needs_it{
      {"3.6", true}, {"3.7", false}, {"4.6", false}, {"13", true}, {"16", false}};
  for (const auto& [version, needed] : needs_it) {
    const std::string program = in_build("tests/cli/kokkos-" + version + "/program");
    CHECK_THAT(work.output({"record", "--dry-run", program}),
               Has((needed ? "export" : "unset") + std::string(" KOKKOS_PROFILE_LIBRARY")));
  }
  CHECK_THAT(work.output({"record", "--dry-run", "sh"}), Has("export KOKKOS_PROFILE_LIBRARY"));
}

TEST_CASE("ranks that start on their own agree on a folder, and no later run takes it") {
  const Environment launcher =
      GENERATE(Environment{}, Environment{{"PMIX_NAMESPACE", "prterun-node/1@2"}},
               Environment{{"SLURM_JOB_ID", "77"}, {"SLURM_STEP_ID", "3"}});
  const Workspace work;
  std::set<std::string> folders;
  for (const Words& order : {Words{"0", "1", "2"}, Words{"2", "0", "1"}, Words{"1", "0"}}) {
    std::set<std::string> patterns;
    for (const std::string& rank : order) {
      Environment variables = launcher;
      const bool slurm = launcher.count("SLURM_JOB_ID") > 0;
      variables[slurm ? "SLURM_PROCID" : "PMI_RANK"] = rank;
      variables[slurm ? "SLURM_STEP_NUM_TASKS" : "PMI_SIZE"] = std::to_string(order.size());
      patterns.insert(seen_by_program(work, {}, variables).at(output_variable));
    }
    REQUIRE(patterns.size() == 1);
    folders.insert(fs::path(*patterns.begin()).parent_path().filename());
  }
  CHECK(folders.size() == 3);
  CHECK(work.files() == Words(folders.begin(), folders.end()));
  CHECK(text::starts_with(*folders.begin(), "kokkos-profile"));
}

TEST_CASE("launches that overlap in time keep their ranks apart") {
  const Workspace work;
  const auto pattern = [&](const char* step, const char* rank) {
    return seen_by_program(work, {},
                           {{"SLURM_JOB_ID", "9"},
                            {"SLURM_STEP_ID", step},
                            {"SLURM_PROCID", rank},
                            {"SLURM_STEP_NUM_TASKS", "2"}})
        .at(output_variable);
  };
  const Words patterns{pattern("0", "0"), pattern("1", "1"), pattern("1", "0"), pattern("0", "1")};
  CHECK(patterns[0] == patterns[3]);
  CHECK(patterns[1] == patterns[2]);
  CHECK(patterns[0] != patterns[1]);
}

TEST_CASE("a short name is looked for in the usual places, and the error lists them") {
  const Workspace work;
  work.save("one/kp_my_tool.so", read_file(tool("a")));
  work.save("two/lib64/libkp_other.so", read_file(tool("b")));
  const Environment places{{"LD_LIBRARY_PATH", work / "one"}, {"CMAKE_PREFIX_PATH", work / "two"}};
  CHECK(chain(seen_by_program(work, {"--tool", "my-tool", "--tool", "libkp_other.so"}, places)) ==
        "sampler;guard;tee;my_tool;other");
  CHECK_THAT(work.refusal({"record", "--tool", "othr", "true"}, places),
             Has("libkp_othr.so") && Has(work / "one") && Has(work / "two/lib64") &&
                 Has("/usr/local/lib") && Has("nearest names there: 'other'"));
}

TEST_CASE("the threshold of space-time-stack suits the rate, unless the user set arguments") {
  const Workspace work;
  work.save("libkp_space_time_stack.so", read_file(tool("a")));
  const auto arguments = [&](const Words& options, const Environment& inherited = {}) {
    return seen_by_program(work, Words{"--tool", "./libkp_space_time_stack.so"} + options,
                           inherited)
        .at("KOKKOS_TOOLS_ARGS");
  };
  CHECK(arguments({}) == "x 0.000990099");
  CHECK(arguments({"--rate", "1000"}) == "x 0.0001");
  CHECK(arguments({"--budget", "1%"}) == "x 0");
  CHECK(arguments({}, {{"KOKKOS_TOOLS_ARGS", "x 5"}}) == "x 5");
}

TEST_CASE("TAU is run through tau_exec, which is told to keep our list") {
  const Workspace work;
  save_stand_in(work, "tau/bin/tau_exec");
  work.save("tau/lib/shared-pthread/libTAU.so", read_file(tool("a")));
  const Environment path = first_on_path(work / "tau/bin");
  CHECK(chain(seen_by_program(work, {"--tool", "tau"}, path)) == "sampler;guard;TAU");
  CHECK(arguments_of_stand_in(work) == "-T serial -disable-kokkos env -0");

  work.save("tau/lib/shared-mpi/libTAU.so", read_file(tool("a")));
  seen_by_program(work, {"--tool", "tau"}, path);
  CHECK(arguments_of_stand_in(work) == "-disable-kokkos env -0");
  seen_by_program(work, {"--tool", "tau/lib/shared-pthread/libTAU.so"});
  CHECK(arguments_of_stand_in(work) == "-XrunTAUsh-pthread -disable-kokkos env -0");
}

TEST_CASE("ncu is set to capture a few launches of exactly that label") {
  SKIP_UNLESS(fs::exists(plugin("nsight")), "the nsight overlay was left out of the build");
  const Workspace work;
  save_stand_in(work, "bin/ncu");
  const Environment path = first_on_path(work / "bin");
  const std::string label = "Kokkos::View::initialization [a/b] via memset";
  const Environment seen = seen_by_program(work, {"--tool", "ncu:" + label}, path);
  CHECK(chain(seen) == "filter;sampler;guard;nsight");
  CHECK(seen.at("KOKKOS_TOOLS_FILTER_NAME") == label);
  CHECK(seen.at("KOKKOS_TOOLS_FILTER_LAUNCHES") == "2-4");
  CHECK(seen.at("KOKKOS_TOOLS_SAMPLER_RATE") == "1");
  CHECK(seen.at("KOKKOS_TOOLS_NSIGHT_CAPTURE") == "on");
  CHECK_THAT(arguments_of_stand_in(work),
             Has("--profile-from-start off") && Has("--nvtx --print-nvtx-rename kernel"));

  CHECK(seen_by_program(work, {"--tool", "ncu:k", "--set", "FILTER_LAUNCHES=9"}, path)
            .at("KOKKOS_TOOLS_FILTER_LAUNCHES") == "9");
  CHECK(seen_by_program(work, {"--tool", "ncu:k", "--rate", "50"}, path)
            .count("KOKKOS_TOOLS_FILTER_LAUNCHES") == 0);
  CHECK(chain(seen_by_program(work, {"--tool", "ncu:k", "--tool", tool("a")}, path)) ==
        "filter;sampler;guard;tee;a;nsight");
  CHECK_THAT(work.refusal({"record", "--tool", "ncu:a", "--tool", "ncu:b", "true"}, path),
             Has("twice"));
}

TEST_CASE("the real ncu accepts every flag that record passes") {
  SKIP_UNLESS(fs::exists(plugin("nsight")), "the nsight overlay was left out of the build");
  SKIP_UNLESS(is_installed("ncu"), "no ncu on PATH");
  const Workspace work;
  const std::string comment =
      lines_of(work.output({"record", "--dry-run", "--tool", "ncu:k"})).back();
  const std::string call = comment.substr(comment.find(':') + 1);
  // With --list-sets it checks its options and then needs no GPU.
  const auto checked = [&](const std::string& more) {
    return work.run({"sh", "-c", call + more + " --list-sets"}, {{"HOME", work.path()}});
  };
  CHECK_THAT(call, Has("--profile-from-start"));
  CHECK_THAT(checked("").out, Has("Identifier") && !Has("ERROR"));
  CHECK_THAT(checked(" --no-such-flag").out, Has("ERROR"));
}

TEST_CASE("a bad call is refused before the program starts, and leaves nothing") {
  const Workspace work;
  work.save_script("app", "touch ran");
  work.save("input.dat", "data");
  work.save("a;b/libt.so", read_file(tool("a")));
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--rate", "0.01"}, "Did you mean 100?"},
      {{"--rate", "0"}, "a whole number"},
      {{"--budget", "1"}, "as in 1%"},
      {{"--rate", "5", "--budget", "1%"}, "excludes"},
      {{"--rate", "5", "--set", "SAMPLER_RATE=6"}, "KOKKOS_TOOLS_SAMPLER_RATE twice"},
      {{"--set", "MODE=random"}, "as in SAMPLER_MODE=random"},
      {{"--set", "SAMPLER_MODE"}, "OVERLAY_NAME=VALUE"},
      {{"--set", "SAMPLER_A;touch ran=1"}, "OVERLAY_NAME=VALUE"},
      {{"--set", "KOKKOS_TOOLS_LIBS=x.so"}, "--tool"},
      {{"--tool", "xyz:axpy"}, "'xyz:' is not known. Accepted: the path of a library"},
      {{"--tool", "ncu:"}, "name the kernel"},
      {{"--tool", "ncu:k"}, "ncu is not found on PATH"},
      {{"--tool", "tau"}, "tau_exec is not found on PATH"},
      {{"--tool", "./none.so"}, "no such file"},
      {{"--tool", "./input.dat"}, "not a readable shared library"},
      {{"--tool", "a;b/libt.so"}, "semicolon"},
      {{"--tool", "sampler"}, "twice"},
      {{"-o", "none/p.json"}, "none/p.json': cannot create"},
      {{"-o", "."}, "a folder"},
      {{"-o", "p%z.json"}, "'%z' means nothing"},
      {{"-o", "app"}, "would overwrite the input"},
      {{"-o", "input.dat"}, "would overwrite the input"},
      {{"--rat", "5"}, "does not know '--rat'"},
  };
  for (const auto& [options, cause] : cases) {
    CHECK_THAT(work.refusal(Words{"record"} + options + Words{"--", "./app", "input.dat"},
                            {{"PATH", work / "a;b"}}),
               Has(cause));
  }
  CHECK_THAT(work.refusal({"record"}), Has("needs a program"));
  CHECK_THAT(work.refusal({"record", "app"}), Has("Did you mean './app'?"));
  CHECK_THAT(work.refusal({"record", "./none"}), Has("no such file"));
  CHECK_THAT(work.refusal({"record", "./input.dat"}), Has("not an executable"));
  CHECK_THAT(work.refusal({"record", "./app", "--kokkos-tools-libs=x.so"}), Has("Use --tool"));
  CHECK(work.files() == Words{"a;b", "app", "input.dat"});
}

TEST_CASE("the command finds its plugins beside itself, also through a link") {
  const Workspace work;
  work.save_script("moved/bin/kokkos-overlay", "");
  fs::copy_file(overlay_command(), work / "moved/bin/kokkos-overlay",
                fs::copy_options::overwrite_existing);
  fs::create_symlink(work / "moved/bin/kokkos-overlay", work / "link");
  const Outcome refused = work.run({"./link", "record", "true"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, Has("moved/lib/libkp_sampler.so' is missing"));
  work.save("moved/lib/libkp_sampler.so", read_file(plugin("sampler")));
  CHECK_THAT(work.run({"./link", "record", "env"}).out, Has("moved/lib/libkp_sampler.so\n"));
}
