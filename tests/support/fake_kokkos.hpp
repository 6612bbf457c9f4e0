// Plays Kokkos toward a built tool library, through the C interface alone.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "kokkos_overlays/interface.hpp"

namespace ko_test {

inline constexpr std::uint32_t serial = 1;
inline constexpr std::uint32_t openmp = 1U << 24U | 1U;
inline constexpr std::uint32_t cuda = 2U << 24U | 1U;
inline constexpr std::uint32_t hip = 3U << 24U | 1U;
inline constexpr std::uint32_t sycl = 7U << 24U | 1U;

/// The id that a kernel on this stream and GPU has. Stream 0 is the default instance.
constexpr std::uint32_t cuda_id(std::size_t stream, std::uint32_t gpu = 0) {
  return (cuda + static_cast<std::uint32_t>(stream)) | gpu << 17U;
}

enum class Kind : std::uint8_t { parallel_for, parallel_reduce, parallel_scan };

kokkos_overlays::Space space(std::string_view name);

/// One per process. Like Kokkos, it loads only the first entry of KOKKOS_TOOLS_LIBS, or nothing.
class FakeKokkos {
 public:
  struct Options {
    /// The real work of a fence.
    std::function<void(std::uint32_t device)> fence = {};
    bool help = false;
    std::uint64_t interface_version = 20240906;
    /// Loaded in place of the first entry, as when the program sets the list itself.
    std::string library = {};
    /// The real work of an instance's fence. Without it, such a fence waits for nothing.
    std::function<void(std::size_t stream)> fence_stream = {};
    std::uint32_t default_space = cuda;
    /// The other back ends of the build, OpenMP before Serial.
    std::vector<std::uint32_t> host_spaces = {serial};
    /// Waits for the default stream's last launch if `back` is 1, or for an earlier one.
    std::function<void(std::size_t back)> wait_for_launch = {};
  };

  /// What a benchmark calls directly. Each may be null.
  struct Callbacks {
    std::array<void (*)(const char*, std::uint32_t, std::uint64_t*), 3> begin{};
    std::array<void (*)(std::uint64_t), 3> end{};
    void (*push)(const char*) = nullptr;
    void (*pop)() = nullptr;
    void (*begin_fence)(const char*, std::uint32_t, std::uint64_t*) = nullptr;
    void (*end_fence)(std::uint64_t) = nullptr;
  };

  /// Goes through Kokkos's start-up calls.
  explicit FakeKokkos(Options options);
  FakeKokkos(const FakeKokkos&) = delete;
  FakeKokkos& operator=(const FakeKokkos&) = delete;

  void finalize() const { call("finalize_library"); }

  // Names go through one buffer for each thread, which is overwritten after the call. These fence
  // first where Kokkos would.
  std::uint64_t begin(std::string_view name, std::uint32_t device = cuda,
                      Kind kind = Kind::parallel_for) const;
  void end(std::uint64_t id, Kind kind = Kind::parallel_for) const;
  void launch(std::string_view name, std::uint32_t device = cuda,
              Kind kind = Kind::parallel_for) const {
    end(begin(name, device, kind), kind);
  }
  void push(std::string_view name) const;
  void pop() const;

  /// A global fence. As from Kokkos 3.5 on, it sends a pair of fence events for each back end.
  void fence(const char* name = "program", std::uint32_t device = 0) const;
  /// The fence of the instance on which kernels have this id.
  void fence_instance(std::uint32_t device, const char* name = "instance") const;

  // Kokkos's operations on the default instance, with the events and waits of its back end. They
  // are in fake_operations.cpp. `submit` is the launch call.
  using Call = std::function<void()>;
  /// `large` is for a functor that Kokkos has to copy to the device by itself.
  void parallel_for(std::string_view name, const Call& submit, bool large = false) const;
  void reduce_to_scalar(std::string_view name, const Call& submit) const;
  void scan_to_scalar(std::string_view name, const Call& submit) const;
  struct View {
    std::string label;
    std::uint64_t bytes = 8;
    std::uintptr_t address = 1;
  };
  /// `View(label, n)`. It runs on the default instance, whichever one the program uses elsewhere.
  void create_view(const View& view, const Call& submit) const;
  /// `release` is the driver's call, which waits for the device.
  void free_view(const View& view, const Call& release) const;
  /// A blocking deep copy from the host, between contiguous Views.
  void deep_copy(const View& to, const Call& transfer) const;

  void allocate(const char* label, std::uintptr_t address, std::uint64_t bytes = 8) const;
  void deallocate(const char* label, std::uintptr_t address, std::uint64_t bytes = 8) const;
  void begin_copy(const char* to = "to") const;
  void end_copy() const { call("end_deep_copy"); }
  std::uint32_t create_section(const char* name) const;

  /// Calls kokkosp_<name>, if the library has it, with exactly these argument types. As in Kokkos,
  /// they need only be laid out like the library's own.
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    if (void* function = find(name))
      reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
  }

  bool global_fencing() const { return global_fencing_; }
  /// Whether it found kokkosp_request_values. Like a Kokkos with tuning, it looks before Init.
  bool sees_tuner() const { return sees_tuner_; }
  const Callbacks& callbacks() const { return callbacks_; }

 private:
  void* find(const std::string& name) const;
  void start_up();
  void fence_for_tool() const;
  bool on_device() const;
  void send_fence(const char* name, std::uint32_t id, const Call& wait) const;
  void send_instance_fence(const char* name, std::uint32_t device, const Call& wait) const;
  void launch_with_result(std::string_view name, Kind kind, const Call& submit,
                          const char* inner_fence, const char* outer_fence) const;
  kokkos_overlays::Space memory_space() const;

  Options options_;
  void* library_ = nullptr;
  bool global_fencing_ = true;
  bool sees_tuner_ = false;
  Callbacks callbacks_;
};

}  // namespace ko_test
