#pragma once

#include <unistd.h>

#include <csignal>
#include <regex>

#include "tests/cli/support.hpp"

namespace ko_test {

/// A job that runs until the end of the scope.
struct HungJob : Workspace {
  explicit HungJob(const Words& command) {
    std::filesystem::create_directory(path() / "run");
    run(Words{"sh", "-c", R"(timeout 100 "$@" >log 2>&1 & echo $! >pid)", "sh"} + command);
  }
  HungJob(const HungJob&) = delete;
  HungJob& operator=(const HungJob&) = delete;
  ~HungJob() { kill(std::atoi(read_file(*this / "pid").c_str()), SIGTERM); }

  std::string await(const std::regex& wanted) const {
    std::string status;
    for (int attempt = 0; attempt < 300 && !std::regex_search(status, wanted); ++attempt) {
      usleep(100'000);
      const Outcome outcome = overlay({"status", "run"});
      outcome.status.ignore();
      status = outcome.out;
    }
    return status;
  }
};

}  // namespace ko_test
