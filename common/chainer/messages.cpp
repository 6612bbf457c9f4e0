#include "kokkos_overlays/messages.hpp"

#include <cxxabi.h>

#include <cerrno>
#include <utility>

#include "chainer/error_stream.hpp"
#include "kokkos_overlays/detail/forward.hpp"
#include "kokkos_overlays/detail/plugin.hpp"
#include "support/rank.hpp"
#include "support/text.hpp"

namespace kokkos_overlays {
namespace {

void print(std::string_view label, std::string_view text) {
  std::string message;
  for (const std::string_view line : support::split(text, '\n')) {
    message.append("kokkos-overlay: ").append(std::exchange(label, {})).append(line).append("\n");
  }
  detail::write_to_error_stream(message);
}

std::string job_label() {
  const support::Rank& rank = support::own_rank();
  if (!rank.has_peers()) return {};
  return "(rank 0" + (rank.count ? " of " + std::to_string(*rank.count) : "") + " only) ";
}

}  // namespace

bool is_root_rank() { return support::own_rank().index == 0; }

void inform(std::string_view text) {
  if (is_root_rank()) print(job_label(), text);
}

void complain(std::string_view text) {
  print(support::own_rank().has_peers() ? "rank " + std::to_string(support::own_rank().index) + ": "
                                        : "",
        text);
}

void warn(std::string_view text) { inform(std::string("warning: ").append(text)); }

void detail::absorb_exception(const char* thrower) {
  static Once once;
  const KeepErrno keep(&errno);
  const auto report = [&](const char* what) {
    if (!once.first()) return;
    try {
      complain(support::shorten(thrower, 200) +
               " threw an exception: " + support::shorten(what, 200) +
               ". The program goes on, but that event is lost. This is said once.");
    } catch (const std::bad_alloc&) {
      detail::write_to_error_stream("kokkos-overlay: out of memory; events are lost.\n");
    }
  };
  try {
    throw;
#if defined(__GLIBCXX__)
  } catch (const abi::__forced_unwind&) {
    throw;
#endif
  } catch (const std::exception& error) {
    report(error.what());
  } catch (...) {
    report("of an unknown type");
  }
}

}  // namespace kokkos_overlays
