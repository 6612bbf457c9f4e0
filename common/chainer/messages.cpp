#include "kokkos_overlays/detail/messages.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <utility>

#include "chainer/process.hpp"
#include "kokkos_overlays/detail/runtime.hpp"
#include "support/signal_shield.hpp"
#include "support/text.hpp"

namespace kokkos_overlays {
namespace detail {
namespace {

void print(std::string_view label, std::string_view text) {
  std::string message;
  for (const std::string_view line : support::split(text, '\n')) {
    message.append("kokkos-overlay: ").append(std::exchange(label, {})).append(line).append("\n");
  }
  support::SignalShield().write_all(STDERR_FILENO, message);
}

std::string job_label() {
  const support::Rank& rank = own_rank();
  if (!rank.has_peers()) return {};
  return "(rank 0" + (rank.count ? " of " + std::to_string(*rank.count) : "") + " only) ";
}

}  // namespace

bool speaks_for_job() { return own_rank().index == 0; }

void inform(std::string_view text) {
  if (speaks_for_job()) print(job_label(), text);
}

void complain(std::string_view text) {
  print(own_rank().has_peers() ? "rank " + std::to_string(own_rank().index) + ": " : "", text);
}

void absorb_exception(const char* thrower) {
  static std::atomic<bool> reported{false};
  const KeepErrno keep(&errno);
  const auto report = [&](const char* what) {
    if (reported.exchange(true)) return;
    try {
      complain(support::shorten(thrower, 200) +
               " threw an exception: " + support::shorten(what, 200) +
               ". The program goes on, but that event is lost. This is said once.");
    } catch (const std::bad_alloc&) {
      support::SignalShield().write_all(STDERR_FILENO,
                                        "kokkos-overlay: out of memory; events are lost.\n");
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

}  // namespace detail

void warn(std::string_view text) { detail::inform(std::string("warning: ").append(text)); }

}  // namespace kokkos_overlays
