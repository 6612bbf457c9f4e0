// The log that the recording tools and the fake Kokkos share, so that their events stay in order.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace ko_test {

/// Appends a line to the file that RECORDER_LOG names, in one write.
inline void log_line(std::string line) {
  static const int file = [] {
    const char* path = std::getenv("RECORDER_LOG");
    return path != nullptr ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
  }();
  line += '\n';
  if (file >= 0 && write(file, line.data(), line.size()) < 0) std::abort();
}

}  // namespace ko_test
