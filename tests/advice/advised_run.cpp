#include "tests/advice/advised_run.hpp"

#include <algorithm>
#include <cstdio>
#include <iterator>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "support/text.hpp"
#include "tests/support/virtual_time.hpp"

namespace ko_test {
namespace {

using kokkos_overlays::support::format_bytes;
using kokkos_overlays::support::format_duration;

constexpr double us = 1e-6;
constexpr double allocator_seconds = 100 * us;
constexpr int steps = 2000;

ChainRun simulate(const Simulation& program, const std::string& list, const Environment& settings,
                  std::uint32_t backend) {
  SimulatedDevice device(jump_to);
  ChainOptions options;
  options.before_start = start_virtual_time;
  options.kokkos.fence = [&](std::uint32_t) { device.fence(); };
  options.kokkos.fence_stream = [&](std::size_t stream) { device.fence_stream(stream); };
  options.kokkos.wait_for_launch = [&](std::size_t back) { device.wait_for_launch(back); };
  options.kokkos.default_space = backend;
  const auto timed = [&](const FakeKokkos& kokkos) {
    const double start = now();
    program(Machine(kokkos, device, backend));
    kokkos.fence("end");
    std::printf("%.9f\n", now() - start);
  };
  ChainRun run = run_chain(list, settings, timed, options);
  if (run.status != 0) throw std::runtime_error("a simulation failed: " + run.err);
  return run;
}

Simulation repeated(const Simulation& step) {
  return [=](const Machine& machine) { machine.loop("steps", steps, [&](int) { step(machine); }); };
}

Waste short_kernels(double seconds, bool fenced) {
  const auto form = [=](const Lines& names) {
    return repeated([=](const Machine& machine) {
      for (const std::string& name : names)
        machine.kernel(name, 3 * seconds / static_cast<double>(names.size()));
      if (fenced) machine.fence();
    });
  };
  return {"fuse", "3 kernels of " + format_duration(seconds) + (fenced ? ", a fence" : ""),
          form({"scale", "shift", "clip"}), form({"fused"})};
}

Waste new_views(std::uint64_t bytes) {
  const Simulation work = [](const Machine& machine) { machine.kernel("smooth", 200 * us); };
  return {"reuse-view", "a View of " + format_bytes(bytes), repeated([=](const Machine& machine) {
            machine.create_view("work", bytes);
            work(machine);
            machine.free_view("work", bytes);
          }),
          repeated(work)};
}

Waste small_copies(int count, double kernel_seconds) {
  const auto form = [=](int copies) {
    return repeated([=](const Machine& machine) {
      for (int i = 0; i < copies; ++i)
        machine.copy("x", static_cast<std::uint64_t>(8 * count / copies));
      machine.kernel("relax", kernel_seconds);
    });
  };
  return {"copy", std::to_string(count) + " of 8 B, a kernel of " + format_duration(kernel_seconds),
          form(count), form(1)};
}

Waste needless_fences(double kernel_seconds, double host_seconds) {
  const auto form = [=](bool fenced) {
    return repeated([=](const Machine& machine) {
      machine.kernel("relax", kernel_seconds);
      if (fenced) machine.fence();
      machine.host_work(host_seconds);
    });
  };
  return {"fence",
          "kernel " + format_duration(kernel_seconds) +
              (host_seconds > 0 ? ", host " + format_duration(host_seconds) : ""),
          form(true), form(false)};
}

}  // namespace

void Machine::kernel(const std::string& name, double seconds, Kind kind) const {
  const std::uint64_t id = kokkos_.begin(name, backend_, kind);
  device_.launch(seconds);
  kokkos_.end(id, kind);
}

void Machine::large_kernel(const std::string& name, double seconds) const {
  kokkos_.parallel_for(
      name, [&] { device_.launch(seconds); }, true);
}

void Machine::reduce(const std::string& name, double seconds) const {
  kokkos_.reduce_to_scalar(name, [&] { device_.launch(seconds); });
}

void Machine::scan(const std::string& name, double seconds) const {
  kokkos_.scan_to_scalar(name, [&] { device_.launch(seconds); });
}

void Machine::host_kernel(const std::string& name, double seconds) const {
  const std::uint64_t id = kokkos_.begin(name, openmp);
  host_work(seconds);
  kokkos_.end(id);
}

void Machine::copy(const char* label, std::uint64_t bytes) const {
  kokkos_.deep_copy({label, bytes}, [&] { host_work(5 * us + static_cast<double>(bytes) / 20e9); });
}

void Machine::create_view(const std::string& label, std::uint64_t bytes,
                          std::uintptr_t address) const {
  host_work(allocator_seconds);
  kokkos_.create_view({label, bytes, address},
                      [&] { device_.launch(static_cast<double>(bytes) / 1e12); });
}

void Machine::free_view(const std::string& label, std::uint64_t bytes,
                        std::uintptr_t address) const {
  kokkos_.free_view({label, bytes, address}, [&] { device_.fence(); });
  host_work(allocator_seconds);
}

void Machine::loop(const std::string& region, int count,
                   const std::function<void(int)>& body) const {
  kokkos_.push(region);
  for (int step = 0; step < count; ++step) body(step);
  kokkos_.pop();
}

std::string record(const Simulation& program, const std::string& profile,
                   Environment short_settings, std::uint32_t backend) {
  short_settings.insert({{"SAMPLER_OUTPUT", profile}, {"SAMPLER_WATCH", "off"}});
  return simulate(program, "sampler", short_settings, backend).err;
}

double seconds_alone(const Simulation& program, std::uint32_t backend) {
  return std::stod(simulate(program, "", {}, backend).out);
}

std::vector<GivenAdvice> Advised::of_rule(const std::string& rule) const {
  std::vector<GivenAdvice> found;
  std::copy_if(advice.begin(), advice.end(), std::back_inserter(found),
               [&](const GivenAdvice& given) { return given.rule == rule; });
  return found;
}

double Advised::saving_of(const std::string& rule) const {
  const std::vector<GivenAdvice> found = of_rule(rule);
  return found.empty() ? 0 : found.front().saving;
}

Advised advise(const std::string& run, bool lists_all) {
  Lines command{in_build("bin/kokkos-overlay"), "advise", run, "--format", "json"};
  if (lists_all) command.emplace_back("--all");
  const Outcome outcome = run_program(command);
  if (outcome.status != 0) throw std::runtime_error("advise failed: " + outcome.err);
  const nlohmann::json all = nlohmann::json::parse(outcome.out);
  const nlohmann::json& diagnosis = all.at("diagnosis");
  Advised result{{},
                 all.at("wall_seconds"),
                 kokkos_overlays::support::join(all.at("notes"), "\n"),
                 diagnosis.at("bound_by").is_null() ? "" : diagnosis.at("bound_by"),
                 diagnosis.at("subjects"),
                 diagnosis.at("text")};
  for (const nlohmann::json& one : all.at("advice")) {
    result.advice.push_back({one.at("rule"), one.at("subjects"), one.at("regions"),
                             one.at("saving_seconds"), one.at("upper_bound"), one.at("evidence"),
                             one.at("action")});
  }
  return result;
}

Advised advise(const Simulation& program, std::uint32_t backend, bool lists_all) {
  const Scratch scratch;
  record(program, scratch / "run.json", {}, backend);
  return advise(scratch / "run.json", lists_all);
}

std::vector<Waste> simulated_wastes() {
  return {short_kernels(0.5 * us, false),
          short_kernels(1 * us, true),
          new_views(2'000'000),
          new_views(400'000'000),
          small_copies(16, 1 * us),
          small_copies(16, 1000 * us),
          needless_fences(1 * us, 0),
          needless_fences(50 * us, 0),
          needless_fences(300 * us, 200 * us),
          needless_fences(20'000 * us, 5000 * us)};
}

}  // namespace ko_test
