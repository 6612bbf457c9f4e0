#include "tests/support/fake_kokkos.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace ko_test {
namespace {

namespace ko = kokkos_overlays;

constexpr std::uint32_t backend_bits = 0xff000000;
constexpr std::uint32_t instance_bits = 0x1ffff;

const FakeKokkos* instance = nullptr;

/// A name that is valid only for a scope, at an address that other names will have.
class PassingName {
 public:
  explicit PassingName(std::string_view name) {
    char* place = buffer();
    if (name.size() >= short_name) place = (long_ = std::string(name.size(), ' ')).data();
    *std::copy(name.begin(), name.end(), place) = '\0';
    text_ = place;
  }
  PassingName(const PassingName&) = delete;
  PassingName& operator=(const PassingName&) = delete;
  ~PassingName() {
    if (*text_ != '\0') *text_ = '?';
  }
  operator const char*() const { return text_; }

 private:
  static constexpr std::size_t short_name = 256;
  static char* buffer() {
    thread_local std::array<char, short_name> reused;
    return reused.data();
  }
  std::string long_;
  char* text_;
};

}  // namespace

ko::Space space(std::string_view name) {
  ko::Space result{};
  name.copy(result.name, sizeof result.name);
  return result;
}

FakeKokkos::FakeKokkos(Options options) : options_(std::move(options)) {
  instance = this;
  const char* list = std::getenv("KOKKOS_TOOLS_LIBS");
  if (options_.library.empty() && list != nullptr) {
    options_.library = std::string_view(list).substr(0, std::string_view(list).find(';'));
  }
  if (options_.library.empty()) return;
  library_ = dlopen(options_.library.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library_ == nullptr) {
    std::fprintf(stderr, "FakeKokkos: %s\n", dlerror());
    std::exit(99);
  }
  const auto bind = [&](auto& function, const std::string& name) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(find(name));
  };
  const std::array<std::string, 3> kinds{"parallel_for", "parallel_reduce", "parallel_scan"};
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    bind(callbacks_.begin[i], "begin_" + kinds[i]);
    bind(callbacks_.end[i], "end_" + kinds[i]);
  }
  bind(callbacks_.push, "push_profile_region");
  bind(callbacks_.pop, "pop_profile_region");
  bind(callbacks_.begin_fence, "begin_fence");
  bind(callbacks_.end_fence, "end_fence");
  sees_tuner_ = find("request_values") != nullptr;
  dlerror();
  start_up();
}

void FakeKokkos::start_up() {
  call("init_library", 0, options_.interface_version, std::uint32_t{0},
       static_cast<ko::DeviceInfo*>(nullptr));
  ko::ToolSettings settings{true, {}};
  call("request_tool_settings", std::uint32_t{1}, &settings);
  global_fencing_ = settings.requires_global_fencing;
  const ko::ToolActions actions{[](std::uint32_t device) { instance->fence("action", device); },
                                {}};
  // Kokkos leaves the last register to chance, and old tools of kokkos-tools read a pointer there.
  call("provide_tool_programming_interface", std::uint32_t{1}, actions, &actions);
  std::string program = "app";
  if (options_.help) {
    call("print_help", program.data());
    finalize();
    std::exit(0);
  }
  std::array<char*, 2> arguments{program.data(), nullptr};
  call("parse_args", 1, arguments.data());
}

void* FakeKokkos::find(const std::string& name) const {
  return library_ != nullptr ? dlsym(library_, ("kokkosp_" + name).c_str()) : nullptr;
}

void FakeKokkos::send_fence(const char* name, std::uint32_t id, const Call& wait) const {
  std::uint64_t handle = 0;
  if (callbacks_.begin_fence != nullptr) callbacks_.begin_fence(name, id, &handle);
  if (wait) wait();
  if (callbacks_.end_fence != nullptr) callbacks_.end_fence(handle);
}

bool FakeKokkos::on_device() const {
  return options_.default_space != serial && options_.default_space != openmp;
}

/// Kokkos's order is a parallel host back end, Serial, and a device. Each id has instance 0.
void FakeKokkos::fence(const char* name, std::uint32_t device) const {
  const auto fence_default_space = [&] {
    send_fence(name, options_.default_space & backend_bits, [&] {
      if (options_.fence) options_.fence(device);
    });
  };
  if (!on_device()) fence_default_space();
  for (const std::uint32_t host : options_.host_spaces) send_fence(name, host & backend_bits, {});
  if (on_device()) fence_default_space();
}

/// Unlike a kernel's id, a fence's does not hold the GPU's number.
void FakeKokkos::send_instance_fence(const char* name, std::uint32_t device,
                                     const Call& wait) const {
  send_fence(name, device & (backend_bits | instance_bits), wait);
}

void FakeKokkos::fence_instance(std::uint32_t device, const char* name) const {
  send_instance_fence(name, device, [&] {
    if (options_.fence_stream) options_.fence_stream((device & instance_bits) - 1);
  });
}

void FakeKokkos::fence_for_tool() const {
  if (global_fencing_) fence("global");
}

std::uint64_t FakeKokkos::begin(std::string_view name, std::uint32_t device, Kind kind) const {
  std::uint64_t id = 0;
  if (const auto function = callbacks_.begin[static_cast<std::size_t>(kind)]) {
    fence_for_tool();
    function(PassingName(name), device, &id);
  }
  return id;
}

void FakeKokkos::end(std::uint64_t id, Kind kind) const {
  if (const auto function = callbacks_.end[static_cast<std::size_t>(kind)]) {
    fence_for_tool();
    function(id);
  }
}

void FakeKokkos::push(std::string_view name) const {
  if (callbacks_.push == nullptr) return;
  fence_for_tool();
  callbacks_.push(PassingName(name));
}

void FakeKokkos::pop() const {
  if (callbacks_.pop == nullptr) return;
  fence_for_tool();
  callbacks_.pop();
}

void FakeKokkos::allocate(const char* label, std::uintptr_t address, std::uint64_t bytes) const {
  call("allocate_data", space("Host"), label, reinterpret_cast<const void*>(address), bytes);
}

void FakeKokkos::deallocate(const char* label, std::uintptr_t address, std::uint64_t bytes) const {
  call("deallocate_data", space("Host"), label, reinterpret_cast<const void*>(address), bytes);
}

void FakeKokkos::begin_copy(const char* to) const {
  call("begin_deep_copy", space("Cuda"), to, reinterpret_cast<const void*>(0x10), space("Host"),
       "from", reinterpret_cast<const void*>(0x20), std::uint64_t{64});
}

std::uint32_t FakeKokkos::create_section(const char* name) const {
  std::uint32_t id = 0;
  call("create_profile_section", name, &id);
  return id;
}

}  // namespace ko_test
