// Preloaded, it stands for NFS: the first STALE_READS attempts to open a profile get ESTALE.
#include <dlfcn.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] FILE* fopen(const char* path, const char* mode) {
  static long left = std::strtol(std::getenv("STALE_READS"), nullptr, 10);
  if (std::strstr(path, ".json") == nullptr || left-- <= 0)
    return reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, "fopen"))(path, mode);
  errno = ESTALE;
  return nullptr;
}
