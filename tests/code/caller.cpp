// A program that is linked in odd ways. It sends one event itself, so that it needs no Kokkos.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>

/// The linker discards it, and its lines then seem to cover the start of the program.
[[gnu::noinline]] void unused(volatile int* value) {
  *value = 1;
  asm volatile(".space 20000");
  *value = 2;
}

int main() {
  void* tool = dlopen(std::getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW | RTLD_GLOBAL);
  reinterpret_cast<void (*)(int, std::uint64_t, std::uint32_t, void*)>(
      dlsym(tool, "kokkosp_init_library"))(0, 20211015, 0, nullptr);
  const auto push =
      reinterpret_cast<void (*)(const char*)>(dlsym(tool, "kokkosp_push_profile_region"));
  push("region");  // @region
  reinterpret_cast<void (*)()>(dlsym(tool, "kokkosp_pop_profile_region"))();
  reinterpret_cast<void (*)()>(dlsym(tool, "kokkosp_finalize_library"))();
}
