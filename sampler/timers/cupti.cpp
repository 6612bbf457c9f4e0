// The tracer for NVIDIA GPUs. CUPTI is opened at run time, because a plugin that links it does not
// load on a login node.
//
// A callback in the driver's launch calls gives the correlation id of each submission, and activity
// records give its times. Unlike CUPTI's external correlation, that also tells how many records a
// Kokkos launch has to wait for, and needs no record of the API calls.
#include <cupti.h>
#include <dlfcn.h>

#include <array>
#include <filesystem>
#include <list>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include "kokkos_overlays/experimental/locks.hpp"
#include "sampler/timers/tracer.hpp"
#include "support/loaded_library.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

constexpr std::array activity_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    CUPTI_ACTIVITY_KIND_MEMSET};

/// About 300 records. A buffer is handed over only whole, so a small one keeps the delay short.
constexpr std::size_t buffer_bytes = std::size_t{64} * 1024;

struct Functions {
  decltype(&cuptiGetResultString) result_string;
  decltype(&cuptiSubscribe) subscribe;
  decltype(&cuptiUnsubscribe) unsubscribe;
  decltype(&cuptiEnableDomain) enable_domain;
  decltype(&cuptiActivityRegisterCallbacks) register_buffers;
  decltype(&cuptiActivityEnable) enable;
  decltype(&cuptiActivityDisable) disable;
  decltype(&cuptiActivityFlushAll) flush;
  decltype(&cuptiActivityGetNextRecord) next_record;
};

// CUPTI's buffer callbacks have no argument for the caller's state.
Functions cupti;
TraceListener* the_listener = nullptr;

/// The toolkit of the program's CUDA runtime comes first, because its CUPTI suits the driver if the
/// runtime does. The loader's search path comes last.
std::vector<std::filesystem::path> folders_to_search() {
  Dl_info runtime{};
  void* function = dlsym(RTLD_DEFAULT, "cudaRuntimeGetVersion");
  if (function == nullptr || dladdr(function, &runtime) == 0) return {""};
  const std::filesystem::path folder = std::filesystem::path(runtime.dli_fname).parent_path();
  return {folder, folder / "../extras/CUPTI/lib64", folder / "../../../extras/CUPTI/lib64", ""};
}

/// The newest major version of CUDA that the loaded driver supports. It is 0 if that is unknown.
int driver_version() {
  void* query = support::loaded_function("libcuda.so.1", "cuDriverGetVersion");
  int version = 0;
  if (query != nullptr) reinterpret_cast<decltype(&cuDriverGetVersion)>(query)(&version);
  return version / 1000;
}

/// The fields that we read have the same offsets in all these versions.
void* load_library() {
  constexpr std::array versions{std::pair(13, "libcupti.so.13"), std::pair(12, "libcupti.so.12"),
                                std::pair(11, "libcupti.so.11.8")};
  const int driver = driver_version();
  // A second version must not join one that the program has loaded.
  for (const int only_if_loaded : {RTLD_NOLOAD, 0}) {
    for (const std::filesystem::path& folder : folders_to_search()) {
      for (const auto& [version, name] : versions) {
        if (only_if_loaded == 0 && driver != 0 && version > driver) continue;
        if (void* library = dlopen((folder / name).c_str(), RTLD_NOW | only_if_loaded)) {
          return library;
        }
      }
    }
  }
  dlerror();
  throw std::runtime_error(
      "no libcupti.so.13, .12 or .11.8 " +
      (driver != 0 ? "that suits a driver for CUDA " + std::to_string(driver) + " " : "") +
      "could be loaded; add its folder to LD_LIBRARY_PATH");
}

template <class Function>
void bind(void* library, const char* symbol, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, symbol));
  if (function == nullptr) throw std::runtime_error(std::string("libcupti lacks ") + symbol);
}

void check(CUptiResult result, const char* call) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    throw std::runtime_error("another profiler or a debugger is using CUPTI");
  }
  const char* text = nullptr;
  if (cupti.result_string(result, &text) != CUPTI_SUCCESS) text = "an unknown error";
  throw std::runtime_error(std::string(call) + " failed with " + text + " (" +
                           std::to_string(result) + ")");
}

/// Going by the name also covers the variants that later drivers add.
bool replays_graph(std::string_view call) { return support::starts_with(call, "cuGraphLaunch"); }

bool submits_work(std::string_view call) {
  using support::starts_with;
  return (starts_with(call, "cuLaunch") && !starts_with(call, "cuLaunchHostFunc")) ||
         starts_with(call, "cuMemset") || replays_graph(call);
}

/// CUPTI calls us from C, within the program's own CUDA calls. If memory runs out, the launches
/// concerned get no time.
template <class Work>
void without_exceptions(Work&& work) noexcept {
  try {
    work();
  } catch (const std::exception&) {
    return;
  }
}

void CUPTIAPI on_driver_call(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId /*id*/,
                             const void* data) {
  const auto* call = static_cast<const CUpti_CallbackData*>(data);
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || !submits_work(call->functionName)) return;
  without_exceptions([&] {
    if (call->callbackSite != CUPTI_API_ENTER) return the_listener->after_submission();
    if (replays_graph(call->functionName)) return the_listener->before_graph();
    the_listener->before_submission(call->correlationId);
  });
}

/// The buffers that CUPTI has from us. It also hands us those of a profiler that registered for
/// buffers earlier, and they are not ours to free.
class Buffers {
 public:
  std::uint8_t* lend() {
    const experimental::Lock lock(mutex_);
    return lent_.emplace_back(buffer_bytes).data();
  }

  void take_back(const std::uint8_t* buffer) {
    const experimental::Lock lock(mutex_);
    lent_.remove_if([&](const auto& ours) { return ours.data() == buffer; });
  }

 private:
  std::mutex mutex_;
  std::list<std::vector<std::uint8_t>> lent_;
};

Buffers& buffers() {
  static auto* const all = new Buffers;  // CUPTI's thread may outlive static destructors.
  return *all;
}

void CUPTIAPI on_buffer_request(std::uint8_t** buffer, std::size_t* size, std::size_t* records) {
  *buffer = nullptr;
  without_exceptions([&] { *buffer = buffers().lend(); });
  *size = *buffer != nullptr ? buffer_bytes : 0;
  *records = 0;  // As many as fit.
}

template <class Activity>
DeviceRecord read_record(const CUpti_Activity* activity) {
  const auto* record = reinterpret_cast<const Activity*>(activity);
  return {record->correlationId, record->streamId, record->start, record->end};
}

void CUPTIAPI on_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                        std::size_t /*size*/, std::size_t used) {
  without_exceptions([&] {
    std::vector<DeviceRecord> records;
    CUpti_Activity* activity = nullptr;
    while (used > 0 && cupti.next_record(buffer, used, &activity) == CUPTI_SUCCESS) {
      if (activity->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        records.push_back(read_record<CUpti_ActivityKernel4>(activity));
      } else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        records.push_back(read_record<CUpti_ActivityMemset>(activity));
      }
    }
    the_listener->receive(std::move(records));
  });
  without_exceptions([&] { buffers().take_back(buffer); });
}

class Cupti final : public Tracer {
 public:
  Cupti() {
    // Subscribing is also the only way to learn of another profiler.
    check(cupti.subscribe(&subscriber_, on_driver_call, nullptr), "cuptiSubscribe");
    const CUptiResult result = cupti.register_buffers(on_buffer_request, on_buffer);
    if (result != CUPTI_SUCCESS) cupti.unsubscribe(subscriber_);
    check(result, "cuptiActivityRegisterCallbacks");
  }

  void enable() override {
    for (const auto kind : activity_kinds) check(cupti.enable(kind), "cuptiActivityEnable");
    check(cupti.enable_domain(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API), "cuptiEnableDomain");
  }

  void disable() override {
    check(cupti.enable_domain(0, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API), "cuptiEnableDomain");
    for (const auto kind : activity_kinds) check(cupti.disable(kind), "cuptiActivityDisable");
  }

  void flush() override { check(cupti.flush(0), "cuptiActivityFlushAll"); }

  /// It goes on after a failure. It does not call cuptiFinalize, which stops every thread and can
  /// crash a program that is still using CUDA.
  void detach() override {
    for (const auto kind : activity_kinds) cupti.disable(kind);
    cupti.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    cupti.unsubscribe(subscriber_);
  }

 private:
  CUpti_SubscriberHandle subscriber_ = nullptr;
};

}  // namespace

std::unique_ptr<Tracer> open_cupti(TraceListener& listener) {
  void* library = load_library();
  bind(library, "cuptiGetResultString", cupti.result_string);
  bind(library, "cuptiSubscribe", cupti.subscribe);
  bind(library, "cuptiUnsubscribe", cupti.unsubscribe);
  bind(library, "cuptiEnableDomain", cupti.enable_domain);
  bind(library, "cuptiActivityRegisterCallbacks", cupti.register_buffers);
  bind(library, "cuptiActivityEnable", cupti.enable);
  bind(library, "cuptiActivityDisable", cupti.disable);
  bind(library, "cuptiActivityFlushAll", cupti.flush);
  bind(library, "cuptiActivityGetNextRecord", cupti.next_record);
  the_listener = &listener;
  return std::make_unique<Cupti>();
}

}  // namespace kokkos_overlays::sampler
