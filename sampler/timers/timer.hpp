// Times a picked launch. There is one class for each way to do that.
#pragma once

#include <cstdint>
#include <optional>

#include "sampler/timers/clock.hpp"
#include "sampler/timers/measurement.hpp"

namespace kokkos_overlays::sampler {

/// The device, as the launching thread can reach it during one event.
class Device {
 public:
  /// Waits for the device. Returns false if that is not possible now.
  virtual bool fence(std::uint32_t id) = 0;
  /// Whether launches now go into a graph, and do not run.
  virtual bool is_capturing() = 0;
  /// A number that changes whenever another thread begins or ends a launch.
  virtual std::uint64_t activity_of_other_threads() = 0;

 protected:
  ~Device() = default;
};

/// One launch that is being timed.
struct Timing {
  MeasurementSink* sink = nullptr;
  Measurement measurement;  ///< The timer fills in `seconds`.
  std::uint32_t device = 0;
  double start = 0;            ///< When the launch call begins. The caller sets it after `prepare`.
  double waited = 0;           ///< How long the timer has made the thread wait for the device.
  std::uint64_t activity = 0;  ///< A count from before the launch, of what would disturb it.

  // Only tracing uses the rest.
  std::uint64_t cluster = 0;  ///< Launches that were picked together have the same, other than 0.
  double gap = 0;             ///< About how many launches come before the next pick.
  double fastest_call = 0;    ///< The least time that this kernel's launch call has taken.
  std::uint64_t ticket = 0;
  std::uint64_t outer_ticket = 0;  ///< That of the pick within whose launch call this one is.
};

class Timer {
 public:
  Timer() = default;
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  virtual ~Timer() = default;

  /// Whether it makes the thread wait for the device.
  virtual bool fences() const = 0;
  /// Called before the launch, at `now`. Returns false if the launch cannot be timed.
  virtual bool prepare(Timing& timing, Device& device, double now) = 0;
  /// Called last before the launch, once `timing` has its sink.
  virtual void begin(Timing& /*timing*/) {}
  /// Called when the launch call has returned, at `now`. It delivers the measurement, now or later.
  virtual void finish(Timing& timing, Device& device, double now) = 0;
  /// Called in place of `finish`, on any thread, if the launch cannot have a time.
  virtual void abandon(Timing& timing) { timing.sink->deliver({}); }
};

/// Takes the time of the launch call, for the policy and for unfenced device kernels. A host
/// kernel's row has its time from the host's timeline.
class HostTimer final : public Timer {
 public:
  bool fences() const override { return false; }
  bool prepare(Timing& /*timing*/, Device& /*device*/, double /*now*/) override { return true; }
  void finish(Timing& timing, Device& /*device*/, double now) override {
    timing.measurement.set(now - timing.start);
    timing.sink->deliver(timing.measurement);
  }
};

/// Takes the time between two fences. A sample during which another thread launched is not used,
/// because the second fence waits for that thread's kernel too.
class FenceTimer final : public Timer {
 public:
  explicit FenceTimer(const Clock& clock) : clock_(clock) {}

  bool fences() const override { return true; }

  bool prepare(Timing& timing, Device& device, double now) override {
    timing.activity = device.activity_of_other_threads();
    if (!device.fence(timing.device)) return false;
    timing.waited += clock_.now() - now;
    return true;
  }

  void finish(Timing& timing, Device& device, double now) override {
    const bool fenced = device.fence(timing.device);
    const double finished = clock_.now();
    timing.waited += finished - now;
    if (fenced && device.activity_of_other_threads() == timing.activity) {
      timing.measurement.set(finished - timing.start);
    }
    timing.sink->deliver(timing.measurement);
  }

 private:
  const Clock& clock_;
};

}  // namespace kokkos_overlays::sampler
