#if KO_CATCH_VERSION >= 3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#endif

#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/process.hpp"

namespace {
std::set<std::string> skip_reasons;
}

void ko_test::note_skip(const std::string& reason) { skip_reasons.insert(reason); }

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  ko_test::on_unread_failure = [](const std::string& message) { FAIL_CHECK(message); };
  const int status = Catch::Session().run(argc, argv);
  for (const std::string& reason : skip_reasons) {
    std::printf("%s: %s\n", status == 0 ? "SKIPPED" : "Not run", reason.c_str());
  }
  return status;
}
