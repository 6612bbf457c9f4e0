// Memory for a snapshot's large arrays, which goes back to the system when it is freed.
//
// malloc would keep it in the watch thread's arena, where the final snapshot cannot use it again.
// Freeing so large a block would also raise malloc's mmap threshold for the whole program.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <vector>

namespace kokkos_overlays::sampler {

template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class Other>
  PageAllocator(const PageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* pages = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return static_cast<T*>(pages);
  }
  void deallocate(T* items, std::size_t count) { munmap(items, count * sizeof(T)); }

  bool operator==(const PageAllocator& /*other*/) const { return true; }
  bool operator!=(const PageAllocator& /*other*/) const { return false; }
};

template <class T>
using PageVector = std::vector<T, PageAllocator<T>>;

}  // namespace kokkos_overlays::sampler
