// Writes a profile as JSON, a row at a time, so that its rows never have to be in memory at once.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

#include "profile/json_text.hpp"
#include "profile/profile.hpp"

namespace kokkos_overlays::profile {

class Writer {
 public:
  using Sink = std::function<void(std::string_view)>;
  static constexpr std::string_view ending = "\n ]}\n";

  Writer(const Header& header, Sink sink);

  /// Tables may come in any order.
  template <class RowType>
  void begin_table() {
    for_each_table([&](const char* key, auto table, Need) {
      if constexpr (std::is_same_v<decltype(table), std::vector<RowType> Profile::*>)
        begin_table(key);
    });
  }

  /// Adds a row to the table that was last begun.
  template <class RowType>
  void add(const RowType& row) {
    begin_row();
    append_json(pending_, row);
  }

  void finish();

 private:
  void begin_row();
  void begin_table(std::string_view table);

  Sink sink_;
  std::string pending_;
  bool has_table_ = false;
  bool has_row_ = false;  ///< In the current table.
};

/// Writes a whole profile.
void write(const Profile& profile, const Writer::Sink& sink);

}  // namespace kokkos_overlays::profile
