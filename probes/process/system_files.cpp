#include "probes/process/system_files.hpp"

#include <dirent.h>

#include <array>
#include <cstdio>

#include "support/text.hpp"

namespace kokkos_overlays::probes {

std::string SystemFiles::read(const std::string& path) const {
  std::FILE* file = std::fopen((root_ + path).c_str(), "re");
  if (file == nullptr) return {};
  std::array<char, 1U << 13U> text{};
  const std::size_t size = std::fread(text.data(), 1, text.size(), file);
  std::fclose(file);
  bytes_read_ += size;
  return {text.data(), size};
}

std::vector<std::uint64_t> SystemFiles::numbered(const std::string& folder,
                                                 std::string_view prefix) const {
  std::vector<std::uint64_t> numbers;
  DIR* entries = opendir((root_ + folder).c_str());
  if (entries == nullptr) return numbers;
  while (const dirent* entry = readdir(entries)) {
    if (const auto number = number_after(entry->d_name, prefix)) numbers.push_back(*number);
  }
  closedir(entries);
  return numbers;
}

std::optional<std::uint64_t> number_at(std::string_view text, std::size_t index) {
  const std::vector<std::string_view> words = support::split(support::trim(text), ' ');
  return index < words.size() ? support::parse_whole(words[index]) : std::nullopt;
}

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view key) {
  for (const std::string_view line : support::split(text, '\n')) {
    if (support::starts_with(line, key)) return number_at(line.substr(key.size()), 0);
  }
  return std::nullopt;
}

}  // namespace kokkos_overlays::probes
