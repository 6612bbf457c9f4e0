// Kokkos's C callbacks as values, so that an overlay can ask which of them a tool exports.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kokkos_overlays/events.hpp"

namespace kokkos_overlays::experimental {

#define KO_DETAIL_EVENT_NUMBER(Event, symbol, pairs) symbol,
#define KO_DETAIL_KERNEL_NUMBERS(kind, text) begin_##kind, end_##kind,
enum class Callback : std::uint8_t {
  KO_DETAIL_CALLBACKS(KO_DETAIL_EVENT_NUMBER, KO_DETAIL_KERNEL_NUMBERS)
};

#define KO_DETAIL_EVENT_SYMBOL(Event, symbol, pairs) #symbol,
#define KO_DETAIL_KERNEL_SYMBOLS(kind, text) "begin_" #kind, "end_" #kind,
/// By Callback, without `kokkosp_`.
inline constexpr std::array callback_names{
    KO_DETAIL_CALLBACKS(KO_DETAIL_EVENT_SYMBOL, KO_DETAIL_KERNEL_SYMBOLS)};

struct KindInfo {
  std::string_view name;  ///< `for`, `reduce` or `scan`.
  Callback begin;
  Callback end;
};
// A table would be read from memory even where the kind is a constant.
#define KO_DETAIL_KIND_INFO(name, text) \
  if (kind == KernelKind::name) return {text, Callback::begin_##name, Callback::end_##name};
constexpr KindInfo kind_info(KernelKind kind) {
  KO_DETAIL_CALLBACKS(KO_DETAIL_IGNORE, KO_DETAIL_KIND_INFO)
  return {"unknown", Callback::begin_parallel_for, Callback::end_parallel_for};
}

using CallbackSet = std::uint64_t;

template <class... Callbacks>
constexpr CallbackSet set_of(Callbacks... callbacks) {
  return ((CallbackSet{1} << static_cast<unsigned>(callbacks)) | ...);
}

#define KO_DETAIL_KERNEL_BEGIN(kind, text) | set_of(Callback::begin_##kind)
#define KO_DETAIL_KERNEL_END(kind, text) | set_of(Callback::end_##kind)
inline constexpr CallbackSet kernel_begins =
    0 KO_DETAIL_CALLBACKS(KO_DETAIL_IGNORE, KO_DETAIL_KERNEL_BEGIN);
inline constexpr CallbackSet kernel_ends =
    0 KO_DETAIL_CALLBACKS(KO_DETAIL_IGNORE, KO_DETAIL_KERNEL_END);
inline constexpr CallbackSet region_callbacks =
    set_of(Callback::push_profile_region, Callback::pop_profile_region);
/// Those before which Kokkos fences for a tool that requires global fencing.
inline constexpr CallbackSet fenced_callbacks = kernel_begins | kernel_ends | region_callbacks;

inline constexpr CallbackSet fence_callbacks = set_of(Callback::begin_fence, Callback::end_fence);
inline constexpr CallbackSet copy_callbacks =
    set_of(Callback::begin_deep_copy, Callback::end_deep_copy);
inline constexpr CallbackSet tuning_callbacks =
    set_of(Callback::declare_input_type, Callback::declare_output_type, Callback::request_values,
           Callback::begin_context, Callback::end_context, Callback::declare_optimization_goal);

#define KO_DETAIL_CALLBACK_OF(Event, symbol, pairs) \
  constexpr Callback callback_of(const Event&) { return Callback::symbol; }
KO_DETAIL_CALLBACKS(KO_DETAIL_CALLBACK_OF, KO_DETAIL_IGNORE)
constexpr Callback callback_of(const BeginKernel& event) { return kind_info(event.kind).begin; }
constexpr Callback callback_of(const EndKernel& event) { return kind_info(event.kind).end; }

}  // namespace kokkos_overlays::experimental
