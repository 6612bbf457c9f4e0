// Writes a profile as JSON, a row at a time, so that its rows never have to be in memory at once.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>

#include "profile/json_text.hpp"
#include "profile/profile.hpp"

namespace kokkos_overlays::profile {

class Writer {
 public:
  using Sink = std::function<void(std::string_view)>;

  Writer(const Header& header, Sink sink);

  /// Adds a row to the table of its type. Tables may come in any order, but the rows of one table
  /// must be consecutive; otherwise this throws std::logic_error.
  template <class RowType>
  void add(const RowType& row) {
    for_each_table([&](const char* key, auto table, Need) {
      if constexpr (std::is_same_v<decltype(table), std::vector<RowType> Profile::*>) {
        begin_row(key);
        append_json(pending_, row);
      }
    });
  }

  void finish();

 private:
  void begin_row(std::string_view table);
  void begin_table(std::string_view table);

  Sink sink_;
  bool whole_run_;
  std::string pending_;
  std::string_view table_;             ///< The table that is being written.
  std::set<std::string_view> tables_;  ///< All tables that have been begun.
};

/// Writes a whole profile.
void write(const Profile& profile, const Writer::Sink& sink);

}  // namespace kokkos_overlays::profile
