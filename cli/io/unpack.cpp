#include "cli/io/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "support/text.hpp"

namespace kokkos_overlays::cli {
namespace {

constexpr std::size_t chunk_bytes = 1U << 16U;

[[noreturn]] void refuse_packed(const char* cause) {
  throw profile::BadProfile("it cannot be unpacked: " + support::shorten(support::or_empty(cause)));
}

/// libarchive does not verify gzip's checksum, so a damaged file could give wrong numbers. Data
/// that are not compressed pass as they are.
class Inflater {
 public:
  explicit Inflater(const profile::ByteSource& source) : source_(source) {
    refill();
    is_gzip_ = stream_.avail_in >= 2 && input_[0] == 0x1f && input_[1] == 0x8b;
    constexpr int with_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  std::size_t read(char* buffer, std::size_t size) {
    if (!is_gzip_) {
      const std::size_t held = std::exchange(stream_.avail_in, 0);
      std::copy_n(input_.begin(), held, buffer);
      return held > 0 ? held : source_(buffer, size);
    }
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = static_cast<uInt>(size);
    while (stream_.avail_out == size) {
      if (stream_.avail_in == 0) refill();
      // Several streams may follow each other, and tar may add zeros after them.
      if (has_ended_ && (stream_.avail_in == 0 || *stream_.next_in == 0)) break;
      if (has_ended_) inflateReset(&stream_);
      const int result = inflate(&stream_, Z_NO_FLUSH);
      has_ended_ = result == Z_STREAM_END;
      if (result != Z_OK && !has_ended_)
        refuse_packed(result == Z_BUF_ERROR ? "it is cut off" : stream_.msg);
    }
    return size - stream_.avail_out;
  }

 private:
  void refill() {
    stream_.next_in = input_.data();
    stream_.avail_in =
        static_cast<uInt>(source_(reinterpret_cast<char*>(input_.data()), input_.size()));
  }

  const profile::ByteSource& source_;
  /// It is smaller than the buffer of any reader.
  std::vector<Bytef> input_ = std::vector<Bytef>(chunk_bytes / 4);
  z_stream stream_{};
  bool is_gzip_ = false;
  bool has_ended_ = false;
};

void read_tar(const profile::ByteSource& packed,
              const std::function<void(const PackedFile&)>& visit) {
  struct Input {
    const profile::ByteSource& source;
    std::vector<char> buffer;
    std::exception_ptr failure;  ///< It must not pass through libarchive.
  } input{packed, std::vector<char>(chunk_bytes), nullptr};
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
    refuse_packed(archive_error_string(reader.get()));
  };
  archive_read_support_format_tar(reader.get());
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
  // The checksum comes after the padding, which is at most one of tar's records.
  constexpr int most_chunks = 1024;
  for (int chunk = 0; packed(input.buffer.data(), input.buffer.size()) > 0; ++chunk) {
    if (chunk == most_chunks) refuse_packed("other data follow the archive");
  }
}

}  // namespace

void unpack(const profile::ByteSource& packed, bool is_tar,
            const std::function<void(const PackedFile&)>& visit) {
  Inflater inflater(packed);
  const profile::ByteSource plain = [&](char* buffer, std::size_t size) {
    return inflater.read(buffer, size);
  };
  is_tar ? read_tar(plain, visit) : visit({"", 0, plain});
}

}  // namespace kokkos_overlays::cli
