// Turns the recorded addresses into the rows of a profile. The names are stored, because a program
// is often rebuilt before its profile is read.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "probes/cpu/symbols.hpp"
#include "profile/profile.hpp"
#include "sampler/code_recorder.hpp"
#include "sampler/tables/code_rows.hpp"

namespace kokkos_overlays::sampler {

/// One thread at a time may use it. No thread of the program waits while it reads files.
class CodeSource {
 public:
  explicit CodeSource(CodeRecorder& recorder) : recorder_(recorder) {}

  /// It also sets the header's keys on sampling, and adds to its cost. `is_stuck` asks for the
  /// function in which the thread spins.
  CodeRows take(profile::Header& header, bool is_final, bool is_stuck);
  /// From the files of the modules.
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  using Address = CodeRecorder::Address;

  void find_names(const CodeRecorder::Contents& contents, bool is_final);
  std::optional<std::string> most_frequent(const std::vector<Address>& samples) const;

  CodeRecorder& recorder_;
  /// By their first addresses. A new address within one needs no file.
  std::map<Address, probes::cpu::Symbol> functions_;
  /// The symbol is null if the module has none there. An address that is missing was not looked up.
  std::map<Address, const std::string*> symbol_at_;
  std::atomic<std::uint64_t> bytes_read_{0};
};

}  // namespace kokkos_overlays::sampler
