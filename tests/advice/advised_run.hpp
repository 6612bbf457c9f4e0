// Programs on the simulated device in virtual time, and the advice that the command gives on them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/chain_run.hpp"
#include "tests/support/simulated_device.hpp"

namespace ko_test {

/// What a program calls. Each function sends the events that Kokkos 4 does, and lets time pass.
class Machine {
 public:
  Machine(const FakeKokkos& kokkos, SimulatedDevice& device, std::uint32_t backend)
      : kokkos_(kokkos), device_(device), backend_(backend) {}

  void kernel(const std::string& name, double seconds, Kind kind = Kind::parallel_for) const;
  /// A kernel whose functor Kokkos has to copy to the device by itself.
  void large_kernel(const std::string& name, double seconds) const;
  void reduce(const std::string& name, double seconds) const;
  void scan(const std::string& name, double seconds) const;
  void host_kernel(const std::string& name, double seconds) const;
  void host_work(double seconds) const { device_.host_work(seconds); }
  void fence(const char* name = "Kokkos::fence: Unnamed Global Fence") const {
    kokkos_.fence(name);
  }
  /// A blocking copy to the device. It takes 5 us, and moves 20 GB/s.
  void copy(const char* label, std::uint64_t bytes) const;
  /// A View on the device. Allocating and freeing take 100 us each, and clearing does 1 TB/s.
  void create_view(const std::string& label, std::uint64_t bytes, std::uintptr_t address = 1) const;
  void free_view(const std::string& label, std::uint64_t bytes, std::uintptr_t address = 1) const;
  /// Calls `body` so many times, within a region.
  void loop(const std::string& region, int steps, const std::function<void(int)>& body) const;

  const FakeKokkos& kokkos() const { return kokkos_; }

 private:
  const FakeKokkos& kokkos_;
  SimulatedDevice& device_;
  std::uint32_t backend_;
};

using Simulation = std::function<void(const Machine&)>;

/// Runs it under the sampler, which writes `profile`. Returns the summary.
std::string record(const Simulation& program, const std::string& profile,
                   Environment short_settings = {}, std::uint32_t backend = cuda);
/// Its run time with no tool.
double seconds_alone(const Simulation& program, std::uint32_t backend = cuda);

/// An entry of `kokkos-overlay advise --format json`.
struct GivenAdvice {
  std::string rule;
  Lines subjects;
  Lines regions;
  double saving = 0;
  bool upper_bound = false;
  std::string evidence;
  std::string action;
};

struct Advised {
  std::vector<GivenAdvice> advice;
  double wall_seconds = 0;
  std::string notes;
  std::string bound_by;
  Lines subjects;
  std::string diagnosis;

  std::vector<GivenAdvice> of_rule(const std::string& rule) const;
  /// The saving of the rule's first advice, or 0.
  double saving_of(const std::string& rule) const;
};

/// Throws if the command fails.
Advised advise(const std::string& run, bool lists_all = false);
Advised advise(const Simulation& program, std::uint32_t backend = cuda, bool lists_all = false);

/// The four programs of examples/waste, in several sizes.
struct Waste {
  std::string rule;
  std::string description;
  Simulation wasteful;
  Simulation mended;
};
std::vector<Waste> simulated_wastes();

}  // namespace ko_test
