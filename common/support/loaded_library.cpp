#include "support/loaded_library.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <unwind.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <new>

#include "support/text.hpp"

namespace kokkos_overlays::support {
namespace {

std::recursive_timed_mutex walk_mutex;
std::atomic<pthread_t> forker_with_mutex{0};

/// A child that is forked during a walk would inherit the loader's lock, and hang in its next
/// `dlopen`. So a fork waits for this mutex. It is recursive for a fork in a signal handler. The
/// wait is limited, because the mutex's owner may be waiting for the loader's lock, which this
/// thread holds if the program has called us from its own walk.
bool lock_walk_mutex() {
  [[maybe_unused]] static const int failure = pthread_atfork(
      [] {
        if (lock_walk_mutex()) forker_with_mutex = pthread_self();
      },
      [] {
        pthread_t self = pthread_self();
        if (forker_with_mutex.compare_exchange_strong(self, 0)) walk_mutex.unlock();
      },
      [] { new (&walk_mutex) std::recursive_timed_mutex; });
  return walk_mutex.try_lock() || walk_mutex.try_lock_until(std::chrono::system_clock::now() +
                                                            std::chrono::milliseconds(100));
}

}  // namespace

void for_each_loaded_object(const std::function<bool(const dl_phdr_info&)>& visit) {
  struct Walk {
    const std::function<bool(const dl_phdr_info&)>& visit;
    std::exception_ptr failure;
  } walk{visit, nullptr};
  const auto step = [](dl_phdr_info* object, std::size_t, void* data) {
    Walk& state = *static_cast<Walk*>(data);
    try {
      return state.visit(*object) ? 0 : 1;
    } catch (...) {
      state.failure = std::current_exception();  // The loader's lock must be released first.
      return 1;
    }
  };
  const bool holds_mutex = lock_walk_mutex();
  dl_iterate_phdr(step, &walk);
  if (holds_mutex) walk_mutex.unlock();
  if (walk.failure) std::rethrow_exception(walk.failure);
}

std::string loaded_library(std::initializer_list<std::string_view> prefixes) {
  std::string found;
  for_each_loaded_object([&](const dl_phdr_info& library) {
    for (const std::string_view prefix : prefixes) {
      if (starts_with(file_name_of(library.dlpi_name), prefix)) found = library.dlpi_name;
    }
    return found.empty();
  });
  return found;
}

void* loaded_function(const std::string& library, const char* name) {
  void* handle = library.empty() ? nullptr : dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

std::uint64_t count_of_loads() {
  std::uint64_t loads = 0;
  for_each_loaded_object([&](const dl_phdr_info& library) {
    loads = library.dlpi_adds;
    return false;
  });
  return loads;
}

/// `backtrace` would load a library at its first call, and could not stop early.
void for_each_caller(const std::function<bool(std::uintptr_t)>& visit) {
  const auto step = [](_Unwind_Context* frame, void* data) {
    const std::uintptr_t next = _Unwind_GetIP(frame);
    const bool goes_on = next != 0 && (**static_cast<decltype(&visit)*>(data))(next - 1);
    return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  const auto* pointer = &visit;
  _Unwind_Backtrace(step, static_cast<void*>(&pointer));
}

}  // namespace kokkos_overlays::support
