#include "support/short_names.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <set>
#include <utility>

#include "support/text.hpp"

namespace kokkos_overlays::support {
namespace {

constexpr std::size_t longest_word = 12;
/// The shortest text that has a start, a gap and an end.
constexpr std::size_t least_cut = ellipsis.size() + 2;
/// Room for a text that is too short to be cut, and for its mark.
constexpr std::size_t least_body = least_cut + ellipsis.size();

std::size_t length(std::string_view printable_text) {
  return static_cast<std::size_t>(
      utf8::unchecked::distance(printable_text.begin(), printable_text.end()));
}

std::string hash_of(std::string_view text) {
  std::string digits = fmt::format("{:016x}", stable_hash(text));
  // The last letters of the text change mostly the low digits.
  std::reverse(digits.begin(), digits.end());
  return digits;
}

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_small(char letter) {
  return (letter >= 'a' && letter <= 'z') || static_cast<unsigned char>(letter) >= 0x80;
}
bool is_alphanumeric(char letter) {
  return is_capital(letter) || is_small(letter) || is_digit(letter);
}

/// The runs of letters and digits, in order. A long one is split before its capitals and numbers.
std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto end = text.begin(); end != text.end();) {
    auto begin = std::find_if(end, text.end(), is_alphanumeric);
    end = std::find_if_not(begin, text.end(), is_alphanumeric);
    const bool is_long = static_cast<std::size_t>(end - begin) > longest_word;
    const auto is_break = [&](char before, char letter) {
      return is_long && !is_small(letter) && !(is_digit(before) && is_digit(letter));
    };
    while (begin != end) {
      const auto last = std::adjacent_find(begin, end, is_break);
      const auto size = static_cast<std::size_t>((last == end ? end : last + 1) - begin);
      if (size <= longest_word) words.emplace_back(&*begin, size);
      begin += static_cast<std::ptrdiff_t>(size);
    }
  }
  return words;
}

/// Whether `shown` is `text` without its middle. Release 0.1 also showed `start...part...`.
bool is_cut_from(std::string_view text, std::string_view shown) {
  if (length(text) <= least_cut && shown == std::string(text).append(ellipsis)) return true;
  const std::size_t common = static_cast<std::size_t>(
      std::mismatch(text.begin(), text.end(), shown.begin(), shown.end()).first - text.begin());
  for (std::size_t head = shown.find(ellipsis, 1); head <= common;
       head = shown.find(ellipsis, head + 1)) {
    const std::string_view rest = shown.substr(head + ellipsis.size());
    if (rest.empty() || head + rest.size() >= text.size()) continue;
    if (ends_with(text, rest)) return true;
    const std::size_t part = rest.size() - std::min(rest.size(), ellipsis.size());
    if (part > 0 && rest.substr(part) == ellipsis &&
        contains(text.substr(head), rest.substr(0, part))) {
      return true;
    }
  }
  return false;
}

/// `tags` is what stands between the braces.
bool has_tags(std::string_view whole, std::string_view tags) {
  if (starts_with(tags, "@")) return starts_with(hash_of(whole), tags.substr(1));
  const std::vector<std::string_view> words = words_of(whole);
  const std::vector<std::string_view> wanted = split(tags, ',');
  return std::all_of(wanted.begin(), wanted.end(), [&](std::string_view word) {
    return std::find(words.begin(), words.end(), word) != words.end();
  });
}

}  // namespace

std::string NameShortener::Name::cut(std::size_t limit) const {
  // Spaces at the ends are lost in pasting.
  const std::string_view text = trim(forms.empty() ? whole : forms.back().text);
  // Even a text that would fit must lose its middle, or it would pass for a whole name.
  if (length(text) > least_cut) return support::shorten(text, std::min(limit, length(text) - 1));
  return support::shorten(std::string(text).append(ellipsis), limit);
}

std::string NameShortener::Name::fit(std::size_t limit) const {
  for (const NameForm& form : forms) {
    if (length(form.text) + ellipsis.size() <= limit) return form.marked();
  }
  return cut(limit);
}

bool NameShortener::Name::has_word(std::string_view word) {
  if (words.empty()) {
    words = words_of(whole);
    words.emplace_back();
    std::sort(words.begin(), words.end());
  }
  return std::binary_search(words.begin(), words.end(), word);
}

NameShortener::NameShortener(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto entry = names_.try_emplace(printable(name)).first;
    entry->second.whole = entry->first;
  }
}

/// Most tables have no long name, and never pay for this.
void NameShortener::prepare() {
  if (std::exchange(prepared_, true)) return;
  std::set<std::string> hashes;
  for (auto& [whole, name] : names_) {
    name.forms = forms_of(whole);
    for (const NameForm& form : name.forms) form_owners_[form.marked()].push_back(&name);
    form_owners_[whole].push_back(&name);
    hashes.insert(hash_of(whole));
  }
  std::string_view previous;
  for (const std::string& hash : hashes) {
    const auto common = std::mismatch(hash.begin(), hash.end(), previous.begin(), previous.end());
    hash_digits_ = std::max(hash_digits_, static_cast<int>(common.first - hash.begin()) + 1);
    previous = hash;
  }
}

const std::vector<NameShortener::Name*>& NameShortener::namesakes(const Name& name,
                                                                  std::size_t limit) {
  const auto [found, is_new] = cut_owners_.try_emplace(limit);
  Owners& owners = found->second;
  if (is_new) {
    for (auto& [whole, other] : names_) {
      const std::string cut = other.cut(limit);
      if (form_owners_.count(cut) == 0) {
        owners[cut].push_back(&other);
      } else if (std::vector<Name*>& same = form_owners_[cut]; same.back() != &other) {
        same.push_back(&other);
      }
    }
  }
  const std::string text = name.fit(limit);
  return form_owners_.count(text) > 0 ? form_owners_[text] : owners[text];
}

/// It adds the word that the fewest namesakes have, until none has them all. The words take room
/// from the form, and a shorter form may have more namesakes.
std::string NameShortener::tell_apart_by_words(Name& name, std::size_t limit) {
  const std::vector<std::string_view> candidates = words_of(name.whole);
  std::vector<std::string> chosen;
  for (std::string tag;
       2 * length(tag) <= limit + ellipsis.size() && length(tag) + least_body <= limit;
       tag = " {" + join(chosen, ",") + "}") {
    const std::size_t room = limit - length(tag);
    std::vector<Name*> rivals;
    for (Name* other : namesakes(name, room)) {
      comparisons_left_ -= static_cast<std::int64_t>(candidates.size() + 1);
      if (other == &name) continue;
      if (comparisons_left_ < 0) return {};
      const auto has = [&](const std::string& word) { return other->has_word(word); };
      if (std::all_of(chosen.begin(), chosen.end(), has)) rivals.push_back(other);
    }
    if (rivals.empty()) return name.fit(room) + tag;
    std::pair<std::size_t, std::string_view> rarest{rivals.size(), {}};
    for (const std::string_view word : candidates) {
      const auto count = static_cast<std::size_t>(std::count_if(
          rivals.begin(), rivals.end(), [&](Name* other) { return other->has_word(word); }));
      if (count < rivals.size() && count <= rarest.first) rarest = {count, word};
    }
    if (rarest.second.empty()) break;
    chosen.emplace_back(rarest.second);
  }
  return {};
}

std::string NameShortener::tell_apart_by_hash(const Name& name, std::size_t limit) const {
  const std::string tag = fmt::format(" {{@{:.{}}}}", hash_of(name.whole), hash_digits_);
  return tag.size() + least_body <= limit ? name.fit(limit - tag.size()) + tag : name.fit(limit);
}

std::string NameShortener::shorten(std::string_view name, std::size_t limit) {
  std::string whole = printable(name);
  if (length(whole) <= limit) return whole;
  prepare();
  Name& known = names_.at(whole);
  const std::string text = tell_apart_by_words(known, limit);
  return text.empty() ? tell_apart_by_hash(known, limit) : text;
}

std::string NameShortener::shorten_for_message(std::string_view name) {
  constexpr std::size_t for_a_type = 48;
  const bool is_long_type = name.size() > name_limit && contains(name, "::");
  return shorten(name, is_long_type ? for_a_type : name_limit);
}

bool is_shown_as(std::string_view name, std::string_view shown) {
  const std::string whole = printable(name);
  if (trim(whole) == trim(shown)) return true;
  if (!contains(shown, ellipsis)) return false;
  const std::vector<NameForm> forms = forms_of(whole);
  const auto is_body = [&](std::string_view body) {
    return is_cut_from(trim(whole), body) ||
           std::any_of(forms.begin(), forms.end(), [&](const NameForm& form) {
             return trim(form.marked()) == body || is_cut_from(trim(form.text), body);
           });
  };
  shown = trim(shown);
  if (is_body(shown)) return true;
  const std::size_t brace = shown.rfind(" {");
  return brace != std::string_view::npos && shown.back() == '}' &&
         has_tags(whole, shown.substr(brace + 2, shown.size() - brace - 3)) &&
         is_body(trim(shown.substr(0, brace)));
}

}  // namespace kokkos_overlays::support
