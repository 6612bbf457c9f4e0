// It uses libdw without libdwfl, whose search for debug files would ask debuginfod.
#include "cli/sources/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gelf.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>

#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

namespace fs = std::filesystem;

class ModuleFile {
 public:
  /// The path comes from a profile, and may name a pipe or a device. Those are not opened.
  explicit ModuleFile(const fs::path& path) {
    std::error_code missing;
    if (!path.is_absolute() || !fs::is_regular_file(path, missing)) return;
    folder_ = fs::canonical(path, missing).parent_path();
    descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    if (descriptor_ >= 0) elf_ = elf_begin(descriptor_, ELF_C_READ_MMAP, nullptr);
  }
  ModuleFile(const ModuleFile&) = delete;
  ModuleFile& operator=(const ModuleFile&) = delete;
  ~ModuleFile() {
    elf_end(elf_);
    if (descriptor_ >= 0) close(descriptor_);
  }

  Elf* elf() const { return elf_; }
  const fs::path& folder() const { return folder_; }

  std::string build_id() const {
    const void* id = nullptr;
    const ssize_t size = elf_ != nullptr ? dwelf_elf_gnu_build_id(elf_, &id) : 0;
    const auto* bytes = static_cast<const unsigned char*>(id);
    return size > 0 ? fmt::format("{:02x}", fmt::join(bytes, bytes + size, "")) : "";
  }

 private:
  fs::path folder_;
  int descriptor_ = -1;
  Elf* elf_ = nullptr;
};

template <class Visit>
void for_each_point(CodePoints& points, std::uint64_t begin, std::uint64_t end, Visit visit) {
  for (auto at = points.lower_bound(begin); at != points.end() && at->first < end; ++at)
    visit(at->first, at->second);
}

/// A linker moves the code that it has discarded to 0 or 1, where it seems to overlap other code.
bool is_discarded(Dwarf_Addr begin) { return begin <= 1; }

template <class Visit>
void for_each_range(Dwarf_Die& die, Visit visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &begin, &end)) > 0;)
    visit(begin, end);
}

void read_symbols(Elf* elf, CodePoints& points) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr table_header{};
    gelf_getshdr(section, &table_header);
    if (table_header.sh_type != SHT_SYMTAB && table_header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      for_each_point(points, symbol.st_value, symbol.st_value + symbol.st_size,
                     [&](std::uint64_t, CodePoint& point) {
                       const char* name = elf_strptr(elf, table_header.sh_link, symbol.st_name);
                       if (name != nullptr && point.symbol.empty()) point.symbol = name;
                     });
    }
  }
}

/// Below this address, the lines of a unit's discarded code are mixed with the true ones. With
/// DWARF 4 its ranges have lost their lengths, and only the table of lines tells.
Dwarf_Addr end_of_discarded(Dwarf_Die& unit, const std::set<Dwarf_Addr>& live_ends) {
  Dwarf_Lines* lines = nullptr;
  std::size_t count = 0;
  Dwarf_Addr highest = 0;
  if (dwarf_getsrclines(&unit, &lines, &count) != 0) return 0;
  for (std::size_t i = 0; i < count; ++i) {
    Dwarf_Addr address = 0;
    bool is_end = false;
    dwarf_lineaddr(dwarf_onesrcline(lines, i), &address);
    dwarf_lineendsequence(dwarf_onesrcline(lines, i), &is_end);
    if (i == 0 && !is_discarded(address)) return 0;
    if (is_end && live_ends.count(address) == 0) highest = address;
  }
  return highest;
}

/// The lines of those points that lie in one compilation unit.
class UnitReader {
 public:
  UnitReader(Dwarf_Die& unit, CodePoints& all) {
    std::set<Dwarf_Addr> live_ends;
    for_each_range(unit, [&](Dwarf_Addr begin, Dwarf_Addr end) {
      if (is_discarded(begin)) return;
      live_ends.insert(end);
      // Several units may claim one instance of a template.
      for_each_point(all, begin, end, [&](std::uint64_t offset, const CodePoint& point) {
        if (point.lines.empty()) own_.try_emplace(offset);
      });
    });
    if (!own_.empty())
      own_.erase(own_.begin(), own_.lower_bound(end_of_discarded(unit, live_ends)));
  }

  /// `entries` differs from `unit` where those are in a file of their own.
  void read(Dwarf_Die& unit, Dwarf_Die& entries, CodePoints& all) {
    if (own_.empty() || dwarf_getsrcfiles(&entries, &files_, nullptr) != 0) return;
    Dwarf_Attribute attribute;
    if (const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute)))
      folder_ = folder;
    walk(entries, 0);
    for (auto& [offset, point] : own_) {
      Dwarf_Line* line = dwarf_getsrc_die(&unit, offset);
      int number = 0;
      if (dwarf_lineno(line, &number) != 0) continue;
      point.lines.push_back(source_of(dwarf_linesrc(line, nullptr, nullptr), number));
      all[offset].lines.assign(point.lines.rbegin(), point.lines.rend());
    }
  }

 private:
  profile::Source source_of(const char* file, std::uint64_t line) const {
    if (file == nullptr) return {};
    return {(folder_ / file).lexically_normal(), line};
  }

  static Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(&die, name, &attribute), &number);
    return number;
  }

  /// `dwarf_getscopes` would miss a lambda, whose entry lies within that of another function.
  void walk(Dwarf_Die& parent, int depth) {
    constexpr int deepest = 1000;
    Dwarf_Die die;
    if (depth == deepest || dwarf_child(&parent, &die) != 0) return;
    do {
      const int tag = dwarf_tag(&die);
      Dwarf_Addr entry = 0;
      if (tag == DW_TAG_subprogram && dwarf_lowpc(&die, &entry) == 0 && is_discarded(entry))
        continue;
      if (tag == DW_TAG_inlined_subroutine) add_call(die);
      walk(die, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
  }

  void add_call(Dwarf_Die& call) {
    for_each_range(call, [&](Dwarf_Addr begin, Dwarf_Addr end) {
      if (is_discarded(begin)) return;
      for_each_point(own_, begin, end, [&](std::uint64_t, CodePoint& point) {
        point.lines.push_back(
            source_of(dwarf_filesrc(files_, number_of(call, DW_AT_call_file), nullptr, nullptr),
                      number_of(call, DW_AT_call_line)));
      });
    });
  }

  CodePoints own_;  ///< Here the outermost line comes first.
  Dwarf_Files* files_ = nullptr;
  fs::path folder_;
};

/// libdw opens the file of a split unit itself, and would wait for ever if that is a pipe.
bool names_special_file(Dwarf_Die& unit, const fs::path& folder) {
  const auto text_of = [&](unsigned name) {
    Dwarf_Attribute attribute;
    return support::or_empty(dwarf_formstring(dwarf_attr(&unit, name, &attribute)));
  };
  const char* file =
      text_of(dwarf_hasattr(&unit, DW_AT_dwo_name) != 0 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
  std::error_code missing;
  return fs::is_other(folder / file, missing) ||
         fs::is_other(folder / text_of(DW_AT_comp_dir) / file, missing);
}

/// Returns false if the file has no debug information.
bool read_lines(const ModuleFile& file, CodePoints& points) {
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
      dwarf_begin_elf(file.elf(), DWARF_C_READ, nullptr), dwarf_end);
  bool has_units = false;
  Dwarf_CU* next = nullptr;
  std::uint8_t type = 0;
  Dwarf_Die unit;
  Dwarf_Die split;
  while (dwarf && dwarf_get_units(dwarf.get(), next, &next, nullptr, &type, &unit, nullptr) == 0) {
    has_units = true;
    if (type == DW_UT_compile) UnitReader(unit, points).read(unit, unit, points);
    if (type != DW_UT_skeleton || names_special_file(unit, file.folder())) continue;
    if (dwarf_cu_info(next, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr) == 0 &&
        split.addr != nullptr)
      UnitReader(unit, points).read(unit, split, points);
  }
  return has_units;
}

/// The places that GDB looks in.
std::vector<fs::path> debug_files_of(const profile::Module& module, Elf* binary) {
  const fs::path root = "/usr/lib/debug";
  const std::string& id = module.build_id;
  std::vector<fs::path> files{root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug")};
  GElf_Word checksum = 0;
  if (const char* link = binary != nullptr ? dwelf_elf_gnu_debuglink(binary, &checksum) : nullptr) {
    const fs::path folder = fs::path(module.path).parent_path();
    for (const fs::path& place : {folder, folder / ".debug", root / folder.relative_path()})
      files.push_back(place / link);
  }
  return files;
}

}  // namespace

std::string read_debug_info(const profile::Module& module, CodePoints& points) {
  const std::string& id = module.build_id;
  if (id.size() < 2 || id.find_first_not_of("0123456789abcdef") != std::string::npos)
    return "has no build id (link it with -Wl,--build-id)";
  const auto read = [&](const ModuleFile& file) {
    if (file.build_id() != id) return false;
    read_symbols(file.elf(), points);
    return read_lines(file, points);
  };
  const ModuleFile binary(module.path);
  if (read(binary)) return "";
  for (const fs::path& file : debug_files_of(module, binary.elf())) {
    if (read(ModuleFile(file))) return "";
  }
  if (binary.elf() == nullptr) return "is no longer there";
  return binary.build_id() != id ? "has been rebuilt since the run"
                                 : "has no debug information (compile it with -g1)";
}

}  // namespace kokkos_overlays::cli
