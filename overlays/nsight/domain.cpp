#include "overlays/nsight/domain.hpp"

#include <utility>

#include "kokkos_overlays/messages.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::nsight {
namespace {

// Nsight Systems starts a capture only at a registered string, but NVTX never frees one, and
// programs put step numbers into names.
constexpr std::size_t most_labels = 16384;
constexpr std::size_t most_bytes = 8U << 20U;
constexpr std::size_t longest_text = 4096;

/// The characters that are special in ncu's filters stay: ncu renames a kernel to this text, and
/// has an escape for each of them. What it cannot select is a range without a name.
std::string range_text(std::string_view name) {
  return name.empty() ? "(unnamed)" : support::shorten(support::readable_name(name), longest_text);
}

}  // namespace

void Domain::push(std::string_view name, KnownLabels& known) {
  const auto found = known.find(name);
  if (const Label* label = found != known.end() ? found->second : find_or_register(name, known)) {
    push(*label);
  } else {
    push(Label{range_text(name)});
  }
}

void Domain::pop() const { nvtxDomainRangePop(handle_); }

const Domain::Label* Domain::find_or_register(std::string_view name, KnownLabels& known) {
  std::string key(name);
  const std::lock_guard lock(mutex_);
  auto entry = labels_.find(key);
  if (entry == labels_.end()) {
    if (labels_.size() >= most_labels || bytes_ >= most_bytes) {
      if (full_warning_.first()) {
        warn("nsight has registered " + std::to_string(labels_.size()) +
             " names with NVTX, and registers no more. Further names still get their ranges, but "
             "nsys --nvtx-capture finds them only with NSYS_NVTX_PROFILER_REGISTER_ONLY=0.");
      }
      return nullptr;
    }
    entry = labels_.emplace(std::move(key), Label{range_text(name)}).first;
    Label& label = entry->second;
    label.registered = nvtxDomainRegisterStringA(handle_, label.text.c_str());
    bytes_ += name.size() + label.text.size();
  }
  return known[entry->first] = &entry->second;
}

void Domain::push(const Label& label) const {
  nvtxEventAttributes_t range{};
  range.version = NVTX_VERSION;
  range.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  if (label.registered != nullptr) {
    range.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    range.message.registered = label.registered;
  } else {
    range.messageType = NVTX_MESSAGE_TYPE_ASCII;
    range.message.ascii = label.text.c_str();
  }
  nvtxDomainRangePushEx(handle_, &range);
}

}  // namespace kokkos_overlays::nsight
