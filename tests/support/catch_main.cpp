#if KO_CATCH_VERSION >= 3
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include "tests/support/process.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  ko_test::on_unread_failure = [](const std::string& message) { FAIL_CHECK(message); };
  return Catch::Session().run(argc, argv);
}
