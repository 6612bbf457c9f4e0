#include "support/loaded_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "support/text.hpp"

namespace kokkos_overlays::support {

std::string loaded_library(std::initializer_list<std::string_view> prefixes) {
  struct Search {
    std::initializer_list<std::string_view> prefixes;
    std::string found;
  } search{prefixes, {}};
  const auto visit = [](dl_phdr_info* library, std::size_t, void* data) {
    Search& state = *static_cast<Search*>(data);
    const std::string_view path = library->dlpi_name;
    for (const std::string_view prefix : state.prefixes) {
      if (starts_with(path.substr(path.rfind('/') + 1), prefix)) state.found = path;
    }
    return state.found.empty() ? 0 : 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

void* loaded_function(const std::string& library, const char* name) {
  void* handle = library.empty() ? nullptr : dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

std::uint64_t count_of_loads() {
  std::uint64_t loads = 0;
  const auto read = [](dl_phdr_info* library, std::size_t, void* count) {
    *static_cast<std::uint64_t*>(count) = library->dlpi_adds;
    return 1;
  };
  dl_iterate_phdr(read, &loads);
  return loads;
}

}  // namespace kokkos_overlays::support
