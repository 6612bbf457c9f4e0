// The NVTX domain `kokkos`. Without a profiler attached, every NVTX call does nothing.
#pragma once

#include <nvtx3/nvToolsExt.h>

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "kokkos_overlays/messages.hpp"

namespace kokkos_overlays::nsight {

/// For all threads.
class Domain {
 public:
  /// What NVTX is told for a name.
  struct Label {
    std::string text;
    nvtxStringHandle_t registered = nullptr;
  };
  /// One thread's way to the labels, past the lock. It points into the domain.
  using KnownLabels = std::unordered_map<std::string_view, const Label*>;

  /// Opens a range on the calling thread.
  void push(std::string_view name, KnownLabels& known);
  void pop() const;

 private:
  /// Null for a new name when there is no more room.
  const Label* find_or_register(std::string_view name, KnownLabels& known);
  void push(const Label& label) const;

  nvtxDomainHandle_t handle_ = nvtxDomainCreateA("kokkos");
  std::mutex mutex_;
  std::unordered_map<std::string, Label> labels_;
  std::size_t bytes_ = 0;
  Once full_warning_;
};

}  // namespace kokkos_overlays::nsight
