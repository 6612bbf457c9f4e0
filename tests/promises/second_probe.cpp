// An overlay that uses all that release 0.2 added to docs/writing-an-overlay.md, except for the
// experimental part. It prints on stdout, as `probe <event> <fields>`.
//
// It must compile with every SDK from 0.2 on. If it stops compiling, mend the SDK.
#include <cstdint>
#include <iostream>
#include <kokkos_overlays/checks.hpp>
#include <kokkos_overlays/overlay.hpp>
#include <kokkos_overlays/tuning.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace ko = kokkos_overlays;

enum class Colour { red, green };
constexpr const char* keywords(Colour) { return "red, green"; }

struct Letter {
  char value;
};

template <>
struct kokkos_overlays::SettingSyntax<Letter> {
  static std::string accepted() { return "one letter"; }
  static std::optional<Letter> parse(std::string_view text) {
    return text.size() == 1 ? std::optional(Letter{text[0]}) : std::nullopt;
  }
  static std::string show(Letter letter) { return {letter.value}; }
};

struct SecondProbe {
  ko::Setting<ko::CheckLevel> level{"LEVEL", ko::CheckLevel::off, "Of the check at the end"};
  ko::Setting<std::optional<std::uint64_t>> limit{"LIMIT", std::nullopt, "Refused if 0"};
  ko::Setting<Colour> colour{"COLOUR", Colour::red, "An enum"};
  ko::Setting<Letter> letter{"LETTER", Letter{'a'}, "With r, Setup throws a Refusal"};
  ko::Once once;

  struct PerThread {
    int adoptions = 0;
    int launches = 0;
    void adopt() { ++adoptions; }
  };

  SecondProbe() {
    const ko::SettingBase& base = limit;
    if (base.is_set() && **limit == 0) base.refuse("it is zero");
  }

  template <class... Words>
  static void print(const Words&... words) {
    std::cout << "probe";
    ((std::cout << ' ' << words), ...);
    std::cout << std::endl;
  }

  void on(const ko::Setup&, ko::callback_chainer&) {
    if ((*letter).value == 'r') throw ko::Refusal("the probe refuses");
    const ko::SettingBase& base = limit;
    print("Setup", (*limit).value_or(0), *colour == Colour::green ? "green" : "red",
          (*letter).value, base.is_set() ? base.assignment() : "unset");
    print("tune_internals_requested", ko::tune_internals_requested());
  }

  void on(const ko::BeginKernel& event, ko::callback_chainer& next, PerThread& thread) {
    print("BeginKernel", event.name, thread.adoptions, ++thread.launches, once.first());
    next(event);
  }

  void on(const ko::Mark&, ko::callback_chainer&) {
    print("is_root_rank", ko::is_root_rank());
    ko::inform("informed");
    ko::complain("complained");
  }

  template <class End>
  void check(const End& event, ko::callback_chainer& next) {
    ko::report_finding(*level, "found");
    ko::fail_check(*level);
    next(event);
  }
  void on(const ko::Finalize& event, ko::callback_chainer& next) { check(event, next); }
  void on(const ko::Exit& event, ko::callback_chainer& next) { check(event, next); }

  static std::string show(ko::ValueType type, const ko::TuningValue& value) {
    if (type == ko::ValueType::real) return std::to_string(value.double_value);
    if (type == ko::ValueType::integer) return std::to_string(value.int_value);
    return type == ko::ValueType::string ? std::string(ko::text_of(value)) : "unknown";
  }

  static std::string last_of(ko::ValueType type, const ko::CandidateSet& set) {
    if (type == ko::ValueType::real) return std::to_string(set.values.double_value[set.size - 1]);
    if (type == ko::ValueType::integer) return std::to_string(set.values.int_value[set.size - 1]);
    return set.values.string_value[set.size - 1];
  }

  static const char* name_of(ko::ValueCategory category) {
    if (category == ko::ValueCategory::categorical) return "categorical";
    if (category == ko::ValueCategory::ordinal) return "ordinal";
    if (category == ko::ValueCategory::interval) return "interval";
    return category == ko::ValueCategory::ratio ? "ratio" : "unknown";
  }

  static void declare(const char* name, ko::VariableInfo& info) {
    static std::string names[16];
    static std::size_t count = 0;
    info.tool_data = &(names[count++] = name);
    const char* category = name_of(info.category);
    if (info.kind == ko::CandidateKind::set) {
      print("Declare", name, category, "set", last_of(info.type, info.candidates.set));
    } else if (info.kind == ko::CandidateKind::range) {
      const ko::CandidateRange& range = info.candidates.range;
      print("Declare", name, category, "range", show(info.type, range.lower),
            show(info.type, range.upper), show(info.type, range.step), range.open_lower,
            range.open_upper);
    } else if (info.kind == ko::CandidateKind::unbounded) {
      print("Declare", name, category, "unbounded");
    }
  }
  void on(const ko::DeclareInputType& e, ko::callback_chainer&) { declare(e.name, *e.info); }
  void on(const ko::DeclareOutputType& e, ko::callback_chainer&) { declare(e.name, *e.info); }

  /// It answers with twice the default of the first output.
  void on(const ko::RequestValues& event, ko::callback_chainer&) {
    for (std::size_t i = 0; i < event.input_count; ++i) {
      const ko::VariableInfo& info = *event.inputs[i].metadata;
      print("Input", *static_cast<std::string*>(info.tool_data),
            show(info.type, event.inputs[i].value));
    }
    event.outputs[0].value.int_value *= 2;
  }
};

KOKKOS_OVERLAY(SecondProbe, "SECOND")
