// Events as plain structs, and how each one maps to a C callback.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kokkos_overlays/detail/callback_list.hpp"
#include "kokkos_overlays/detail/interface.hpp"

namespace kokkos_overlays {

#define KO_DETAIL_STRUCT(Event, symbol, pairs) \
  struct Event {                               \
    KO_DETAIL_MEMBERS(pairs)                   \
  };
KO_DETAIL_CALLBACKS(KO_DETAIL_STRUCT, KO_DETAIL_IGNORE)

#define KO_DETAIL_KIND(kind, text) kind,
enum class KernelKind : std::uint8_t { KO_DETAIL_CALLBACKS(KO_DETAIL_IGNORE, KO_DETAIL_KIND) };

struct BeginKernel {
  KernelKind kind;
  const char* name;  ///< Never null. Like every name, valid only during the call.
  std::uint32_t device;
  std::uint64_t* id;  ///< Forwarding the event writes here the id that its end will carry.
};

/// Not sent for a kernel whose begin the overlay dropped.
struct EndKernel {
  KernelKind kind;
  std::uint64_t id;
};

/// Not from Kokkos: the chain is loaded and nothing is initialized yet. The last time to refuse.
struct Setup {};

/// Not from Kokkos: the program is exiting and has not finalized. It still may, from a destructor.
struct Exit {
  int status;
};

namespace detail {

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
  std::string_view name;
  Callback begin;
  Callback end;
};
#define KO_DETAIL_KIND_INFO(kind, text) \
  KindInfo{text, Callback::begin_##kind, Callback::end_##kind},
inline constexpr std::array kernel_kinds{
    KO_DETAIL_CALLBACKS(KO_DETAIL_IGNORE, KO_DETAIL_KIND_INFO)};

constexpr const KindInfo& info(KernelKind kind) {
  return kernel_kinds[static_cast<std::size_t>(kind)];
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

using Function = void (*)();

#define KO_DETAIL_BINDING(Event, symbol, pairs)                                                 \
  constexpr Callback callback_of(const Event&) { return Callback::symbol; }                     \
  inline void call(Function function, [[maybe_unused]] const Event& event) {                    \
    reinterpret_cast<void (*)(KO_DETAIL_PARAMETERS(pairs))>(function)(KO_DETAIL_FIELDS(pairs)); \
  }
KO_DETAIL_CALLBACKS(KO_DETAIL_BINDING, KO_DETAIL_IGNORE)

constexpr Callback callback_of(const BeginKernel& event) { return info(event.kind).begin; }
inline void call(Function function, const BeginKernel& event) {
  call(function, BeginFence{event.name, event.device, event.id});
}

constexpr Callback callback_of(const EndKernel& event) { return info(event.kind).end; }
inline void call(Function function, const EndKernel& event) { call(function, EndFence{event.id}); }

}  // namespace detail
}  // namespace kokkos_overlays
