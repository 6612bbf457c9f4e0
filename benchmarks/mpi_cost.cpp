// What measuring MPI costs and how exact it is, beside Caliper, under Open MPI.
#include <regex>

#include "benchmarks/table.hpp"
#include "profile/reader.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_bench {
namespace {

using ko_test::Lines;

std::vector<Rival> rivals() {
  std::vector<Rival> all{{"no tool", ""},
                         {"sampler, MPI=off", "sampler", {{"SAMPLER_MPI", "off"}}},
                         {"sampler", "sampler"},
                         {"mpi;empty tool", "mpi;empty"}};
  if (const auto caliper = ko_test::peer("caliper/lib/libcaliper.so")) {
    all.push_back(
        {"Caliper",
         *caliper,
         {{"CALI_CONFIG", "runtime-report(profile.kokkos,profile.mpi,output=caliper.txt)"}}});
  } else {
    std::puts("(skipping Caliper: not in KOKKOS_OVERLAYS_PEERS)");
  }
  return all;
}

ko_test::Outcome launch(const Rival& rival, int ranks, const Lines& program,
                        const std::string& folder = {}) {
  Lines command{"mpirun.openmpi",
                "--allow-run-as-root",
                "-n",
                std::to_string(ranks),
                "env",
                "KOKKOS_TOOLS_SAMPLER_OUTPUT=p.json"};
  if (!rival.list.empty()) {
    for (const char* variable : {"KOKKOS_TOOLS_LIBS=", "KOKKOS_PROFILE_LIBRARY="})
      command.push_back(variable + ko_test::library_list(rival.list));
  }
  command.insert(command.end(), program.begin(), program.end());
  return ko_test::run_program(command, {ko_test::settings(rival.settings), folder});
}

void print_calls(const std::vector<Rival>& all) {
  print_title("Nanoseconds that are added to a call on one rank");
  const Lines calls{"MPI_Allreduce", "MPI_Iprobe"};
  const auto times = least_of_rounds(2 * all.size(), 7, [&](std::size_t i) {
    return printed_number(
        launch(all[i / 2], 1, {ko_test::in_build("bin/mpi_calls"), calls[i % 2]}));
  });
  print_row("", calls);
  for (std::size_t i = 1; i < all.size(); ++i)
    print_row(all[i].label, {format_fixed(times[2 * i] - times[0], 0),
                             format_fixed(times[2 * i + 1] - times[1], 0)});
}

void print_solver(const std::vector<Rival>& all, const std::string& unknowns) {
  print_title("examples/halo on two ranks, with " + unknowns + " unknowns each");
  constexpr int iterations = 30'000;
  constexpr int kernels_of_iteration = 6;
  const auto times = least_of_rounds(all.size(), 11, [&](std::size_t i) {
    return printed_number(
        launch(all[i], 2, {ko_test::in_build("bin/halo"), unknowns, std::to_string(iterations)}));
  });
  print_row("", {"us a kernel", "ratio"});
  for (std::size_t i = 0; i < all.size(); ++i)
    print_row(all[i].label, {format_fixed(times[i] * 1e6 / iterations / kernels_of_iteration, 2),
                             ratio(times[i], times[0], 3)});
}

void print_accuracy() {
  print_title("MPI time of rank 1 of examples/halo, against its own timers");
  print_row("unknowns, and factor for rank 0", {"own seconds", "us a call", "ratio"});
  for (const Lines& size : {Lines{"1000000", "200", "2"}, Lines{"100000", "2000", "2"},
                            Lines{"10000", "20000", "2"}, Lines{"4000", "30000", "1"}}) {
    const ko_test::Scratch folder;
    const std::string out =
        launch({"", "sampler"}, 2, {ko_test::in_build("bin/halo"), size[0], size[1], size[2]},
               folder.path())
            .out;
    std::smatch found;
    std::regex_search(out, found, std::regex("([0-9.]+) s on rank 1"));
    const double own = std::stod(found.str(1));
    double measured = 0;
    double calls = 0;
    for (const auto& row : kokkos_overlays::profile::read(folder / "p.1.json").mpi) {
      if (row.regions.empty()) continue;
      measured += row.seconds.value_or(0);
      calls += static_cast<double>(row.calls);
    }
    print_row(size[0] + ", " + size[2],
              {format_fixed(own, 3), format_fixed(own / calls * 1e6, 2), ratio(measured, own, 3)});
  }
}

}  // namespace
}  // namespace ko_bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace ko_bench;
  const std::vector<Rival> all = rivals();
  print_calls(all);
  print_solver(all, argc > 1 ? argv[1] : "2500");
  print_accuracy();
}
