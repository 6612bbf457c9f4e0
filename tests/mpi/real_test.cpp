// One build of the plugins under Open MPI and MPICH.
#include <regex>

#include "probes/mpi/functions.hpp"
#include "tests/advice/advised_run.hpp"
#include "tests/mpi/real_mpi.hpp"
#include "tests/mpi/recorded.hpp"

namespace ko_test {
namespace {

struct Job : Workspace {
  Outcome outcome;
  Profile merged;

  explicit Job(const Words& command) {
    std::filesystem::create_directory(path() / "run");
    outcome = run(command);
    INFO(outcome.out << outcome.err);
    REQUIRE(outcome.status == 0);
    merged = kokkos_overlays::profile::parse(output({"report", "run", "--format", "json"}));
  }
};

struct Expected {
  std::uint64_t calls;
  std::optional<std::uint64_t> bytes = {};
};

/// What `all_kinds` does, summed over both ranks.
void check_all_kinds(const Profile& merged) {
  const std::map<std::string, Expected> expected{{"Sendrecv", {2, 48}},
                                                 {"Send", {2, 0}},
                                                 {"Irecv", {2}},
                                                 {"Isend", {2, 48}},
                                                 {"Waitall", {12}},
                                                 {"Send_init", {2}},
                                                 {"Recv_init", {2}},
                                                 {"Startall", {10}},
                                                 {"Request_free", {4}},
                                                 {"Iprobe", {100'000}},
                                                 {"Allreduce", {4, 48}},
                                                 {"Allgather", {2, 32}},
                                                 {"Gather", {2, 48}},
                                                 {"Scatter", {2, 64}},
                                                 {"Alltoall", {2, 64}},
                                                 {"Alltoallv", {2, 64}},
                                                 {"Ibcast", {2, 80}},
                                                 {"Wait", {2}},
                                                 {"Scan", {2, 96}},
                                                 {"Intercomm_create", {2}},
                                                 {"Gatherv", {2}},
                                                 {"Cart_create", {2}},
                                                 {"Neighbor_allgather", {2, 32}},
                                                 {"Comm_free", {4}},
                                                 {"Win_allocate", {2}},
                                                 {"Win_fence", {4}},
                                                 {"Put", {2, 48}},
                                                 {"Win_free", {2}},
                                                 {"File_open", {2}},
                                                 {"File_write_at_all", {2, 128}},
                                                 {"File_close", {2}},
                                                 {"Ssend", {2, 0}}};
  Counts counts;
  for (const auto& [name, call] : expected) {
    INFO(name);
    counts["calls/MPI_" + name] = call.calls;
    CHECK(call_named(merged, "MPI_" + name).bytes == call.bytes);
  }
  Counts found = calls_of(merged);
  for (const char* outside : {"MPI_Init_thread", "MPI_Finalize"}) found.erase(outside);
  CHECK(found == counts);
  CHECK_FALSE(merged.mpi_missed);
}

TEST_CASE("calls and bytes are exact under each MPI, however the program is linked") {
  const RealMpi mpi{GENERATE("openmpi", "mpich")};
  SKIP_UNLESS(mpi.is_built(), no_real_mpi);
  const std::string form = GENERATE("lazy", "now", "fixed");
  INFO(mpi.name << " " << form);
  const Job job(mpi.on_two_ranks({mpi.program(form), "calls"}));
  check_all_kinds(job.merged);
  CHECK_THAT(job.merged.mpi_library.value(),
             Has(mpi.name == "mpich" ? "MPICH Version: " : "Open MPI v"));
  CHECK_THAT(job.outcome.err, Has(", MPI ") || Has(": MPI "));
}

TEST_CASE("Kokkos may start before MPI, and end after it or within MPI_Finalize") {
  const RealMpi mpi{GENERATE("openmpi", "mpich")};
  SKIP_UNLESS(mpi.is_built(), no_real_mpi);
  const std::string order = GENERATE("kokkos-outside", "finalize-within");
  INFO(mpi.name << " " << order);
  const Job job(mpi.on_two_ranks({mpi.program("now"), order}, "mpi;sampler;empty"));
  check_all_kinds(job.merged);
  CHECK(job.merged.regions.size() == 1);
  CHECK(calls_of(job.merged)["MPI_Finalize"] == 2);
  CHECK(calls_of(job.merged)["MPI_Init_thread"] == (order == "kokkos-outside" ? 2 : 0));
}

TEST_CASE("a preloaded PMPI tool and the sampler both see each call once") {
  const RealMpi mpi{GENERATE("openmpi", "mpich")};
  SKIP_UNLESS(mpi.is_built(), no_real_mpi);
  const std::string preload = "LD_PRELOAD=" + in_build("test-tools/libpmpi_" + mpi.name + ".so");
  const Job job(mpi.on_two_ranks({preload, mpi.program(GENERATE("lazy", "fixed")), "calls"}));
  check_all_kinds(job.merged);
  CHECK(occurrences(job.outcome.out, "the tool saw 2 reductions") == 2);
}

TEST_CASE("the threads of MPI_THREAD_MULTIPLE are all counted") {
  const RealMpi mpi{GENERATE("openmpi", "mpich")};
  SKIP_UNLESS(mpi.is_built(), no_real_mpi);
  const Job job(mpi.on_two_ranks({mpi.program(), "threads"}));
  CHECK(calls_of(job.merged) == Counts{{"MPI_Sendrecv_replace", 1200}});
}

TEST_CASE("Fortran's calls are measured, in both bindings") {
  const RealMpi mpi{GENERATE("openmpi", "mpich")};
  SKIP_UNLESS(mpi.is_built() && is_installed("gfortran"),
              "it needs that MPI, gfortran and no sanitizer");
  const Workspace build;
  build.run({"mpifort." + mpi.name, "-shared", "-fPIC", in_source("tests/mpi/reduce.f90"), "-o",
             "reduce.so"});
  const Job job(mpi.on_two_ranks({mpi.program(), "library", build / "reduce.so"}));
  CHECK(calls_of(job.merged) == Counts{{"MPI_Allreduce", 40}});
  CHECK(call_named(job.merged, "MPI_Allreduce").bytes == 40U * 24);
}

TEST_CASE("the calls of mpi4py are measured") {
  const RealMpi mpi{"openmpi"};
  const std::string python = "/usr/bin/python3";
  SKIP_UNLESS(mpi.is_built() && run_program({python, "-c", "import mpi4py"}).status == 0,
              "it needs Debian's mpi4py, and no sanitizer");
  const Job job(mpi.on_two_ranks({python, in_source("tests/mpi/with_mpi4py.py")}));
  CHECK(calls_of(job.merged) == Counts{{"solve/MPI_Allreduce", 40}});
  CHECK(call_named(job.merged, "MPI_Allreduce").bytes == 40U * 24);
}

TEST_CASE("under a real Kokkos, the rank that waits has the MPI time of its own timers") {
  const RealMpi mpi{"openmpi"};
  SKIP_UNLESS(mpi.is_built() && std::filesystem::exists(in_build("bin/halo")), no_real_mpi);
  const Job job(mpi.on_two_ranks(
      {"KOKKOS_PROFILE_LIBRARY=" + plugin("sampler"), in_build("bin/halo"), "50000", "100", "40"}));
  std::smatch own;
  REQUIRE(std::regex_search(job.outcome.out, own, std::regex("([0-9.]+) s on rank 1")));
  double measured = 0;
  for (const MpiCall& row : job.load("run/p.1.json").mpi)
    measured += row.regions.empty() ? 0 : row.seconds.value();
  CHECK(measured == Approx(std::stod(own[1])).epsilon(0.05));
  const GivenAdvice advice = advise(job / "run").of_rule("imbalance").at(0);
  CHECK_THAT(advice.evidence,
             Has("The others wait for rank 0 longest in MPI_") && Has(" at halo.cpp:"));
}

TEST_CASE("space-time-stack lists MPI calls within the program's regions") {
  const RealMpi mpi{"openmpi"};
  const auto tool = peer("lib/libkp_space_time_stack.so");
  SKIP_UNLESS(mpi.is_built() && tool,
              "it needs Open MPI, and kokkos-tools in KOKKOS_OVERLAYS_PEERS");
  const Job job(mpi.on_two_ranks(
      {"KOKKOS_TOOLS_ARGS=x 0.0000001", mpi.program(), "finalize-within"}, "sampler;mpi;" + *tool));
  CHECK(std::regex_search(job.outcome.out,
                          std::regex(R"(\n\| +\|-> .* 50000 MPI_Iprobe \[region\])")));
}

/// The parameters of each function that the installed MPIs declare.
std::multimap<std::string, Words> prototypes() {
  std::multimap<std::string, Words> found;
  for (const std::string_view folder : text::split(KO_MPI_HEADERS, ':')) {
    for (const char* file : {"/mpi.h", "/mpi_proto.h", "/mpio.h"}) {
      const std::string header = read_file(std::string(folder) + file);
      for (auto at = header.find("int MPI_"); at != std::string::npos;
           at = header.find("int MPI_", at + 1)) {
        const std::size_t open = header.find('(', at);
        const std::string list = header.substr(open + 1, header.find(')', open) - open - 1);
        Words parameters;
        for (const std::string_view parameter : text::split(list, ',')) {
          if (parameter != "void") parameters.emplace_back(text::trim(parameter));
        }
        found.emplace(text::trim(header.substr(at + 4, open - at - 4)), parameters);
      }
    }
  }
  return found;
}

TEST_CASE("the signature of each function agrees with the headers of both MPIs") {
  const auto declared = prototypes();
  SKIP_UNLESS(declared.count("MPI_Send") == 2, "it needs the headers of Open MPI and MPICH");
  const std::map<char, std::regex> meanings{
      {'.', std::regex("^(?!(double|float) [a-z])")},
      {'n', std::regex(R"(^(int|MPI_Count) \w*count$)")},
      {'a', std::regex(R"(^(int|MPI_Count) \w*count$)")},
      {'v', std::regex(R"(^const (int|MPI_Count) \w*counts\[\]$)")},
      {'N', std::regex(R"((int|MPI_Count) \w*count(s\[\])?$)")},
      {'t', std::regex(R"(^MPI_Datatype \w+$)")},
      {'T', std::regex(R"(^MPI_Datatype \w+$)")},
      {'b', std::regex(R"(void ?\* ?\w*buf$)")},
      {'c', std::regex(R"(^MPI_Comm \w+$)")},
      {'r', std::regex("^int root$")},
      {'d', std::regex("^int (dest|target_rank)$")},
      {'s', std::regex("^int (source|rank)$")},
      {'g', std::regex(R"(^int \w*tag$)")}};
  for (const auto& function : kokkos_overlays::probes::mpi::functions) {
    const std::string name = function.name;
    INFO(name);
    const std::regex newer_than_headers("(flush|detach)_buffer|Buffer_flush|get_status_");
    CHECK((declared.count(name) > 0 || std::regex_search(name, newer_than_headers)));
    for (const std::string& form : {name, name + "_c"}) {
      for (auto [one, end] = declared.equal_range(form); one != end; ++one) {
        const Words& parameters = one->second;
        REQUIRE(parameters.size() == function.signature.size());
        for (std::size_t i = 0; i < parameters.size(); ++i) {
          if (!std::regex_search(parameters[i], meanings.at(function.signature[i])))
            FAIL_CHECK(parameters[i]);
        }
      }
    }
  }
}

}  // namespace
}  // namespace ko_test
