#include "probes/mpi/interceptor.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "probes/mpi/wrappers.hpp"
#include "support/loaded_library.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::probes::mpi {
namespace {

constexpr const char* calls_other_library = " calls a stand-in for MPI, or a second MPI";

/// Open MPI's own components call it as a program does.
bool is_part_of_mpi(const Object& object) {
  const std::string_view name = support::file_name_of(object.path);
  return support::starts_with(name, "mca_") || support::starts_with(name, "libmca_common_");
}

/// The standard allows this call before MPI_Init and after MPI_Finalize.
std::string ask_version(Word get_library_version) {
  constexpr std::size_t room = 1U << 16U;  // The largest MPI_MAX_LIBRARY_VERSION_STRING is 8192.
  std::vector<char> buffer(room);
  int length = 0;
  reinterpret_cast<int (*)(char*, int*)>(get_library_version)(buffer.data(), &length);
  // Up to a page of build options follows the name.
  std::string_view text = support::trim(buffer.data());
  std::string name;
  for (const char letter : text.substr(0, text.find_first_of(",\n"))) {
    const bool is_blank = letter == ' ' || letter == '\t';
    if (!is_blank || name.back() != ' ') name += is_blank ? ' ' : letter;
  }
  return name;
}

}  // namespace

Interceptor::Interceptor(Handler handler) { set_handler(handler); }

/// What the loader would bind the symbol to.
Word Interceptor::resolve(const Pin& importer, const std::string& symbol) const {
  const auto global = reinterpret_cast<Word>(dlsym(RTLD_DEFAULT, symbol.c_str()));
  if (global == 0) return importer.find(symbol);
  if (stubs_.count(global) == 0) return global;
  // The stub leads through the entry that is about to be rewritten, so a wrapper that called it
  // would call itself for ever. The loader takes the first library that defines the symbol.
  for (const Object& object : list_.objects()) {
    const Word own = object.path.empty() ? 0 : Pin(object).find(symbol);
    if (object.contains(own)) return own;
  }
  return 0;
}

/// The serial stand-ins for MPI that many programs bring along have no profiling interface. And in
/// a process with two MPIs, one must not be asked about the other's handles.
bool Interceptor::uses_our_library(const Pin& importer) {
  const auto find = [&](const char* symbol) { return resolve(importer, symbol); };
  const Word type_size = find("PMPI_Type_size");
  const Word own = importer.find("PMPI_Type_size");
  if (type_size == 0 || (own != 0 && own != type_size)) return false;
  if (coverage_.library) return type_size == reinterpret_cast<Word>(queries_.type_size);

  const Word comm_size = find("PMPI_Comm_size");
  const Word comm_test_inter = find("PMPI_Comm_test_inter");
  const Word version = find("PMPI_Get_library_version");
  Dl_info owner{};
  if (comm_size == 0 || comm_test_inter == 0 || version == 0 ||
      dladdr(reinterpret_cast<void*>(type_size), &owner) == 0) {
    return false;
  }
  dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);  // The queries must stay valid.
  queries_.type_size = reinterpret_cast<decltype(queries_.type_size)>(type_size);
  queries_.comm_size = reinterpret_cast<decltype(queries_.comm_size)>(comm_size);
  queries_.comm_test_inter = reinterpret_cast<decltype(queries_.comm_test_inter)>(comm_test_inter);
  coverage_.library = ask_version(version);
  return true;
}

/// Whether the function is the library's, or a tool's that leads to it. A stand-in may be loaded
/// beside a real MPI, which must not be asked about the stand-in's handles.
bool Interceptor::leads_to_library(Word address) const {
  const auto type_size = reinterpret_cast<Word>(queries_.type_size);
  const Object* owner = list_.owner_of(address);
  if (owner == nullptr) return false;
  if (owner->contains(type_size) || pmpi_callers_.count(owner->base) > 0) return true;
  const Pin pin(*owner);
  return pin.find("PMPI_Type_size") == type_size ||
         owner->contains(pin.find("kokkosp_overlay_link"));
}

/// What the loader will bind an entry to, or 0 if that is not certain. It does not tell whether the
/// object was opened with RTLD_DEEPBIND, or as part of a local group that has a PMPI tool.
Word Interceptor::predict(const Object& object, const Pin& pin, const std::string& symbol) const {
  const Word own = pin.find(symbol);
  if (own != 0 && stubs_.count(own) == 0 && !leads_to_library(own)) return 0;
  const bool may_have_tool = pmpi_callers_.size() > pmpi_callers_.count(object.base);
  if (may_have_tool && symbol[0] != 'P' && dlsym(RTLD_DEFAULT, symbol.c_str()) == nullptr) return 0;
  return resolve(pin, symbol);
}

void Interceptor::miss(const Object& object, const std::string& cause) {
  if (coverage_.missed) return;
  coverage_.missed = (object.path.empty() ? "the executable"
                                          : support::shorten(support::file_name_of(object.path))) +
                     cause;
}

void Interceptor::intercept(const Object& object) {
  const Pin pin(object);
  if (!pin.holds()) return;
  if (!uses_our_library(pin)) return miss(object, calls_other_library);
  for (const Import& import : object.imports) {
    const Word value = __atomic_load_n(import.entry, __ATOMIC_RELAXED);
    if (value == 0 || stubs_.count(value) > 0) continue;
    // Until its first call, a lazily bound entry leads back into its object.
    const Word address = object.contains(value) ? predict(object, pin, import.symbol) : value;
    if (address == 0) {
      miss(object, " is bound lazily, and may call another library's " + import.symbol);
      continue;
    }
    // Another tool may have wrapped our wrapper. Only a reloaded object has the old target again.
    const Word before =
        rewritten_.try_emplace({import.entry, import.function}, address).first->second;
    if (address != before && !object.contains(value)) continue;
    if (!leads_to_library(address)) return miss(object, calls_other_library);
    const Word wrapper =
        wrapper_for(*import.function, {address, import.has_large_counts, &queries_});
    if (wrapper == 0) {
      miss(object, " calls " + import.symbol + " through too many other tools");
    } else if (!rewrite(import.entry, wrapper)) {
      miss(object, " has an offset table that the system does not let us change");
    } else {
      coverage_.intercepts = true;
      if (!is_first_scan_)
        miss(object,
             " was loaded during the run, and is measured only from a later kernel or region on");
    }
  }
}

bool Interceptor::scan() {
  if (!list_.has_changed()) return false;
  if (is_within_loader()) {
    is_first_scan_ = false;
    return false;
  }
  list_.update();
  for (const Object& object : list_.objects()) {
    for (const Import& import : object.imports) {
      if (import.stub != 0) stubs_.insert(import.stub);
      if (import.symbol[0] == 'P' && !is_part_of_mpi(object)) pmpi_callers_.insert(object.base);
    }
  }
  for (const Object& object : list_.objects()) {
    if (!object.imports.empty() && !is_part_of_mpi(object)) intercept(object);
  }
  is_first_scan_ = false;
  return true;
}

Coverage Interceptor::coverage(bool has_peers) const {
  Coverage result = coverage_;
  if (result.library) return result;
  if (!support::loaded_library({"libmpi.", "libmpi_", "libmpich."}).empty()) {
    result.missed =
        "no loaded object is linked to the MPI library, so the program calls it through pointers";
  } else if (!has_peers) {
    result.missed.reset();
  } else if (!result.missed) {
    result.missed = "no shared MPI library is loaded, and a static one cannot be seen";
  }
  return result;
}

}  // namespace kokkos_overlays::probes::mpi
