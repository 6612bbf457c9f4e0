#include "probes/mpi/imports.hpp"

#include <dlfcn.h>
#include <link.h>
#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <utility>

#include "support/loaded_library.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::probes::mpi {
namespace {

/// On any other processor no import is found.
bool is_table_entry([[maybe_unused]] std::uint64_t relocation_type) {
#if defined(__x86_64__)
  return relocation_type == R_X86_64_JUMP_SLOT || relocation_type == R_X86_64_GLOB_DAT;
#elif defined(__aarch64__)
  return relocation_type == R_AARCH64_JUMP_SLOT || relocation_type == R_AARCH64_GLOB_DAT;
#else
  return false;
#endif
}

void add_import(Object& object, const Elf64_Rela& relocation, const Elf64_Sym& symbol,
                const char* full_name) {
  if (full_name[0] != 'M' && full_name[0] != 'P') return;
  std::string_view name = full_name + (full_name[0] == 'P' ? 1 : 0);
  const bool has_large_counts = support::ends_with(name, "_c");
  if (has_large_counts) name.remove_suffix(2);
  if (const Function* function = function_named(name)) {
    object.imports.push_back({reinterpret_cast<Word*>(object.base + relocation.r_offset), full_name,
                              function, has_large_counts,
                              symbol.st_value != 0 ? object.base + symbol.st_value : 0});
  }
}

void read_imports(Object& object, const Elf64_Dyn* dynamic) {
  std::map<Elf64_Sxword, Word> values;
  for (; dynamic->d_tag != DT_NULL; ++dynamic) values[dynamic->d_tag] = dynamic->d_un.d_val;
  // The loader has added the base to the addresses, unless the section is read-only.
  const auto address_of = [&](Elf64_Sxword tag) {
    return values[tag] + (object.contains(values[tag]) ? 0 : object.base);
  };
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(address_of(DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(address_of(DT_STRTAB));
  const auto read = [&](Elf64_Sxword table, std::size_t first, std::size_t bytes) {
    const auto* relocations = reinterpret_cast<const Elf64_Rela*>(address_of(table));
    for (std::size_t i = first; i < bytes / sizeof(Elf64_Rela); ++i) {
      if (!is_table_entry(ELF64_R_TYPE(relocations[i].r_info))) continue;
      // The MPI library's calls of its own functions are not the program's.
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocations[i].r_info)];
      if (symbol.st_shndx == SHN_UNDEF)
        add_import(object, relocations[i], symbol, names + symbol.st_name);
    }
  };
  read(DT_RELA, values[DT_RELACOUNT], values[DT_RELASZ]);
  if (values[DT_PLTREL] == DT_RELA) read(DT_JMPREL, 0, values[DT_PLTRELSZ]);
}

Object read_object(const dl_phdr_info& info, bool with_imports) {
  Object object;
  object.path = info.dlpi_name;
  object.base = info.dlpi_addr;
  const Elf64_Dyn* dynamic = nullptr;
  for (int i = 0; i < info.dlpi_phnum; ++i) {
    const auto& segment = info.dlpi_phdr[i];
    const Word begin = object.base + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC) dynamic = reinterpret_cast<const Elf64_Dyn*>(begin);
    if (segment.p_type != PT_LOAD) continue;
    object.begin = std::min(object.begin, begin);
    object.end = std::max<Word>(object.end, begin + segment.p_memsz);
  }
  if (with_imports && dynamic != nullptr) read_imports(object, dynamic);
  return object;
}

}  // namespace

bool ObjectList::has_changed() const { return support::count_of_loads() != loads_; }

void ObjectList::update() {
  std::size_t known = std::exchange(objects_, {}).size();
  support::for_each_loaded_object([&](const dl_phdr_info& info) {
    loads_ = info.dlpi_adds;
    if (std::exchange(unloads_, info.dlpi_subs) != info.dlpi_subs) known = 0;
    objects_.push_back(read_object(info, objects_.size() >= known));
    return true;
  });
}

const Object* ObjectList::owner_of(Word address) const {
  const auto found = std::find_if(objects_.begin(), objects_.end(),
                                  [&](const Object& object) { return object.contains(address); });
  return found != objects_.end() ? &*found : nullptr;
}

bool is_within_loader() {
  Object loader;
  support::for_each_loaded_object([&](const dl_phdr_info& info) {
    if (info.dlpi_addr == getauxval(AT_BASE) && info.dlpi_addr != 0)
      loader = read_object(info, false);
    return true;
  });
  constexpr int most_frames = 64;
  int frames = 0;
  bool found = false;
  support::for_each_caller([&](Word address) {
    found = loader.contains(address);
    return !found && ++frames < most_frames;
  });
  return found;
}

Pin::Pin(const Object& object)
    : handle_(
          dlopen(object.path.empty() ? nullptr : object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
  const link_map* map = nullptr;
  holds_ = handle_ != nullptr && dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 &&
           map->l_addr == object.base;
}

Pin::~Pin() {
  if (handle_ != nullptr) dlclose(handle_);
  // The program must not find the message of one of our searches. One of its own is lost too.
  dlerror();
}

Word Pin::find(const std::string& symbol) const {
  return holds_ ? reinterpret_cast<Word>(dlsym(handle_, symbol.c_str())) : 0;
}

/// Another tool that rewrites these tables may have left a page writable, and rely on that.
bool rewrite(Word* entry, Word value) {
  const auto page_size = static_cast<Word>(sysconf(_SC_PAGESIZE));
  void* page = reinterpret_cast<void*>(reinterpret_cast<Word>(entry) / page_size * page_size);
  // The kernel ORs the word with 0, and reports a fault instead of raising a signal.
  int no_waiters = 0;
  const bool is_protected = syscall(SYS_futex, &no_waiters, FUTEX_WAKE_OP_PRIVATE, 0, nullptr,
                                    entry, FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) < 0;
  if (is_protected && errno != EFAULT) return false;
  if (is_protected && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return false;
  __atomic_store_n(entry, value, __ATOMIC_RELEASE);
  if (is_protected) mprotect(page, page_size, PROT_READ);
  return true;
}

}  // namespace kokkos_overlays::probes::mpi
