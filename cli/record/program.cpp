#include "cli/record/program.hpp"

#include <elf.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "cli/io/console.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

namespace fs = std::filesystem;

bool is_executable(const fs::path& file) {
  std::error_code error;
  return fs::is_regular_file(file, error) && access(file.c_str(), X_OK) == 0;
}

/// Reads single sections: a program can be gigabytes, and every rank does this.
class ElfFile {
 public:
  explicit ElfFile(const fs::path& path)
      : file_(path, std::ios::binary), header_(read_as<Elf64_Ehdr>(0)) {}

  bool valid() const { return std::memcmp(header_.e_ident, ELFMAG, SELFMAG) == 0; }

  /// Empty if there is no such section, or it is damaged or huge.
  std::string section(std::string_view name) {
    if (!valid() || header_.e_ident[EI_CLASS] != ELFCLASS64) return {};
    const std::string names = content(section_header(header_.e_shstrndx));
    for (std::size_t i = 0; i < header_.e_shnum; ++i) {
      const Elf64_Shdr candidate = section_header(i);
      if (candidate.sh_name < names.size() && name == &names[candidate.sh_name]) {
        return content(candidate);
      }
    }
    return {};
  }

 private:
  bool read(std::uint64_t offset, char* into, std::size_t size) {
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(offset));
    return file_.read(into, static_cast<std::streamsize>(size)).good();
  }

  template <class T>
  T read_as(std::uint64_t offset) {
    T value{};
    return read(offset, reinterpret_cast<char*>(&value), sizeof value) ? value : T{};
  }

  Elf64_Shdr section_header(std::size_t index) {
    return read_as<Elf64_Shdr>(header_.e_shoff + index * sizeof(Elf64_Shdr));
  }

  std::string content(const Elf64_Shdr& section) {
    constexpr std::size_t largest = std::size_t{64} << 20U;
    std::string bytes(section.sh_size <= largest ? section.sh_size : 0, '\0');
    return read(section.sh_offset, bytes.data(), bytes.size()) ? bytes : "";
  }

  std::ifstream file_;
  Elf64_Ehdr header_;
};

/// Trilinos gives its Kokkos its own version: 12 and 13 hold a Kokkos older than 3.7.
bool links_recent_kokkos(const std::string& dynamic_names) {
  constexpr std::string_view library = "libkokkoscore.so.";
  const std::size_t at = dynamic_names.find(library);
  if (at == std::string::npos) return false;
  unsigned major = 0;
  unsigned minor = 0;
  std::sscanf(&dynamic_names[at + library.size()], "%4u.%4u", &major, &minor);
  return std::pair(major, minor) >= std::pair(3U, 7U) && major != 12 && major != 13;
}

}  // namespace

std::vector<fs::path> folders_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::vector<fs::path> folders;
  if (value == nullptr || *value == '\0') return folders;
  for (const std::string_view folder : support::split(value, ':')) {
    folders.emplace_back(folder.empty() ? "." : folder);
  }
  return folders;
}

std::optional<fs::path> find_on_path(const std::string& name) {
  std::vector<fs::path> folders = folders_in("PATH");
  if (folders.empty()) folders = {"/bin", "/usr/bin"};
  for (const fs::path& folder : folders) {
    if (is_executable(folder / name)) return fs::absolute(folder / name);
  }
  return std::nullopt;
}

fs::path find_program(const std::string& name) {
  std::error_code error;
  std::string cause;
  if (!support::contains(name, "/")) {
    if (std::optional<fs::path> found = find_on_path(name)) return *std::move(found);
    cause = "it is not found on PATH.";
    if (is_executable(name)) cause += " Did you mean " + quote_path("./" + name) + "?";
  } else if (is_executable(name)) {
    return name;
  } else {
    cause = fs::exists(name, error) ? "it is not an executable file." : "there is no such file.";
  }
  throw std::runtime_error("cannot run " + quote_path(name) + ": " + cause);
}

bool is_elf(const fs::path& file) { return ElfFile(file).valid(); }

KokkosInside kokkos_inside(const fs::path& program) {
  ElfFile file(program);
  const std::string dynamic_names = file.section(".dynstr");
  const std::string constants = file.section(".rodata");
  // Part of Kokkos's own message about the two variables. The name alone could be the program's.
  const bool linked_statically = support::contains(constants, "' and 'KOKKOS_TOOLS_LIBS=");
  const bool has_kokkos = support::contains(dynamic_names, "kokkoscore.so") ||
                          support::contains(constants, "Raised by Kokkos::initialize");
  if (has_kokkos && (linked_statically || links_recent_kokkos(dynamic_names))) {
    return KokkosInside::since_3_7;
  }
  return has_kokkos ? KokkosInside::any_version : KokkosInside::unknown;
}

}  // namespace kokkos_overlays::cli
