#include "overlays/tuner/variable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/text.hpp"

namespace kokkos_overlays::tuner {

Variable::Variable(const char* name, const VariableInfo& info, bool is_output)
    : name_(support::printable(name)),
      type_(info.type),
      ordered_(!is_string() && info.category != ValueCategory::categorical),
      binned_(!is_output && !is_string() && info.kind != CandidateKind::set &&
              (info.category == ValueCategory::interval || info.category == ValueCategory::ratio)) {
  if (!is_output) return;
  fraction_ = is_kokkos_fraction(info);
  if (info.kind == CandidateKind::set) copy_set(info.candidates.set);
  if (info.kind == CandidateKind::range && !is_string()) copy_range(info.candidates.range);
}

void Variable::copy_set(const CandidateSet& set) {
  for (std::size_t i = 0; i < set.size; ++i) {
    TuningValue value{};
    if (is_string()) {
      std::memset(value.string_value, 0, sizeof value.string_value);
      std::strncpy(value.string_value, set.values.string_value[i], sizeof value.string_value - 1);
    } else if (type_ == ValueType::integer) {
      value.int_value = set.values.int_value[i];
    } else {
      value.double_value = set.values.double_value[i];
      if (std::isnan(value.double_value)) continue;
    }
    set_.push_back(value);
  }
  std::sort(set_.begin(), set_.end(), [&](const auto& a, const auto& b) { return less(a, b); });
  const auto same = [&](const auto& a, const auto& b) { return !less(a, b); };
  set_.erase(std::unique(set_.begin(), set_.end(), same), set_.end());
  count_ = set_.size();

  std::vector<std::string> texts(set_.size());
  std::transform(set_.begin(), set_.end(), texts.begin(), [&](const auto& v) { return text(v); });
  candidates_ = support::join(texts, ", ");
  constexpr std::size_t longest = 200;
  if (candidates_.size() > longest) {
    candidates_ =
        fmt::format("{} values with checksum {:016x}", count_, support::stable_hash(candidates_));
  }
}

void Variable::copy_range(const CandidateRange& range) {
  constexpr long double continuous_steps = 256;
  constexpr long double most_steps = 1e18L;
  const bool whole = type_ == ValueType::integer;
  const long double lower = number(range.lower);
  const long double width = number(range.upper) - lower;
  step_ = number(range.step);
  if (step_ == 0) step_ = whole || width == 0 ? 1 : width / continuous_steps;
  if (!std::isfinite(width) || !std::isfinite(step_) || width < 0 || step_ < 0) return;

  // In binary, 0.999 is not quite 15 steps of 0.0666.
  const long double rounding = whole ? 0 : 1e-9L;
  const long double steps = std::min(width / step_, most_steps);
  const long double first = range.open_lower ? 1 : 0;
  const long double last =
      range.open_upper ? std::ceil(steps - rounding) - 1 : std::floor(steps + rounding);
  if (last < first) return;
  count_ = static_cast<std::uint64_t>(last - first) + 1;
  first_ = lower + first * step_;
  last_ = std::min(lower + last * step_, number(range.upper));
  candidates_ = fmt::format("{} values from {} to {}", count_, text(at(0)), text(at(count_ - 1)));
}

std::string Variable::signature() const {
  return fmt::format("{}\n{} {} {}\n{}", name_, static_cast<int>(type_), ordered_, binned_,
                     candidates_);
}

TuningValue Variable::at(std::uint64_t index) const {
  if (!set_.empty()) return set_[index];
  const long double exact = first_ + static_cast<long double>(index) * step_;
  TuningValue value{};
  if (type_ == ValueType::integer) {
    value.int_value = static_cast<std::int64_t>(exact);
  } else {
    // Three steps of 0.1 should give 0.3.
    const auto plain = static_cast<double>(exact);
    const double rounded = support::parse_number(fmt::format("{:.15g}", plain)).value_or(plain);
    value.double_value = std::min(std::max(rounded, static_cast<double>(first_)),  //
                                  static_cast<double>(last_));
  }
  return value;
}

std::uint64_t Variable::nearest(const TuningValue& value) const {
  // A range has no iterators for std::lower_bound.
  std::uint64_t low = 0;
  for (std::uint64_t high = count_ - 1; low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    if (less(at(middle), value)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::optional<std::uint64_t> Variable::find(const std::string& written) const {
  for (std::size_t i = 0; i < set_.size(); ++i) {
    if (text(set_[i]) == written) return i;
  }
  if (!set_.empty() || count_ == 0) return std::nullopt;
  TuningValue value{};
  if (type_ == ValueType::integer) {
    std::from_chars(written.data(), written.data() + written.size(), value.int_value);
  } else {
    value.double_value = support::parse_number(written).value_or(0);
  }
  const std::uint64_t index = nearest(value);
  return text(at(index)) == written ? std::optional(index) : std::nullopt;
}

std::string Variable::text(const TuningValue& value) const {
  if (is_string()) return support::printable(text_of(value));
  if (type_ == ValueType::integer) return std::to_string(value.int_value);
  return fmt::format("{}", value.double_value);
}

std::string Variable::bin_text(const TuningValue& value) const {
  constexpr long double first_wide_bin = 8;
  const long double size = std::abs(number(value));
  if (!binned_ || size == 0 || !std::isfinite(size) ||
      (type_ == ValueType::integer && size < first_wide_bin)) {
    return text(value);
  }
  const auto edge = [](std::uint64_t bits) {
    double result = 0;
    std::memcpy(&result, &bits, sizeof result);
    return result;
  };
  return fmt::format("{} to {}", edge(bin(value)), edge(bin(value) + bin_width));
}

long double Variable::number(const TuningValue& value) const {
  if (type_ == ValueType::integer) return static_cast<long double>(value.int_value);
  return value.double_value;
}

bool Variable::less(const TuningValue& a, const TuningValue& b) const {
  return is_string() ? text_of(a) < text_of(b) : number(a) < number(b);
}

}  // namespace kokkos_overlays::tuner
