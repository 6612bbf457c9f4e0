#include "sampler/output/placement.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <exception>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "profile/identity.hpp"
#include "profile/output_path.hpp"
#include "profile/reader.hpp"
#include "sampler/output/background_thread.hpp"
#include "support/atomic_file.hpp"
#include "support/job.hpp"
#include "support/text.hpp"

namespace kokkos_overlays::sampler {
namespace {

/// Returns false if another program has the claim.
bool take_claim(const std::string& claim) {
  const int file = open(claim.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file >= 0) close(file);
  return file >= 0 || errno != EEXIST;
}

/// Only in a container can two processes of one host have the same id at the same time.
bool has_own_process_ids() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/ns/pid", unknown) != "pid:[4026531836]";
}

Placement place(const std::string& pattern) {
  const support::Rank& rank = support::own_rank();
  const std::string first = profile::expand_output_path(pattern, rank);
  if (profile::folder_has_placeholder(pattern)) profile::create_folder_of(first);
  support::AtomicFile::check(first, rank.index);

  const std::string record_id = support::variable(profile::record_id_variable);
  const bool is_recorded = !record_id.empty();
  // A process id comes again in a long job, after exec, and in each container.
  const std::string job_id = profile::names_process(pattern) ? support::job_id() : "";
  const bool shares_name = is_recorded || !job_id.empty();
  const bool needs_claim = is_recorded || (shares_name && has_own_process_ids());
  Placement placement;
  std::string earlier_id;
  for (unsigned program = 1;; ++program) {
    placement.path = profile::path_of_program(first, program);
    // A program writes its profile before it gives up its claim, so the claim is tested first.
    if (needs_claim) placement.claim = profile::claim_of(placement.path);
    if (needs_claim && !take_claim(placement.claim)) continue;
    const auto there = profile::header_of_rank(placement.path);
    if (!there) break;
    const bool taken =
        shares_name && (is_recorded ? there->record_id == record_id : there->job_id == job_id);
    // All ranks must count alike, and only some of them may meet a process id again.
    if (taken ? is_recorded : program == 1) earlier_id = there->run_id.value_or("");
    if (!taken) break;
    if (needs_claim) unlink(placement.claim.c_str());
  }
  placement.run_id = profile::new_id(rank, earlier_id);
  placement.replaces = access(placement.path.c_str(), F_OK) == 0;
  return placement;
}

}  // namespace

Placement place_profile(std::string_view pattern, double time_limit) {
  if (pattern.empty()) return {};
  if (time_limit == 0) return place(std::string(pattern));

  struct Attempt {
    BackgroundThread thread{Descriptors::own};
    std::function<void()> body;
    Placement result;
    std::exception_ptr error;
  };
  // A thread that is blocked keeps the attempt alive.
  const auto attempt = std::make_shared<Attempt>();
  attempt->body = [attempt, text = std::string(pattern)] {
    try {
      attempt->result = place(text);
    } catch (const std::exception&) {
      attempt->error = std::current_exception();
    }
  };
  try {
    attempt->thread.start("kokkos-worker", attempt->body);
  } catch (const std::system_error&) {
    attempt->body();
  }
  if (!attempt->thread.join(time_limit)) {
    throw std::runtime_error("the file system has not answered in " +
                             support::format_duration(time_limit));
  }
  attempt->body = nullptr;
  if (attempt->error) std::rethrow_exception(attempt->error);
  return attempt->result;
}

}  // namespace kokkos_overlays::sampler
