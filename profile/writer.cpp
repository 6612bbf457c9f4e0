#include "profile/writer.hpp"

#include <utility>

namespace kokkos_overlays::profile {

Writer::Writer(const Header& header, Sink sink)
    : sink_(std::move(sink)), pending_("{\"format\": ") {
  append_json(pending_, std::string(format_name));
  pending_ += ",\n \"version\": ";
  append_json(pending_, format_version);
  pending_ += ",\n ";
  append_columns(pending_, header, ",\n ");
}

void Writer::begin_table(std::string_view table) {
  if (std::exchange(has_table_, true)) pending_ += "\n ]";
  pending_.append(",\n \"").append(table).append("\": [");
  has_row_ = false;
}

void Writer::begin_row() {
  constexpr std::size_t chunk = 1U << 16U;
  if (pending_.size() >= chunk) {
    sink_(pending_);
    pending_.clear();
  }
  pending_ += std::exchange(has_row_, true) ? ",\n  " : "\n  ";
}

void Writer::finish() { sink_(pending_.append(ending)); }

void write(const Profile& profile, const Writer::Sink& sink) {
  Writer writer(profile, sink);
  for_each_table([&](const char* /*key*/, auto table, Need need) {
    const auto& rows = profile.*table;
    const bool expected = need == Need::required || (need == Need::optional && profile.breakdown);
    if (rows.empty() && !expected) return;
    writer.begin_table<typename std::decay_t<decltype(rows)>::value_type>();
    for (const auto& row : rows) writer.add(row);
  });
  writer.finish();
}

}  // namespace kokkos_overlays::profile
