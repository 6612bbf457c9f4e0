// The part of the schema that describes the program's code: functions, addresses and source lines.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/times.hpp"

namespace kokkos_overlays::profile {

/// The name of the code in a module for which no symbol was found.
inline constexpr std::string_view unknown_function = "(unknown)";

/// The name, or `(unknown) in libc.so.6`.
std::string function_label(const std::string& name, std::string_view module);

/// The executable or a shared library.
struct Module {
  std::string id;  ///< It follows from the other two, so it is the same on all ranks.
  std::string path;
  std::string build_id;  ///< In hexadecimal. It is empty if the linker made none.
  /// The command has read its debug information, so the profile has all the lines that it gives.
  std::optional<bool> has_lines = {};

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("id", &Module::id, Need::required, merge::key);
    visit("path", &Module::path, Need::required, merge::first);
    visit("build_id", &Module::build_id, Need::required, merge::first);
    visit("has_lines", &Module::has_lines, Need::if_set, merge::all);
  }
};

/// An address is the id of a module and an offset, as in `3fa2c1d0+11b4`.
std::string address_text(const std::string& module, std::uint64_t offset);
/// The module's id is empty if the text is no address.
std::pair<std::string, std::uint64_t> parse_address(const std::string& text);

struct Source {
  std::string file;
  std::uint64_t line = 0;

  /// `cg.cpp:57`. It has no folder, and is safe for a terminal.
  std::string text(std::size_t longest_file = 40) const;
  bool operator==(const Source& other) const { return line == other.line && file == other.file; }

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("file", &Source::file, Need::required, merge::key);
    visit("line", &Source::line, Need::required, merge::key);
  }
};

/// Where the program made a row's first call.
struct Called {
  /// An address in each call that led there, the innermost first.
  std::optional<std::vector<std::string>> call_stack = {};
  std::optional<Source> source = {};  ///< The command finds it.

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("call_stack", &Called::call_stack, Need::if_set, merge::first_set);
    visit("source", &Called::source, Need::if_set, merge::first_set);
  }
};

struct HotAddress {
  std::string address;
  std::uint64_t samples = 0;
  std::optional<Source> source = {};

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("address", &HotAddress::address, Need::required, merge::key);
    visit("samples", &HotAddress::samples, Need::required, merge::sum);
    visit("source", &HotAddress::source, Need::if_set, merge::first_set);
  }
};

/// The merge rule for a list of addresses. Its length is bounded by that of the function.
void merge_addresses(std::vector<HotAddress>& kept, const std::vector<HotAddress>& other);

/// The samples of one function, in the host code of a region or in a kernel.
struct Function {
  std::string name;
  std::string module;  ///< Its path.
  Path regions;
  std::optional<std::string> kernel;
  std::uint64_t samples = 0;
  double seconds = 0;
  std::vector<HotAddress> addresses = {};  ///< Only the hottest are listed.
  std::optional<Source> source = {};       ///< Its hottest line, which the command finds.

  template <class Visit>
  static void columns(Visit&& visit) {
    visit("name", &Function::name, Need::required, merge::key);
    visit("module", &Function::module, Need::optional, merge::key);
    visit("regions", &Function::regions, Need::required, merge::key);
    visit("kernel", &Function::kernel, Need::optional, merge::key);
    visit("samples", &Function::samples, Need::required, merge::sum);
    visit("seconds", &Function::seconds, Need::required, merge::sum);
    visit("addresses", &Function::addresses, Need::optional, merge_addresses);
    visit("source", &Function::source, Need::if_set, merge::first_set);
  }
};

}  // namespace kokkos_overlays::profile
