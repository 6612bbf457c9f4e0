// An overlay that uses every function, event, field and setting type in the first release's
// docs/writing-an-overlay.md. It prints each event on stdout, as `probe <event> <fields>`.
//
// It must compile with every release of the SDK. If it stops compiling, mend the SDK.
#include <cstdint>
#include <iostream>
#include <kokkos_overlays/overlay.hpp>
#include <stdexcept>
#include <string>

namespace ko = kokkos_overlays;

struct Probe {
  ko::Setting<bool> unfenced{"UNFENCED", false, "Forward kernels without a fence"};
  ko::Setting<std::uint64_t> fences{"FENCES", 0, "How many fences to ask for at each launch"};
  ko::Setting<std::int64_t> offset{"OFFSET", -1, "Refused in Setup if 0"};
  ko::Setting<double> scale{"SCALE", 0.5, "Refused in the constructor if negative"};
  ko::Setting<std::string> throws{"THROWS", "nowhere", "Where to throw an exception"};

  Probe() {
    if (*scale < 0) scale.refuse("it is negative");
    throw_in("constructor");
  }

  void throw_in(const std::string& place) const {
    if (*throws == place) throw std::runtime_error("thrown in " + place);
  }

  template <class... Words>
  static void print(const Words&... words) {
    std::cout << "probe";
    ((std::cout << ' ' << words), ...);
    std::cout << std::endl;
  }

  template <class Event, class... Words>
  static void pass(const Event& event, ko::callback_chainer& next, const Words&... words) {
    print(words...);
    next(event);
  }

  static const char* name_of(ko::KernelKind kind) {
    if (kind == ko::KernelKind::parallel_for) return "for";
    if (kind == ko::KernelKind::parallel_reduce) return "reduce";
    return kind == ko::KernelKind::parallel_scan ? "scan" : "unknown";
  }

  void on(const ko::Setup&, ko::callback_chainer&) {
    if (*offset == 0) offset.refuse("it is zero");
    throw_in("Setup");
    print("Setup", *unfenced, *fences, *offset, *scale, *throws, scale.is_set());
  }

  /// The kernel's name says what to do with it.
  void on(const ko::BeginKernel& event, ko::callback_chainer& next) {
    const std::string name = event.name;
    print("BeginKernel", name_of(event.kind), name, event.device, event.id != nullptr);
    throw_in(name);
    for (std::uint64_t i = 0; i < *fences; ++i) print("fenced", next.fence(event.device));
    if (name == "drop") return;
    if (name == "warn") ko::warn("the probe was asked to warn");
    ko::BeginKernel copy = event;
    if (name == "rename") {
      next(ko::Mark{"renaming"});
      copy.name = "renamed";
    }
    *unfenced ? next.unfenced(copy) : next(copy);
  }

  void on(const ko::EndKernel& event, ko::callback_chainer& next) {
    print("EndKernel", name_of(event.kind));
    const ko::EndKernel copy{event.kind, event.id};
    *unfenced ? next.unfenced(copy) : next(copy);
  }

  // clang-format off
  using Next = ko::callback_chainer;
  void on(const ko::PushRegion& e, Next& next) { pass(e, next, "PushRegion", e.name); }
  void on(const ko::PopRegion& e, Next& next) { pass(e, next, "PopRegion"); }
  void on(const ko::BeginFence& e, Next& next) {
    pass(e, next, "BeginFence", e.name, e.device, e.id != nullptr);
  }
  void on(const ko::EndFence& e, Next& next) { pass(ko::EndFence{e.id}, next, "EndFence"); }
  void on(const ko::Allocate& e, Next& next) {
    pass(e, next, "Allocate", e.space.view(), e.label, e.address, e.bytes);
  }
  void on(const ko::Deallocate& e, Next& next) {
    pass(e, next, "Deallocate", e.space.view(), e.label, e.address, e.bytes);
  }
  void on(const ko::BeginDeepCopy& e, Next& next) {
    pass(e, next, "BeginDeepCopy", e.to_space.view(), e.to_label, e.to_address,
         e.from_space.view(), e.from_label, e.from_address, e.bytes);
  }
  void on(const ko::EndDeepCopy& e, Next& next) { pass(e, next, "EndDeepCopy"); }
  void on(const ko::DualViewSync& e, Next& next) {
    pass(e, next, "DualViewSync", e.label, e.address, e.on_device);
  }
  void on(const ko::DualViewModify& e, Next& next) {
    pass(e, next, "DualViewModify", e.label, e.address, e.on_device);
  }
  void on(const ko::CreateSection& e, Next& next) {
    pass(ko::CreateSection{e.name, e.id}, next, "CreateSection", e.name);
  }
  void on(const ko::StartSection& e, Next& next) {
    pass(ko::StartSection{e.id}, next, "StartSection");
  }
  void on(const ko::StopSection& e, Next& next) {
    pass(ko::StopSection{e.id}, next, "StopSection");
  }
  void on(const ko::DestroySection& e, Next& next) {
    pass(ko::DestroySection{e.id}, next, "DestroySection");
  }
  void on(const ko::Mark& e, Next& next) { pass(e, next, "Mark", e.name); }
  void on(const ko::Metadata& e, Next& next) { pass(e, next, "Metadata", e.key, e.value); }
  void on(const ko::DeclareInputType& e, Next& next) {
    pass(e, next, "DeclareInputType", e.name, e.id, e.info);
  }
  void on(const ko::DeclareOutputType& e, Next& next) {
    pass(e, next, "DeclareOutputType", e.name, e.id, e.info);
  }
  void on(const ko::RequestValues& e, Next& next) {
    pass(e, next, "RequestValues", e.context, e.input_count, e.inputs->value.int_value,
         e.output_count, e.outputs->type_id);
  }
  void on(const ko::BeginContext& e, Next& next) { pass(e, next, "BeginContext", e.context); }
  void on(const ko::EndContext& e, Next& next) {
    pass(e, next, "EndContext", e.context, e.value.value.int_value);
  }
  void on(const ko::DeclareGoal& e, Next& next) {
    pass(e, next, "DeclareGoal", e.context, e.goal.type_id, e.goal.goal);
  }
  void on(const ko::Init& e, Next& next) {
    pass(e, next, "Init", e.load_sequence, e.interface_version, e.device_count,
         e.devices != nullptr);
  }
  void on(const ko::Finalize& e, Next& next) { pass(e, next, "Finalize"); }
  void on(const ko::RequestToolSettings& e, Next& next) {
    pass(e, next, "RequestToolSettings", e.count, e.settings != nullptr);
  }
  void on(const ko::ProvideToolActions& e, Next& next) {
    pass(e, next, "ProvideToolActions", e.count, e.actions.fence != nullptr);
  }
  void on(const ko::ParseArgs& e, Next& next) { pass(e, next, "ParseArgs", e.argc, e.argv[0]); }
  void on(const ko::PrintHelp& e, Next& next) { pass(e, next, "PrintHelp", e.program); }
  void on(const ko::Exit& e, Next& next) { pass(e, next, "Exit", e.status); }
  // clang-format on
};

KOKKOS_OVERLAY(Probe, "PROBE")
