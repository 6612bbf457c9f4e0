#include "probes/cpu/symbols.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "support/names.hpp"

namespace kokkos_overlays::probes::cpu {
namespace {

/// The demangler refuses a longer name.
constexpr std::size_t longest_symbol = 1024;
constexpr std::size_t symbols_at_once = 4096;

class ModuleFile {
 public:
  /// The link to the executable leads to the running one, also after a rebuild.
  ModuleFile(const Module& module, std::uint64_t& bytes_read)
      : descriptor_(open(module.is_executable ? "/proc/self/exe" : module.path.c_str(),
                         O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
        bytes_read_(bytes_read) {}
  ModuleFile(const ModuleFile&) = delete;
  ModuleFile& operator=(const ModuleFile&) = delete;
  ~ModuleFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  /// There are fewer items at the end of the file, and none after an error.
  template <class Item>
  std::vector<Item> read(std::uint64_t place, std::size_t count) const {
    std::vector<Item> items(count);
    const auto bytes = static_cast<std::size_t>(std::max<ssize_t>(
        0, pread(descriptor_, items.data(), count * sizeof(Item), static_cast<off_t>(place))));
    bytes_read_ += bytes;
    items.resize(bytes / sizeof(Item));
    return items;
  }

  bool is(const Module& module) const {
    if (module.build_id.empty()) {
      struct stat status {};
      return module.is_executable ||
             (fstat(descriptor_, &status) == 0 && status.st_ctime <= module.first_seen);
    }
    const std::vector<char> id = read<char>(module.build_id_place, module.build_id.size());
    return std::string(id.begin(), id.end()) == module.build_id;
  }

  std::vector<Elf64_Shdr> sections() const {
    const std::vector<Elf64_Ehdr> header = read<Elf64_Ehdr>(0, 1);
    if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return {};
    return read<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum);
  }

  std::string name_at(std::uint64_t place) const {
    const std::vector<char> text = read<char>(place, longest_symbol);
    return support::without_suffix(
        std::string(text.begin(), std::find(text.begin(), text.end(), '\0')));
  }

 private:
  int descriptor_;
  std::uint64_t& bytes_read_;
};

bool holds_any(const Elf64_Sym& symbol, const std::vector<std::uint64_t>& offsets) {
  if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) return false;
  const auto next = std::lower_bound(offsets.begin(), offsets.end(), symbol.st_value);
  return next != offsets.end() && *next - symbol.st_value < symbol.st_size;
}

}  // namespace

std::vector<Symbol> find_symbols(const Module& module, const std::vector<std::uint64_t>& offsets,
                                 std::uint64_t& bytes_read) {
  // The kernel's own library has a name, but no file.
  if (!module.is_executable && module.path.find('/') != 0) return {};
  const ModuleFile file(module, bytes_read);
  if (!file.is(module)) return {};
  const std::vector<Elf64_Shdr> sections = file.sections();
  // A stripped file still has the names that it exports.
  const Elf64_Shdr* table = nullptr;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type == SHT_SYMTAB || (section.sh_type == SHT_DYNSYM && table == nullptr))
      table = &section;
  }
  if (table == nullptr || table->sh_link >= sections.size()) return {};

  std::vector<Symbol> found;
  const std::size_t count = table->sh_size / sizeof(Elf64_Sym);
  for (std::size_t first = 0; first < count; first += symbols_at_once) {
    const std::vector<Elf64_Sym> symbols = file.read<Elf64_Sym>(
        table->sh_offset + first * sizeof(Elf64_Sym), std::min(symbols_at_once, count - first));
    if (symbols.empty()) break;
    for (const Elf64_Sym& symbol : symbols) {
      if (!holds_any(symbol, offsets)) continue;
      found.push_back({symbol.st_value, symbol.st_value + symbol.st_size,
                       file.name_at(sections[table->sh_link].sh_offset + symbol.st_name)});
    }
  }
  // `free` is plainer than `__libc_free` and `cfree`.
  std::stable_sort(found.begin(), found.end(),
                   [](const Symbol& a, const Symbol& b) { return a.name.size() > b.name.size(); });
  return found;
}

}  // namespace kokkos_overlays::probes::cpu
