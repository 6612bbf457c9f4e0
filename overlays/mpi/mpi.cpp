// The MPI overlay: sends each MPI call of the thread that initialized Kokkos to the next tool as a
// region. Other threads are left out, because most tools keep one stack of regions.
#include <kokkos_overlays/overlay.hpp>

#include <pthread.h>

#include <atomic>
#include <optional>
#include <utility>

#include "kokkos_overlays/experimental/chain.hpp"
#include "kokkos_overlays/experimental/own_event.hpp"
#include "probes/mpi/interceptor.hpp"
#include "support/rank.hpp"

namespace kokkos_overlays::mpi {
namespace {

using probes::mpi::Call;

class MpiRegions {
 public:
  static constexpr std::uint32_t link_traits = experimental::Traits::sends_mpi;

  struct PerThread {
    bool is_in_call = false;
    void adopt() { is_in_call = false; }
  };

  void on(const Init& event, callback_chainer& next) {
    next(event);
    first_thread = pthread_self();
    interceptor_.emplace(intercept).scan();
  }

  // A library that is loaded later usually has kernels or regions before its MPI calls.
  void on(const BeginKernel& event, callback_chainer& next) { scan_and_forward(event, next); }
  void on(const PushRegion& event, callback_chainer& next) { scan_and_forward(event, next); }

  /// A program may finalize Kokkos in a callback of MPI_Finalize, or exit in an error handler.
  void on(const Finalize& event, callback_chainer& next, PerThread& thread) {
    end_call(next, thread);
    scan_and_forward(event, next);
    warn_of_missed_calls();
  }

  void on(const Exit& event, callback_chainer& next, PerThread& thread) {
    end_call(next, thread);
    next(event);
  }

 private:
  static bool is_first_thread() { return pthread_equal(pthread_self(), first_thread) != 0; }

  /// A fence would end the overlap of the device's work with the communication.
  static void end_call(callback_chainer& next, PerThread& thread) {
    if (std::exchange(thread.is_in_call, false)) next.unfenced(PopRegion{});
  }

  static int intercept(const Call& call) {
    bool began = false;
    if (is_first_thread()) {
      experimental::handle_own_event<PerThread>([&](callback_chainer& next, PerThread& thread) {
        began = !std::exchange(thread.is_in_call, true);
        if (began) next.unfenced(PushRegion{call.function.name});
      });
    }
    return call.run_then([&](int /*result*/) {
      if (began) experimental::handle_own_event<PerThread>(end_call);
    });
  }

  template <class Event>
  void scan_and_forward(const Event& event, callback_chainer& next) {
    if (interceptor_ && is_first_thread()) interceptor_->scan();
    next(event);
  }

  void warn_of_missed_calls() const {
    if (!interceptor_ || !is_first_thread()) return;
    const probes::mpi::Coverage coverage = interceptor_->coverage(support::own_rank().has_peers());
    if (coverage.missed) warn(support::describe_missed_mpi(coverage.intercepts, *coverage.missed));
  }

  static inline std::atomic<pthread_t> first_thread;
  std::optional<probes::mpi::Interceptor> interceptor_;
};

}  // namespace
}  // namespace kokkos_overlays::mpi

KOKKOS_OVERLAY(kokkos_overlays::mpi::MpiRegions, "MPI")
