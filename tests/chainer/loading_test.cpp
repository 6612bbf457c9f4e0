// Rule 1, and the mistakes that end a run at start-up.
#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {
namespace {

ChainRun run_list(const std::string& list, const ChainOptions& options = {},
                  Environment environment = {}) {
  environment["KOKKOS_TOOLS_LIBS"] = list;
  return run_chain("", environment, numbered_launches(1), options);
}

void check_refused(const ChainRun& run, const std::string& cause) {
  CHECK(run.status == 2);
  CHECK(run.log.empty());
  CHECK(run.out.empty());
  CHECK(occurrences(run.err, "\n") == 1);
  CHECK_THAT(run.err, Has("kokkos-overlay: ") && Has(cause));
}

TEST_CASE("spaces, empty entries and a carriage return in the list are ignored") {
  const ChainRun run = run_list(plugin("passthrough") + ";; ;  " + library_list("a") + " ;\r");
  CHECK(run.kernels() == Lines{"k1"});
  CHECK(run.after("a init_library ") == Lines{"1 20240906 0 0"});
  CHECK(run.err.empty());
}

TEST_CASE("a bare file name is looked for beside the overlay") {
  const ChainRun run = run_list(plugin("passthrough") + ";libkp_tee.so;" + library_list("a"));
  CHECK(run.after("a init_library ") == Lines{"2 20240906 0 0"});
}

TEST_CASE("a library that does not load is refused with its place and the loader's reason") {
  check_refused(
      run_chain("passthrough;/no/such/libtool.so", {}, numbered_launches(1)),
      "entry 2 of KOKKOS_TOOLS_LIBS, '/no/such/libtool.so': /no/such/libtool.so: cannot open");
  const ChainRun run = run_chain("tee;a;passthrough;undefined_symbol", {}, numbered_launches(1));
  check_refused(run, "entry 4 of KOKKOS_TOOLS_LIBS");
  CHECK_THAT(run.err, Has("undefined symbol: symbol_that_nobody_defines"));
}

TEST_CASE("a library that is no Kokkos tool is refused") {
  check_refused(run_chain("passthrough;no_tool", {}, numbered_launches(1)),
                "libno_tool.so', is not a Kokkos tool");
}

TEST_CASE("a library listed twice is refused, under any of its names") {
  const Scratch folder;
  std::filesystem::create_symlink(plugin("passthrough"), folder / "link.so");
  const std::string list = GENERATE_COPY(as<std::string>(), "passthrough;passthrough;a",
                                         "passthrough;libkp_passthrough.so;a", "tee;a;a",
                                         "passthrough;a;a", "passthrough;LINK;a");
  const std::size_t link = list.find("LINK");
  const std::string named =
      link == std::string::npos ? list : std::string(list).replace(link, 4, folder / "link.so");
  check_refused(run_chain(named, {}, numbered_launches(1)), "is listed twice");
}

TEST_CASE("a list past the limit is refused") {
  std::string list = plugin("passthrough");
  for (int i = 0; i < 64; ++i) list += ";lib" + std::to_string(i) + ".so";
  check_refused(run_list(list), "has 65 entries. Accepted: at most 64.");
}

TEST_CASE("an entry behind a plain tool gets a warning that names the tee") {
  const ChainRun run = run_chain("passthrough;a;b", {}, numbered_launches(1));
  CHECK(run.status == 0);
  CHECK(run.kernels("b").empty());
  CHECK(occurrences(run.err, "\n") == 1);
  CHECK_THAT(run.err, Has("libb.so") && Has("libkp_tee.so"));
}

TEST_CASE("an overlay that no list names warns, and acts as the last entry") {
  ChainOptions options;
  options.kokkos.library = plugin("sampler");
  const ChainRun run = run_list(library_list("passthrough;a"), options);
  CHECK(run.status == 0);
  CHECK(run.kernels().empty());
  CHECK_THAT(run.err, Has("so it acts as the last one") && Has("sampler: 1 launch "));
}

TEST_CASE("of two lists, the one is used that has this overlay in its place") {
  ChainOptions options;
  options.kokkos.library = plugin("passthrough");
  const std::string ours = library_list("passthrough;a");
  const std::string other = library_list("sampler;b");
  CHECK(run_list(ours, options, {{"KOKKOS_PROFILE_LIBRARY", other}}).kernels() == Lines{"k1"});
  CHECK(run_list(other, options, {{"KOKKOS_PROFILE_LIBRARY", ours}}).kernels() == Lines{"k1"});
}

TEST_CASE("the verbose setting prints each library, its callbacks and who fences") {
  const ChainRun run =
      run_chain("passthrough;reduce_only", {{"OVERLAY_VERBOSE", "1"}}, numbered_launches(1));
  CHECK_THAT(run.err,
             Has("entry 1 is " + plugin("passthrough") + ", which turns global fencing off"));
  CHECK_THAT(run.err, Has("libreduce_only.so, a tool with init_library, finalize_library, "
                          "begin_parallel_reduce, end_parallel_reduce\n"));
  CHECK_THAT(run.err, Has("entry 2 requires global fencing"));
}

TEST_CASE("an unknown variable gets a warning with the nearest known one") {
  const ChainRun run =
      run_chain("sampler", {{"SAMPLER_RAET", "5"}, {"OVERLAY_VERBOS", "1"}, {"SAMPLER_EMPTY", " "}},
                numbered_launches(1));
  CHECK(run.status == 0);
  CHECK_THAT(run.err, Has("KOKKOS_TOOLS_SAMPLER_RAET is not a known setting and has no effect. "
                          "Did you mean KOKKOS_TOOLS_SAMPLER_RATE?"));
  CHECK_THAT(run.err, Has("Did you mean KOKKOS_TOOLS_OVERLAY_VERBOSE?") && !Has("EMPTY"));
}

TEST_CASE("every rank prints its own errors, and only rank 0 the routine warnings") {
  const auto on_rank = [](const char* rank, const char* list, int status = 0) {
    const ChainRun run =
        run_chain(list, {{"PMI_RANK", rank}, {"PMI_SIZE", "1000"}}, numbered_launches(1));
    CHECK(run.status == status);
    return run.err;
  };
  CHECK_THAT(on_rank("0", "passthrough;a;b"),
             Has("kokkos-overlay: (rank 0 of 1000 only) warning: "));
  CHECK(on_rank("7", "passthrough;a;b").empty());
  CHECK(on_rank("7", "sampler").empty());
  CHECK_THAT(on_rank("7", "passthrough;no_tool", 2), Has("kokkos-overlay: rank 7: entry 2"));
}

}  // namespace
}  // namespace ko_test
