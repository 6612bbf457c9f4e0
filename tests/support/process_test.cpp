// The other tests rely on a failed child process being noticed.
#include "tests/support/process.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "tests/support/catch.hpp"

namespace ko_test {
namespace {

/// The failures that `test` would have been given, one on each line.
std::string failures_of(const std::function<void()>& test) {
  static std::string failures;
  failures.clear();
  const auto usual = std::exchange(
      on_unread_failure, +[](const std::string& message) { failures += message + "\n"; });
  test();
  on_unread_failure = usual;
  return failures;
}

void refuse() {
  std::fputs("the reason", stderr);
  std::exit(2);
}

TEST_CASE("a test fails when it reads only the memory or the output of a child that failed") {
  CHECK_THAT(failures_of([] { CHECK(run_forked([] { raise(SIGKILL); }).peak_megabytes > 0); }),
             Has("status 137 (Killed)"));
  CHECK_THAT(failures_of([] { CHECK(run_forked(refuse).out.empty()); }),
             Has("status 2,") && Has("the reason"));
  CHECK_THAT(failures_of([] { run_program({"/no/such/program"}); }), Has("status 127"));
  CHECK_THAT(failures_of([] { run_forked([] { pause(); }, {{}, {}, 1}); }), Has("Alarm clock"));
}

TEST_CASE("printing a status is not checking it") {
  std::ostringstream printed;
  CHECK_THAT(failures_of([&] { printed << run_forked(refuse).status; }), Has("status 2,"));
  CHECK(printed.str() == "2");
}

TEST_CASE("a child that succeeds, or whose status is read through any copy, fails no test") {
  CHECK(failures_of([] { run_forked([] {}); }).empty());
  CHECK(failures_of([] { run_forked(refuse).status.ignore(); }).empty());
  CHECK(failures_of([] {
          const Outcome outcome = run_forked(refuse);
          CHECK(Outcome(outcome).status == 2);
        }).empty());
}

}  // namespace
}  // namespace ko_test
