#include "probes/process/system_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "support/text.hpp"

namespace kokkos_overlays::probes {

/// fopen would take the lock of the C library's list of streams, which a thread of the program may
/// hold for as long as it waits for input. These files give all their text in one read.
std::string SystemFiles::read(const std::string& path) const {
  const int file = openat(AT_FDCWD, (root_ + path).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 1U << 13U> text{};
  const ssize_t size = ::read(file, text.data(), text.size());
  close(file);
  if (size <= 0) return {};
  bytes_read_ += static_cast<std::uint64_t>(size);
  return {text.data(), static_cast<std::size_t>(size)};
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
