// Runs a program of events through a list of built libraries, in a process of its own.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/fake_kokkos.hpp"
#include "tests/support/process.hpp"

namespace ko_test {

using Lines = std::vector<std::string>;
using Program = std::function<void(const FakeKokkos&)>;

/// For "sampler;a": each short name becomes the path of that plugin, or of that tool in
/// tests/tools. Any other entry stays as it is.
std::string library_list(const std::string& short_names);

/// A key such as SAMPLER_RATE gets its KOKKOS_TOOLS_.
Environment settings(const Environment& short_settings);

Lines read_log(const std::string& path);

struct ChainRun : Outcome {
  /// The recording tools' lines, and `fence <device>` for each real fence.
  Lines log;

  /// The lines that start with `prefix`, without it.
  Lines after(const std::string& prefix) const;
  /// The names of the kernels that `tool` saw begin.
  Lines kernels(const std::string& tool = "a") const;
  std::size_t fences() const { return after("fence ").size(); }
  /// What came between start-up and finalize, in brief: `fence`, `a:begin k`, `a:end`, `a:push r`,
  /// `a:pop`, and for other events `a:<callback>`.
  Lines story() const;
};

struct ChainOptions {
  FakeKokkos::Options kokkos = {};
  bool finalize = true;
  std::string directory = {};
  std::function<void()> before_start = {};
};

ChainRun run_chain(const std::string& short_names, const Environment& short_settings,
                   const Program& program, const ChainOptions& options = {});

/// Launches `k1`, `k2`... up to `count`.
Program numbered_launches(int count, std::uint32_t device = cuda);

/// Runs `body(index)` on that many threads, and waits for them.
void on_threads(int count, const std::function<void(int)>& body);

}  // namespace ko_test
