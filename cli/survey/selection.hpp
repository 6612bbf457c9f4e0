// Which runs `--since` and `--tag` select.
#pragma once

#include <algorithm>
#include <ctime>
#include <string>
#include <vector>

#include "cli/io/console.hpp"
#include "profile/identity.hpp"
#include "profile/profile.hpp"
#include "support/tags.hpp"

namespace kokkos_overlays::cli {

class RunSelection {
 public:
  /// Throws for a value that is not accepted.
  RunSelection(const std::string& since, const std::vector<std::string>& tags) {
    if (!since.empty()) earliest_ = earliest_of(std::string(support::trim(since)));
    for (const std::string& text : tags) {
      const std::optional<support::Tag> tag = support::parse_tag(text);
      if (!tag) refuse_value("--tag", text, "Accepted: NAME=VALUE, without commas.");
      tags_.push_back(*tag);
    }
  }

  bool has(const profile::Header& run) const {
    return run.started.value_or("") >= earliest_ &&
           std::all_of(tags_.begin(), tags_.end(), [&](const support::Tag& tag) {
             return run.tags && run.tags->count(tag.name) > 0 &&
                    run.tags->at(tag.name) == tag.value;
           });
  }

 private:
  /// Times in this form sort as their texts do.
  static std::string earliest_of(std::string text) {
    constexpr std::size_t date_letters = 10;
    if (text.size() > date_letters && text[date_letters] == ' ') text[date_letters] = 'T';
    std::string moment = text.substr(0, text.find('Z'));
    for (const auto& [format, letters] :
         {std::pair("%Y-%m-%d", 10U), std::pair("%Y-%m-%dT%H:%M", 16U),
          std::pair("%Y-%m-%dT%H:%M:%S", 19U)}) {
      std::tm parts{};
      if (moment.size() == letters &&
          strptime(moment.c_str(), format, &parts) == moment.c_str() + letters)
        return moment;
    }
    const double unit = support::ends_with(text, "d")   ? 86400
                        : support::ends_with(text, "h") ? 3600
                                                        : 0;
    const std::optional<double> count =
        unit > 0 ? support::parse_number(text.substr(0, text.size() - 1)) : std::nullopt;
    if (!(count >= 0.0))
      refuse_value("--since", text,
                   "Accepted: 2026-03-01 or 2026-03-01T14:05 in UTC, or an age such as 7d or 12h.");
    return profile::utc_text(std::max(0.0, profile::unix_time() - *count * unit));
  }

  std::string earliest_;
  std::vector<support::Tag> tags_;
};

}  // namespace kokkos_overlays::cli
