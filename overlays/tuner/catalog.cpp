#include "overlays/tuner/catalog.hpp"

#include <algorithm>
#include <cstring>

#include "overlays/tuner/platform.hpp"

namespace kokkos_overlays::tuner {

void Catalog::declare(const char* name, VariableInfo& info, bool is_output) {
  has_declarations_ = true;
  info.tool_data = reinterpret_cast<void*>(tag | slot_for(name, info, is_output));
}

Catalog::Slot Catalog::slot_for(const char* name, const VariableInfo& info, bool is_output) {
  // After a tuned launch, Kokkos leaves these two among the inputs of the program's next request.
  // Its own requests do not need them, since their outputs are named after the kernel.
  const std::string_view text = name;
  if (text == "kokkos.kernel_name" || text == "kokkos.kernel_type") return kernel_input;

  // Some programs declare the same variable in every step, so equal declarations share one copy.
  auto variable = std::make_unique<Variable>(name, info, is_output);
  const std::string signature = variable->signature();
  if (const auto known = by_signature_.find(signature); known != by_signature_.end()) {
    return known->second;
  }
  // Others declare ever new ones. There is room for eight for each problem, and some to spare.
  constexpr std::size_t spare_problems = 128;
  const std::size_t uncounted = spare_problems + cached_.size() + problems_.size() - counted_;
  if (const std::size_t needed = variables_.size() / 8;
      needed > uncounted && needed - uncounted > limit_) {
    overflowed_ = true;
    return undeclared;
  }
  variables_.push_back(std::move(variable));
  return by_signature_[signature] = static_cast<Slot>(variables_.size() - 1);
}

void Catalog::add_metadata(std::string_view key, std::string_view value) {
  if (!platform_is_complete_ && describes_platform(key)) platform_.emplace(key, value);
}

bool Catalog::has_kernel_inputs(const RequestValues& request) {
  return std::any_of(request.inputs, request.inputs + request.input_count,
                     [](const VariableValue& input) { return slot_of(input) == kernel_input; });
}

inline std::string_view Catalog::build_key(const RequestValues& request) {
  constexpr std::size_t words_per_input = 1 + sizeof(TuningValue) / sizeof(std::uint64_t);
  const std::size_t outputs = request.output_count;
  const std::size_t inputs = request.input_count;
  if (const std::size_t most = 1 + outputs + words_per_input * inputs; key_.size() < most) {
    key_.resize(most);
    order_.resize(most);
  }
  std::uint64_t* word = key_.data();
  *word++ = outputs;
  for (std::size_t i = 0; i < outputs; ++i) {
    const Slot slot = slot_of(request.outputs[i]);
    if (slot >= kernel_input) return {};
    *word++ = slot;
  }
  // Inputs come in no fixed order. They are few, so they are sorted by insertion.
  std::uint64_t* const first = order_.data();
  std::uint64_t* last = first;
  for (std::size_t i = 0; i < inputs; ++i) {
    const Slot slot = slot_of(request.inputs[i]);
    if (slot == undeclared) return {};
    if (slot == kernel_input) continue;
    *last = std::uint64_t{slot} << 32U | i;
    for (std::uint64_t* at = last++; at != first && at[-1] > at[0]; --at) std::swap(at[-1], at[0]);
  }
  for (const std::uint64_t* at = first; at != last; ++at) {
    const std::uint64_t slot = *word++ = *at >> 32U;
    const Variable& variable = *variables_[slot];
    const TuningValue& value = request.inputs[static_cast<std::uint32_t>(*at)].value;
    if (variable.is_string()) {
      // Only the last word has a zero byte, which marks the end of the text.
      const std::string_view text = text_of(value);
      const std::size_t full_words = text.size() / sizeof *word;
      std::memcpy(word, text.data(), full_words * sizeof *word);
      word += full_words;
      std::uint64_t rest = 0;
      for (const char byte : text.substr(full_words * sizeof *word)) {
        rest = rest << 8U | static_cast<unsigned char>(byte);
      }
      *word++ = rest;
    } else {
      *word++ = variable.bin(value);
    }
  }
  if (outputs == 0) return {};
  return {reinterpret_cast<const char*>(key_.data()), (word - key_.data()) * sizeof *word};
}

Problem* Catalog::find(const RequestValues& request) {
  const std::string_view key = build_key(request);
  if (key.empty()) return nullptr;
  const auto known = by_key_.find(key);
  return known != by_key_.end() ? known->second : add(request, key);
}

Problem* Catalog::add(const RequestValues& request, std::string_view key) {
  const bool full = counted_ >= limit_;
  if (full && cached_.empty()) {
    overflowed_ = true;
    return nullptr;
  }
  if (!std::exchange(platform_is_complete_, true)) platform_ = complete_platform(platform_);
  Record record;
  record.platform = platform_;
  for (std::size_t i = 0; i < request.input_count; ++i) {
    const Slot slot = slot_of(request.inputs[i]);
    if (slot == kernel_input) continue;
    // Two inputs may have one name.
    std::string& text = record.inputs[variables_[slot]->name()];
    text.append(text.empty() ? "" : ", ")
        .append(variables_[slot]->bin_text(request.inputs[i].value));
  }
  std::vector<const Variable*> outputs;
  for (std::size_t i = 0; i < request.output_count; ++i) {
    const Variable& output = *variables_[slot_of(request.outputs[i])];
    outputs.push_back(&output);
    record.outputs.push_back(
        {output.name(), output.candidates(), output.text(request.outputs[i].value), {}});
  }

  // A finished record takes its memory whether or not it is used, so the limit does not count it.
  const auto cached = cached_.find(record.key());
  const Record* earlier = cached != cached_.end() ? &cached->second : nullptr;
  if (earlier == nullptr || earlier->progress) {
    overflowed_ = overflowed_ || full;
    if (full) return nullptr;
    ++counted_;
  }
  Problem& problem = problems_.emplace_back(std::move(record), std::move(outputs), request.outputs,
                                            earlier, may_search_);
  if (earlier != nullptr) cached_.erase(cached);
  by_key_.emplace(keys_.store(key), &problem);
  return &problem;
}

}  // namespace kokkos_overlays::tuner
