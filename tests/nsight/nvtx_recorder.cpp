// An NVTX injection library, which attaches as Nsight's do. It logs `push <ranges>` and
// `pop <ranges>`, with all that are open on the calling thread, as in `solve > axpy`. A name that
// was not registered is followed by `(plain)`.
#include <nvtx3/nvToolsExt.h>

#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "tests/tools/log.hpp"

namespace {

/// Like a profiler, it keeps every string for good. The handle is the string's address.
template <class Handle>
Handle keep(const char* text) {
  static std::mutex mutex;
  static auto* strings = new std::deque<std::string>;
  const std::lock_guard lock(mutex);
  return reinterpret_cast<Handle>(&strings->emplace_back(text));
}

template <class Handle>
const std::string& text_of(Handle handle) {
  return *reinterpret_cast<const std::string*>(handle);
}

/// Not a thread_local object: `exit` would destroy that before the overlay closes its ranges.
std::vector<std::string>& open_ranges() {
  static std::mutex mutex;
  static auto* stacks = new std::deque<std::vector<std::string>>;
  thread_local std::vector<std::string>* own = nullptr;
  const std::lock_guard lock(mutex);
  if (own == nullptr) own = &stacks->emplace_back();
  return *own;
}

void log_ranges(std::string line, nvtxDomainHandle_t domain) {
  if (domain == nullptr || text_of(domain) != "kokkos") line += " in another domain:";
  const char* separator = " ";
  for (const std::string& name : open_ranges()) {
    line.append(separator).append(name);
    separator = " > ";
  }
  ko_test::log_line(line);
}

nvtxDomainHandle_t create_domain(const char* name) { return keep<nvtxDomainHandle_t>(name); }

nvtxStringHandle_t register_string(nvtxDomainHandle_t, const char* text) {
  ko_test::log_line(std::string("register ") + text);
  return keep<nvtxStringHandle_t>(text);
}

int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* range) {
  if (range->version != NVTX_VERSION || range->size != sizeof *range) std::abort();
  open_ranges().push_back(range->messageType == NVTX_MESSAGE_TYPE_REGISTERED
                              ? text_of(range->message.registered)
                              : range->message.ascii + std::string(" (plain)"));
  log_ranges("push", domain);
  return static_cast<int>(open_ranges().size()) - 1;
}

int pop(nvtxDomainHandle_t domain) {
  if (open_ranges().empty()) std::abort();
  log_ranges("pop", domain);
  open_ranges().pop_back();
  return static_cast<int>(open_ranges().size());
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t export_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size) == 0) return 0;
  const auto attach = [&](NvtxCallbackIdCore2 id, auto function) {
    *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  attach(NVTX_CBID_CORE2_DomainCreateA, create_domain);
  attach(NVTX_CBID_CORE2_DomainRegisterStringA, register_string);
  attach(NVTX_CBID_CORE2_DomainRangePushEx, push);
  attach(NVTX_CBID_CORE2_DomainRangePop, pop);
  return 1;
}
