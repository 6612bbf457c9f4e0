#include "probes/cpu/modules.hpp"

#include <cstring>
#include <filesystem>

#include "support/loaded_library.hpp"

namespace kokkos_overlays::probes::cpu {
namespace {

/// A program that compiles code as it runs may load libraries without end.
constexpr std::size_t most_modules = 4096;

void read_build_id(const dl_phdr_info& object, const ElfW(Phdr) & segment, Module& module) {
  const char* notes = reinterpret_cast<const char*>(object.dlpi_addr + segment.p_vaddr);
  const std::size_t step = segment.p_align == 8 ? 8 : 4;
  const auto aligned = [&](std::size_t place) { return (place + step - 1) / step * step; };
  ElfW(Nhdr) note{};
  for (std::size_t at = 0; at + sizeof note <= segment.p_filesz;) {
    std::memcpy(&note, notes + at, sizeof note);
    const std::size_t value = aligned(at + sizeof note + note.n_namesz);
    if (value + note.n_descsz > segment.p_filesz) return;
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
        std::memcmp(notes + at + sizeof note, "GNU", sizeof "GNU") == 0) {
      module.build_id.assign(notes + value, note.n_descsz);
      module.build_id_place = segment.p_offset + value;
    }
    at = aligned(value + note.n_descsz);
  }
}

Module describe(const dl_phdr_info& object) {
  Module module;
  module.path = object.dlpi_name;
  for (int i = 0; i < object.dlpi_phnum; ++i) {
    if (object.dlpi_phdr[i].p_type == PT_NOTE) read_build_id(object, object.dlpi_phdr[i], module);
  }
  return module;
}

}  // namespace

const Module* ModuleMap::remember(Module module) {
  const std::pair key(module.path, module.build_id);
  if (const auto known = modules_.find(key); known != modules_.end()) return &known->second;
  if (modules_.size() == most_modules) return nullptr;
  std::error_code stays_empty;
  module.first_seen = std::time(nullptr);
  module.is_from_start = mappings_.empty();
  module.is_executable = module.path.empty();
  if (module.is_executable) {
    module.path = std::filesystem::read_symlink("/proc/self/exe", stays_empty);
  } else if (module.path.find('/') != std::string::npos) {
    module.path = std::filesystem::absolute(module.path, stays_empty);
  }
  return &modules_.emplace(key, std::move(module)).first->second;
}

void ModuleMap::update() {
  has_unloaded_ = false;
  std::map<std::uintptr_t, Mapping> found;
  bool is_first = true;
  support::for_each_loaded_object([&](const dl_phdr_info& object) {
    if (std::exchange(is_first, false)) {
      has_unloaded_ = std::exchange(unloads_, object.dlpi_subs) != object.dlpi_subs;
      if (std::exchange(loads_, object.dlpi_adds) == object.dlpi_adds && !has_unloaded_)
        return false;
    }
    const Module* module = remember(describe(object));
    for (int i = 0; module != nullptr && i < object.dlpi_phnum; ++i) {
      const auto& segment = object.dlpi_phdr[i];
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      const std::uintptr_t begin = object.dlpi_addr + segment.p_vaddr;
      found[begin + segment.p_memsz] = {begin, object.dlpi_addr, module};
    }
    return true;
  });
  if (!found.empty()) mappings_ = std::move(found);
}

Address ModuleMap::locate(std::uintptr_t address, bool only_from_start) const {
  const auto found = mappings_.upper_bound(address);
  if (found == mappings_.end()) return {};
  const Mapping& mapping = found->second;
  if (address < mapping.begin || (only_from_start && !mapping.module->is_from_start)) return {};
  return {mapping.module, address - mapping.base};
}

}  // namespace kokkos_overlays::probes::cpu
