#include "profile/writer.hpp"

#include <stdexcept>
#include <utility>

namespace kokkos_overlays::profile {

Writer::Writer(const Header& header, Sink sink)
    : sink_(std::move(sink)), whole_run_(header.breakdown), pending_("{\"format\": ") {
  append_json(pending_, std::string(format_name));
  pending_ += ",\n \"version\": ";
  append_json(pending_, format_version);
  pending_ += ",\n ";
  append_columns(pending_, header, ",\n ");
}

void Writer::begin_table(std::string_view table) {
  if (!tables_.insert(table).second) {
    throw std::logic_error("the rows of \"" + std::string(table) + "\" are not consecutive");
  }
  if (!table_.empty()) pending_ += "\n ]";
  pending_.append(",\n \"").append(table).append("\": [");
  table_ = table;
}

void Writer::begin_row(std::string_view table) {
  constexpr std::size_t chunk = 1U << 16U;
  if (pending_.size() >= chunk) {
    sink_(pending_);
    pending_.clear();
  }
  if (table == table_) {
    pending_ += ',';
  } else {
    begin_table(table);
  }
  pending_ += "\n  ";
}

void Writer::finish() {
  for_each_table([&](const char* key, auto /*table*/, Need need) {
    const bool expected = need == Need::required || (need == Need::optional && whole_run_);
    if (expected && tables_.count(key) == 0) begin_table(key);
  });
  sink_(pending_.append("\n ]}\n"));
}

void write(const Profile& profile, const Writer::Sink& sink) {
  Writer writer(profile, sink);
  for_each_table([&](const char* /*key*/, auto table, Need) {
    for (const auto& row : profile.*table) writer.add(row);
  });
  writer.finish();
}

}  // namespace kokkos_overlays::profile
