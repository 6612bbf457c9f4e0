#include "sampler/output/profile_file.hpp"

#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "profile/identity.hpp"
#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "support/atomic_file.hpp"
#include "support/job.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

template <class... Rows>
void write_tables(const Snapshot& snapshot, profile::Writer& writer) {
  ((writer.begin_table<Rows>(), snapshot.for_each<Rows>([&](const Rows& row) { writer.add(row); })),
   ...);
}

void write_profile(const profile::Header& header, const Snapshot& snapshot,
                   const profile::Writer::Sink& sink) {
  profile::Writer writer(header, sink);
  // The open spans come first, so that `status` need not read the rest.
  write_tables<profile::OpenSpan, profile::Row, profile::Region, profile::Section, profile::Fence,
               profile::Copy, profile::SampleWait, profile::Successor, profile::Memory,
               profile::Allocation, profile::Window>(snapshot, writer);
  if (header.mpi_seconds) write_tables<profile::MpiCall, profile::MpiPlace>(snapshot, writer);
  if (header.cpu_rate) write_tables<profile::Function>(snapshot, writer);
  write_tables<profile::Module>(snapshot, writer);
  writer.finish();
}

}  // namespace

ProfileFile::ProfileFile(Placement placement) : placement_(std::move(placement)) {
  const std::string mode = support::variable(profile::record_mode_variable);
  if (!mode.empty()) mode_ = std::strtoul(mode.c_str(), nullptr, 8);
}

template <class Content>
bool ProfileFile::replace(bool final, Content&& content) {
  if (path().empty()) return false;
  try {
    support::AtomicFile file(path());
    if (mode_) file.set_mode(*mode_);
    content([&](std::string_view text) {
      file.write(text);
      bytes_written_ += text.size();
    });
    if (final) file.sync();
    file.commit();
    release();
    return true;
  } catch (const std::exception& error) {
    if (failure_warning_.first()) {
      complain("warning: the profile '" + support::shorten(path(), 300) +
               "' was not written: " + error.what() +
               ". The last good one is kept, and later writes are tried in silence.");
    }
    return false;
  }
}

bool ProfileFile::write(const profile::Header& header, const Snapshot& snapshot, bool final) {
  return replace(final,
                 [&](const profile::Writer::Sink& sink) { write_profile(header, snapshot, sink); });
}

std::string ProfileFile::text_of(const profile::Header& header, const Snapshot& snapshot) {
  std::string text;
  write_profile(header, snapshot, [&](std::string_view part) { text += part; });
  return text;
}

void ProfileFile::write(const std::string& flush) {
  replace(false, [&](const profile::Writer::Sink& sink) { sink(flush); });
}

void ProfileFile::mark_daemonized(const profile::Header& header) {
  replace(true, [&](const profile::Writer::Sink& sink) {
    profile::Profile marked;
    const auto there = profile::header_of_rank(path());
    if (there && there->run_id == run_id()) {
      marked = profile::read(path());
    } else {
      static_cast<profile::Header&>(marked) = header;
      marked.breakdown.emplace();
      marked.written_at = profile::unix_time();
    }
    marked.complete = false;
    marked.daemonized = true;
    profile::write(marked, sink);
  });
}

void ProfileFile::release() {
  if (!placement_.claim.empty() && release_.first()) unlink(placement_.claim.c_str());
}

}  // namespace kokkos_overlays::sampler
