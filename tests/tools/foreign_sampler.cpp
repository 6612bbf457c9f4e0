// Behaves toward its neighbours as the sampler of kokkos-tools does at a period of 1: it loads the
// next entry itself, and hands on neither settings, the fence action nor regions.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

namespace {

void* next_library = nullptr;

template <class... Arguments>
void forward(const char* symbol, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(dlsym(next_library, symbol))(arguments...);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void kokkosp_init_library(int sequence, std::uint64_t version, std::uint32_t devices, void* info) {
  const char* text = std::getenv("KOKKOS_TOOLS_LIBS");
  std::istringstream list(text != nullptr ? text : "");
  std::string entry;
  for (int i = 0; i <= sequence + 1; ++i) std::getline(list, entry, ';');
  next_library = dlopen(entry.c_str(), RTLD_NOW | RTLD_GLOBAL);
  forward("kokkosp_init_library", sequence + 1, version, devices, info);
}
void kokkosp_request_tool_settings(std::uint32_t, bool* requires_global_fencing) {
  *requires_global_fencing = false;
}
void kokkosp_finalize_library() { forward("kokkosp_finalize_library"); }
void kokkosp_begin_parallel_for(const char* name, std::uint32_t device, std::uint64_t* id) {
  forward("kokkosp_begin_parallel_for", name, device, id);
}
void kokkosp_end_parallel_for(std::uint64_t id) { forward("kokkosp_end_parallel_for", id); }
}
#pragma GCC visibility pop
