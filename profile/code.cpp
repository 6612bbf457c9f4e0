#include "profile/code.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>

#include "support/text.hpp"

namespace kokkos_overlays::profile {

std::string function_label(const std::string& name, std::string_view module) {
  if (name != unknown_function || module.empty()) return name;
  return name + " in " + std::string(support::file_name_of(module));
}

std::string address_text(const std::string& module, std::uint64_t offset) {
  return fmt::format("{}+{:x}", module, offset);
}

std::pair<std::string, std::uint64_t> parse_address(const std::string& text) {
  const std::size_t plus = text.find('+');
  if (plus == std::string::npos) return {};
  std::uint64_t offset = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + plus + 1, end, offset, 16);
  if (stop != end || error != std::errc()) return {};
  return {text.substr(0, plus), offset};
}

std::string Source::text(std::size_t longest_file) const {
  return support::shorten(support::file_name_of(file), longest_file) + ":" + std::to_string(line);
}

void merge_addresses(std::vector<HotAddress>& kept, const std::vector<HotAddress>& other) {
  kept.reserve(kept.size() + other.size());  // The keys below point into it.
  std::map<std::string_view, HotAddress*> known;
  for (HotAddress& entry : kept) known.emplace(entry.address, &entry);
  for (const HotAddress& entry : other) {
    const auto found = known.find(entry.address);
    found != known.end() ? merge_columns(*found->second, entry) : kept.push_back(entry);
  }
}

}  // namespace kokkos_overlays::profile
