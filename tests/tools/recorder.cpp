// A Kokkos tool that logs `<NAME> <callback> <arguments>` for each call. Its signatures are written
// out, not generated from the SDK's list, so that it checks that list.
//
//   RECORDER_IDS      what it writes as a kernel's id: a count (default), zero, max, same, nothing
//   RECORDER_FENCING  off: it needs no global fencing
//   RECORDER_DOES     at a kernel's begin: throw, fence, exit, errno, or alias (a scan calls its
//                     own exports for a `for`)
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include "kokkos_overlays/interface.hpp"
#include "tests/tools/log.hpp"

namespace {

namespace ko = kokkos_overlays;

void (*fence_action)(std::uint32_t) = nullptr;
std::atomic<std::uint64_t> last_id{FIRST_ID};

bool is(const char* variable, std::string_view value) {
  const char* text = std::getenv(variable);
  return text != nullptr && text == value;
}

template <class... Words>
void record(const Words&... words) {
  static std::atomic<int> calls{0};
  if (calls++ > 0) ko_test::log_line(NAME " concurrent");
  std::ostringstream line;
  line.imbue(std::locale::classic());
  line << NAME;
  ((line << ' ' << words), ...);
  ko_test::log_line(line.str());
  --calls;
}

void begin(const char* callback, const char* name, std::uint32_t device, std::uint64_t* id) {
  if (!is("RECORDER_IDS", "nothing")) {
    *id = is("RECORDER_IDS", "zero")   ? 0
          : is("RECORDER_IDS", "max")  ? UINT64_MAX
          : is("RECORDER_IDS", "same") ? 1
                                       : ++last_id;
  }
  record(callback, name, device, *id);
  if (std::string_view(callback) == "begin_fence") return;
  if (is("RECORDER_DOES", "throw")) throw std::runtime_error("the recorder's own fault");
  if (is("RECORDER_DOES", "fence") && fence_action != nullptr) fence_action(device);
  if (is("RECORDER_DOES", "exit")) std::exit(0);
  if (is("RECORDER_DOES", "errno")) errno = EDOM;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void kokkosp_init_library(int sequence, std::uint64_t version, std::uint32_t devices,
                          ko::DeviceInfo* info) {
  record("init_library", sequence, version, devices, info != nullptr);
}
void kokkosp_finalize_library() { record("finalize_library"); }
void kokkosp_begin_parallel_reduce(const char* name, std::uint32_t device, std::uint64_t* id) {
  begin("begin_parallel_reduce", name, device, id);
}
void kokkosp_end_parallel_reduce(std::uint64_t id) { record("end_parallel_reduce", id); }

#if defined(REDUCE_ONLY)
#elif defined(POINTER_FORM)

void kokkosp_provide_tool_programming_interface(std::uint32_t, ko::ToolActions* actions) {
  fence_action = actions->fence;
}

#else

void kokkosp_request_tool_settings(std::uint32_t count, ko::ToolSettings* settings) {
  record("request_tool_settings", count, settings->requires_global_fencing);
  if (is("RECORDER_FENCING", "off")) settings->requires_global_fencing = false;
}
void kokkosp_provide_tool_programming_interface(std::uint32_t count, ko::ToolActions actions) {
  record("provide_tool_programming_interface", count, actions.fence != nullptr);
  fence_action = actions.fence;
}
void kokkosp_parse_args(int argc, char** argv) {
  record("parse_args", argc, argc > 0 ? argv[0] : "");
}
void kokkosp_print_help(char* program) { record("print_help", program); }

void kokkosp_begin_parallel_for(const char* name, std::uint32_t device, std::uint64_t* id) {
  begin("begin_parallel_for", name, device, id);
}
void kokkosp_end_parallel_for(std::uint64_t id) { record("end_parallel_for", id); }
void kokkosp_begin_parallel_scan(const char* name, std::uint32_t device, std::uint64_t* id) {
  if (is("RECORDER_DOES", "alias")) return kokkosp_begin_parallel_for(name, device, id);
  begin("begin_parallel_scan", name, device, id);
}
void kokkosp_end_parallel_scan(std::uint64_t id) {
  if (is("RECORDER_DOES", "alias")) return kokkosp_end_parallel_for(id);
  record("end_parallel_scan", id);
}
void kokkosp_begin_fence(const char* name, std::uint32_t device, std::uint64_t* id) {
  begin("begin_fence", name, device, id);
}
void kokkosp_end_fence(std::uint64_t id) { record("end_fence", id); }

void kokkosp_push_profile_region(const char* name) { record("push_profile_region", name); }
void kokkosp_pop_profile_region() { record("pop_profile_region"); }
void kokkosp_create_profile_section(const char* name, std::uint32_t* id) {
  *id = static_cast<std::uint32_t>(++last_id);
  record("create_profile_section", name, *id);
}
void kokkosp_start_profile_section(std::uint32_t id) { record("start_profile_section", id); }
void kokkosp_stop_profile_section(std::uint32_t id) { record("stop_profile_section", id); }
void kokkosp_destroy_profile_section(std::uint32_t id) { record("destroy_profile_section", id); }

void kokkosp_allocate_data(ko::Space space, const char* label, const void* address,
                           std::uint64_t bytes) {
  record("allocate_data", space.view(), label, address, bytes);
}
void kokkosp_deallocate_data(ko::Space space, const char* label, const void* address,
                             std::uint64_t bytes) {
  record("deallocate_data", space.view(), label, address, bytes);
}
void kokkosp_begin_deep_copy(ko::Space to_space, const char* to_label, const void* to,
                             ko::Space from_space, const char* from_label, const void* from,
                             std::uint64_t bytes) {
  record("begin_deep_copy", to_space.view(), to_label, to, from_space.view(), from_label, from,
         bytes);
}
void kokkosp_end_deep_copy() { record("end_deep_copy"); }
void kokkosp_dual_view_sync(const char* label, const void* address, bool on_device) {
  record("dual_view_sync", label, address, on_device);
}
void kokkosp_dual_view_modify(const char* label, const void* address, bool on_device) {
  record("dual_view_modify", label, address, on_device);
}
void kokkosp_profile_event(const char* name) { record("profile_event", name); }
void kokkosp_declare_metadata(const char* key, const char* value) {
  record("declare_metadata", key, value);
}

void kokkosp_declare_input_type(const char* name, std::size_t id, ko::VariableInfo* info) {
  record("declare_input_type", name, id, info);
}
void kokkosp_declare_output_type(const char* name, std::size_t id, ko::VariableInfo* info) {
  record("declare_output_type", name, id, info);
}
#ifndef NO_TUNER
void kokkosp_request_values(std::size_t context, std::size_t input_count,
                            const ko::VariableValue* inputs, std::size_t output_count,
                            ko::VariableValue* outputs) {
  record("request_values", context, input_count, inputs->value.int_value, output_count);
  outputs->value.int_value = FIRST_ID;
}
#endif
void kokkosp_begin_context(std::size_t context) { record("begin_context", context); }
void kokkosp_end_context(std::size_t context, ko::VariableValue value) {
  record("end_context", context, value.type_id, value.value.int_value, value.metadata);
}
void kokkosp_declare_optimization_goal(std::size_t context, ko::OptimizationGoal goal) {
  record("declare_optimization_goal", context, goal.type_id, goal.goal);
}

#endif
}
#pragma GCC visibility pop
