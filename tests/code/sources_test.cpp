// The lines that the command finds, and those that it must not.
#include <sys/stat.h>

#include "tests/code/sampled.hpp"
#include "tests/support/real_kokkos.hpp"

namespace ko_test {
namespace {

template <class RowType, class Matches>
std::string line_of_first(const std::vector<RowType>& rows, Matches matches) {
  const auto row = std::find_if(rows.begin(), rows.end(), matches);
  if (row == rows.end()) return "no row";
  return row->source ? row->source->text() : "no line";
}

std::string line_of_lambda(const Profile& run) {
  return line_of_first(run.kernels,
                       [](const Row& row) { return text::contains(row.name, "make_calls"); });
}

TEST_CASE("kernels, allocations, copies and fences have the line of the user's call") {
  for (const RealKokkos& kokkos : all_kokkoses()) {
    INFO(kokkos.name);
    const SampledRun work(kokkos.program("code_program"));
    const Profile run = work.record({"calls"});
    CHECK(line_of_lambda(run) == marked_line("unlabelled"));
    CHECK(line_of_first(run.allocations, [](const auto& row) { return row.label == "x"; }) ==
          marked_line("allocation"));
    CHECK(line_of_first(run.copies, [](const auto& row) { return row.label == "y"; }) ==
          marked_line("copy"));
    if (kokkos.is_peer) {
      CHECK(line_of_first(run.fences, [](const auto& row) {
              return text::contains(row.name, "Unnamed Global");
            }) == marked_line("fence"));
    }
    CHECK(!run.sources_missed);
    CHECK_THAT(work.output({"advise", "p.json"}), Has("At:  " + marked_line("work") + "\n"));
    CHECK_THAT(work.output({"report", "p.json", "--format", "csv"}),
               Has(in_source("tests/code/") + marked_line("unlabelled")));
  }
}

TEST_CASE("a kernel on the host has its hottest line, and on OpenMP the time in barriers") {
  for (const RealKokkos& kokkos : all_kokkoses()) {
    const SampledRun work(kokkos.program("code_program"));
    work.run(SampledRun::recording({"flux"}), {{"OMP_NUM_THREADS", "1"}});
    SKIP_UNLESS(work.merged().cpu_rate, no_perf_events);
    const Words lines = lines_of(work.output({"report", "p.json", "--by", "function"}));
    const auto flux = std::find_if(lines.begin(), lines.end(), [](const auto& line) {
      return text::starts_with(line, "flux");
    });
    REQUIRE(lines.end() - flux > 1);
    CHECK_THAT(flux[1], Has(marked_line("hot")));
    CHECK_THAT(squeezed(work.output({"advise", "p.json"})),
               Has("Its hottest lines: " + marked_line("hot")));
  }
}

TEST_CASE("where perf_event_open is refused, the run is silent and lines still work") {
  const SampledRun work;
  CHECK(occurrences(work.run(SampledRun::recording({"forbid", "calls"})).err, "kokkos-overlay") ==
        0);
  const Profile run = work.merged();
  CHECK((!run.cpu_rate && run.functions.empty()));
  CHECK(line_of_lambda(run) == marked_line("unlabelled"));
  const std::string cause = "perf_event_open failed with \"Operation not permitted\"";
  CHECK_THAT(squeezed(work.output({"report", "p.json"})),
             Has("Functions were not sampled: " + cause));
  CHECK_THAT(work.refusal({"report", "p.json", "--by", "function"}), Has(cause));
}

TEST_CASE("a binary that has changed since the run gives its names, one note and no line") {
  const auto [change, cause] = GENERATE(
      table<std::string, std::string>({{"strip app", "has no debug information"},
                                       {"mv app elsewhere", "is no longer there"},
                                       {"cp " + in_build("bin/cg") + " app", "has been rebuilt"},
                                       {"rm app && mkfifo app", "is no longer there"},
                                       {"ln -sf /dev/zero app", "is no longer there"},
                                       {"head -c 5000 app >cut && mv cut app", "' has"}}));
  const SampledRun work;
  const Profile before = work.record({"calls", "assemble"});
  work.save("kept.json", before);
  work.run({"sh", "-c", change});
  const Profile run = work.merged();
  CHECK(occurrences(json_of(run), "\"source\"") == 0);
  CHECK(seconds_in(run, "heavy") == seconds_in(before, "heavy"));
  const std::string table = squeezed(work.output({"report", "p.json"}));
  CHECK(occurrences(table, "Source lines are missing") == 1);
  CHECK_THAT(table, Has(cause));
  // The merged profile has kept its lines.
  CHECK_THAT(work.output({"report", "kept.json"}),
             Has(marked_line("unlabelled")) && !Has("lines are missing"));
}

TEST_CASE("a separate debug file gives a stripped program its lines and names") {
  const SampledRun work;
  work.run({"sh", "-c",
            "objcopy --only-keep-debug --compress-debug-sections app app.debug && strip app && "
            "objcopy --add-gnu-debuglink=app.debug app && mkdir .debug && mv app.debug .debug"});
  const Profile run = work.record({"calls", "assemble"});
  CHECK(line_of_lambda(run) == marked_line("unlabelled"));
  CHECK(seconds_in(work.load("p.json"), "heavy") == 0);
  if (run.cpu_rate) CHECK(seconds_in(run, "heavy") > 0.2);
}

TEST_CASE("discarded code and partial debug information give no wrong line") {
  SKIP_UNLESS(is_installed("g++") && !instrumented,
              "no g++, or a plain program cannot load the sampler");
  const auto [build, has_line] = GENERATE(table<std::string, bool>(
      {{"g++ -g1 -gsplit-dwarf $0 -o app", true},
       {"g++ -g1 -gsplit-dwarf $0 -o app && for f in *.dwo; do rm $f; mkfifo $f; done", false},
       {"g++ -g1 -gdwarf-4 -ffunction-sections -Wl,--gc-sections $0 -o app", false},
       {"g++ -g1 -gdwarf-5 -ffunction-sections -Wl,--gc-sections $0 -o app", false},
       {"echo 'void f() {}' | g++ -g1 -c -xc++ - -o f.o && g++ $0 f.o -o app", false}}));
  CAPTURE(build);
  const SampledRun work;
  work.run({"sh", "-c", build, in_source("tests/code/caller.cpp")});
  const Profile run = work.record({});
  CHECK(line_of_first(run.regions, [](const auto&) { return true; }) ==
        (has_line ? marked_line("region", "caller.cpp") : "no line"));
  CHECK(run.sources_missed.has_value() != has_line);
}

TEST_CASE("odd modules and addresses in a profile give no line") {
  const SampledRun work;
  work.run(SampledRun::recording({"calls"}));
  Profile run = work.load("p.json");
  const int fault = GENERATE(0, 1, 2, 3);
  for (auto& module : run.modules) {
    if (fault == 0) module.build_id = "../../../../dev/stdin";
    if (fault == 1) module.build_id.clear();
    if (fault == 2) module.path = "app";
  }
  for (Row& row : run.kernels) {
    if (fault == 3) row.call_stack = Words{"", "+", run.modules.at(0).id + "+ffffffffffffffff"};
  }
  work.save("p.json", run);
  CHECK(line_of_lambda(work.merged()) == "no line");
}

}  // namespace
}  // namespace ko_test
