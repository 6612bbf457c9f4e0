#include "cli/io/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <memory>
#include <vector>

#include "support/text.hpp"

namespace kokkos_overlays::cli {

void unpack(const profile::ByteSource& packed, bool is_tar,
            const std::function<void(const PackedFile&)>& visit) {
  struct Input {
    const profile::ByteSource& source;
    std::vector<char> buffer;
    std::exception_ptr failure;  ///< It must not pass through libarchive.
  } input{packed, std::vector<char>(1U << 16U), nullptr};
  const auto refill = [](archive*, void* data, const void** bytes) -> la_ssize_t {
    auto& [source, buffer, failure] = *static_cast<Input*>(data);
    *bytes = buffer.data();
    try {
      return static_cast<la_ssize_t>(source(buffer.data(), buffer.size()));
    } catch (...) {
      failure = std::current_exception();
      return -1;
    }
  };
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                      archive_read_free);
  const auto checked = [&](la_ssize_t result) {
    if (input.failure) std::rethrow_exception(input.failure);
    // A warning is about a name that the locale cannot show.
    if (result >= 0 || result == ARCHIVE_WARN) return result;
    throw profile::BadProfile("it cannot be unpacked: " + support::shorten(support::or_empty(
                                                              archive_error_string(reader.get()))));
  };
  archive_read_support_filter_gzip(reader.get());
  is_tar ? archive_read_support_format_tar(reader.get())
         : archive_read_support_format_raw(reader.get());
  if (!is_tar) archive_read_support_format_empty(reader.get());
  checked(archive_read_open(reader.get(), &input, nullptr, refill, nullptr));
  const auto content = [&](char* buffer, std::size_t size) {
    const la_ssize_t count = archive_read_data(reader.get(), buffer, size);
    return static_cast<std::size_t>(checked(count < 0 ? ARCHIVE_FATAL : count));
  };
  archive_entry* entry = nullptr;
  while (checked(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF) {
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    visit({support::or_empty(archive_entry_pathname(entry)),
           static_cast<std::uint64_t>(archive_entry_size(entry)), content});
  }
}

}  // namespace kokkos_overlays::cli
