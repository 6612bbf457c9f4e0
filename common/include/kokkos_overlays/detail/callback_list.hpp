// The one list of Kokkos's callbacks. The event structs, the lookups in the next library and the
// C exports all come from it, so a new callback is one line here.
//
// A callback's place in the list is its number in the link between overlays: add at the end.
#pragma once

// EVENT(struct, kokkosp_<symbol>, (type, field)...)
// KERNEL(kind, its name in a profile) stands for kokkosp_begin_<kind> and kokkosp_end_<kind>.
// TUNING is an EVENT whose export is hidden unless something in the chain tunes.
// clang-format off
#define KO_DETAIL_CALLBACKS(EVENT, KERNEL) KO_DETAIL_CALLBACK_LIST(EVENT, KERNEL, EVENT)
#define KO_DETAIL_CALLBACK_LIST(EVENT, KERNEL, TUNING)                                             \
  EVENT(Init, init_library, (int, load_sequence)(std::uint64_t, interface_version)                 \
        (std::uint32_t, device_count)(DeviceInfo*, devices))                                       \
  EVENT(Finalize, finalize_library, )                                                              \
  EVENT(RequestToolSettings, request_tool_settings, (std::uint32_t, count)                         \
        (ToolSettings*, settings))                                                                 \
  EVENT(ProvideToolActions, provide_tool_programming_interface, (std::uint32_t, count)             \
        (ToolActions, actions))                                                                    \
  EVENT(ParseArgs, parse_args, (int, argc)(char**, argv))                                          \
  EVENT(PrintHelp, print_help, (char*, program))                                                   \
  KERNEL(parallel_for, "for")                                                                      \
  KERNEL(parallel_reduce, "reduce")                                                                \
  KERNEL(parallel_scan, "scan")                                                                    \
  EVENT(BeginFence, begin_fence, (const char*, name)(std::uint32_t, device)(std::uint64_t*, id))   \
  EVENT(EndFence, end_fence, (std::uint64_t, id))                                                  \
  EVENT(PushRegion, push_profile_region, (const char*, name))                                      \
  EVENT(PopRegion, pop_profile_region, )                                                           \
  EVENT(CreateSection, create_profile_section, (const char*, name)(std::uint32_t*, id))            \
  EVENT(StartSection, start_profile_section, (std::uint32_t, id))                                  \
  EVENT(StopSection, stop_profile_section, (std::uint32_t, id))                                    \
  EVENT(DestroySection, destroy_profile_section, (std::uint32_t, id))                              \
  EVENT(Allocate, allocate_data, (Space, space)(const char*, label)(const void*, address)          \
        (std::uint64_t, bytes))                                                                    \
  EVENT(Deallocate, deallocate_data, (Space, space)(const char*, label)(const void*, address)      \
        (std::uint64_t, bytes))                                                                    \
  EVENT(BeginDeepCopy, begin_deep_copy, (Space, to_space)(const char*, to_label)                   \
        (const void*, to_address)(Space, from_space)(const char*, from_label)                      \
        (const void*, from_address)(std::uint64_t, bytes))                                         \
  EVENT(EndDeepCopy, end_deep_copy, )                                                              \
  EVENT(DualViewSync, dual_view_sync, (const char*, label)(const void*, address)(bool, on_device)) \
  EVENT(DualViewModify, dual_view_modify, (const char*, label)(const void*, address)               \
        (bool, on_device))                                                                         \
  EVENT(Mark, profile_event, (const char*, name))                                                  \
  EVENT(Metadata, declare_metadata, (const char*, key)(const char*, value))                        \
  EVENT(DeclareInputType, declare_input_type, (const char*, name)(std::size_t, id)                 \
        (VariableInfo*, info))                                                                     \
  EVENT(DeclareOutputType, declare_output_type, (const char*, name)(std::size_t, id)               \
        (VariableInfo*, info))                                                                     \
  TUNING(RequestValues, request_values, (std::size_t, context)(std::size_t, input_count)           \
        (const VariableValue*, inputs)(std::size_t, output_count)(VariableValue*, outputs))        \
  EVENT(BeginContext, begin_context, (std::size_t, context))                                       \
  EVENT(EndContext, end_context, (std::size_t, context)(VariableValue, value))                     \
  EVENT(DeclareGoal, declare_optimization_goal, (std::size_t, context)(OptimizationGoal, goal))

// Four spellings of a run of (type, field) pairs. In each, two macros take turns over the pairs,
// and the one left over is pasted into a name that expands to nothing.
#define KO_DETAIL_WALK(...) KO_DETAIL_STOP(__VA_ARGS__)
#define KO_DETAIL_STOP(...) __VA_ARGS__##_

// `int a; char b;`
#define KO_DETAIL_MEMBERS(pairs) KO_DETAIL_WALK(KO_DETAIL_M1 pairs)
#define KO_DETAIL_M1(type, field) type field; KO_DETAIL_M2
#define KO_DETAIL_M2(type, field) type field; KO_DETAIL_M1
#define KO_DETAIL_M1_
#define KO_DETAIL_M2_

// `int a, char b`
#define KO_DETAIL_PARAMETERS(pairs) KO_DETAIL_WALK(KO_DETAIL_P0 pairs)
#define KO_DETAIL_P0(type, field) type field KO_DETAIL_P1
#define KO_DETAIL_P1(type, field) , type field KO_DETAIL_P2
#define KO_DETAIL_P2(type, field) , type field KO_DETAIL_P1
#define KO_DETAIL_P0_
#define KO_DETAIL_P1_
#define KO_DETAIL_P2_

// `a, b`
#define KO_DETAIL_NAMES(pairs) KO_DETAIL_WALK(KO_DETAIL_N0 pairs)
#define KO_DETAIL_N0(type, field) field KO_DETAIL_N1
#define KO_DETAIL_N1(type, field) , field KO_DETAIL_N2
#define KO_DETAIL_N2(type, field) , field KO_DETAIL_N1
#define KO_DETAIL_N0_
#define KO_DETAIL_N1_
#define KO_DETAIL_N2_

// `event.a, event.b`
#define KO_DETAIL_FIELDS(pairs) KO_DETAIL_WALK(KO_DETAIL_F0 pairs)
#define KO_DETAIL_F0(type, field) event.field KO_DETAIL_F1
#define KO_DETAIL_F1(type, field) , event.field KO_DETAIL_F2
#define KO_DETAIL_F2(type, field) , event.field KO_DETAIL_F1
#define KO_DETAIL_F0_
#define KO_DETAIL_F1_
#define KO_DETAIL_F2_

#define KO_DETAIL_IGNORE(...)
// clang-format on
