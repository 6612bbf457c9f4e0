#include "pattern/pattern.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <stdexcept>

#include "support/text.hpp"

namespace kokkos_overlays::pattern {
namespace {

/// PCRE2's own limit starts afresh at each position in the name, and does not count how far a
/// repeat runs. So it calls us at each item, and we count for the whole match.
struct Effort {
  std::int64_t steps_left;
  std::size_t position = 0;

  static int spend(pcre2_callout_block* block, void* data) {
    Effort& effort = *static_cast<Effort*>(data);
    const auto [near, far] = std::minmax(effort.position, block->current_position);
    effort.steps_left -= static_cast<std::int64_t>(1 + (far - near) / 16);
    effort.position = block->current_position;
    return effort.steps_left > 0 ? 0 : PCRE2_ERROR_MATCHLIMIT;
  }
};

/// What someone who wrote a shell's `*Force*` meant.
std::string suggestion(std::string_view text, Pattern::Extent extent) {
  if (!support::starts_with(text, "*")) return {};
  std::vector<std::string> parts;
  for (const std::string_view part : support::split(text, '*')) {
    if (!part.empty() || extent == Pattern::Extent::whole_name) parts.emplace_back(part);
  }
  if (parts.empty()) return {};
  return "; it is a regular expression, not a wildcard, so did you mean " +
         support::quote(support::join(parts, ".*")) + "?";
}

}  // namespace

Pattern::Pattern(std::string_view text, Extent extent)
    : text_(text), code_(nullptr, pcre2_code_free) {
  const std::uint32_t options =
      PCRE2_DOTALL | (extent == Extent::whole_name ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0U);
  int error = 0;
  PCRE2_SIZE offset = 0;
  // The callouts make a pattern several times larger, so a long one may only fit without them.
  for (const std::uint32_t callouts : {PCRE2_AUTO_CALLOUT, 0U}) {
    code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text_.c_str()), text_.size(),
                              options | callouts, &error, &offset, nullptr));
    if (code_) return;
  }
  std::array<PCRE2_UCHAR, 256> reason{};
  pcre2_get_error_message(error, reason.data(), reason.size());
  throw std::invalid_argument(
      reinterpret_cast<const char*>(reason.data()) +
      (" at position " + std::to_string(std::min(offset + 1, text.size()))) +
      suggestion(text, extent));
}

Pattern::Match Pattern::match(std::string_view name) {
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> context(
      pcre2_match_context_create(nullptr), pcre2_match_context_free);
  if (!data || !context) throw std::bad_alloc();

  // A pattern that has run away once gets less patience, or every new name would stall the run.
  const std::size_t steps = (was_cut_off_ ? 2'000 : 5'000'000) + 20 * name.size();
  Effort effort{static_cast<std::int64_t>(steps)};
  pcre2_set_callout(context.get(), Effort::spend, &effort);
  pcre2_set_match_limit(context.get(),
                        static_cast<std::uint32_t>(std::min<std::size_t>(steps, UINT32_MAX)));
  constexpr std::uint32_t heap_kilobytes = 64 * 1024;
  pcre2_set_heap_limit(context.get(), heap_kilobytes);

  const int result =
      pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(name.empty() ? "" : name.data()),
                  name.size(), 0, 0, data.get(), context.get());
  if (result >= 0) return Match::yes;
  if (result == PCRE2_ERROR_NOMATCH) return Match::no;
  was_cut_off_ = true;
  return Match::cut_off;
}

}  // namespace kokkos_overlays::pattern
