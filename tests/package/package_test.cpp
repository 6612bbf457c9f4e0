// The product as users get it: installed, moved, and run far from the checkout.
#include "tests/support/catch.hpp"
#include "tests/support/chain_run.hpp"

namespace ko_test {
namespace {

namespace fs = std::filesystem;

Outcome succeed(const Lines& command, const Scratch& folder, const Environment& environment = {}) {
  Outcome outcome = run_program(command, {environment, folder.path(), 550});
  INFO(command[0] << ": " << outcome.out << outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome;
}

/// Moves the tree to a name with a space, and does the main job from there.
std::string check_moved(const std::string& installed, const Scratch& folder) {
  std::string prefix = folder / "moved here";
  fs::rename(installed, prefix);
  const std::string command = prefix + "/bin/kokkos-overlay";
  const Environment environment{{"RECORDER_LOG", folder / "log"},
                                {"KOKKOS_TOOLS_OVERLAY_VERBOSE", "1"}};
  const Outcome recording = succeed({command, "record", "-o", "p.json", "--rate", "10", "--tool",
                                     library_list("a"), "--", in_build("bin/cg"), "100", "1000"},
                                    folder, environment);
  CHECK_THAT(recording.err, Has(prefix + "/lib/libkp_sampler.so") && !Has(in_build("lib")));
  CHECK(occurrences(read_file(folder / "log"), "a begin_parallel") > 600);
  CHECK(occurrences(read_file(folder / "log"), "a begin_parallel") < 610);
  CHECK_THAT(succeed({command, "report", "p.json"}, folder).out, Has("axpby"));
  return prefix;
}

std::string unpack_archive(const Scratch& folder) {
  succeed({"cpack", "--config", in_build("CPackConfig.cmake"), "-B", "archive", "-D",
           "CPACK_PACKAGE_FILE_NAME=package"},
          folder);
  succeed({"tar", "xzf", "archive/package.tar.gz"}, folder);
  return folder / "package";
}

TEST_CASE("the CPack archive runs the main job wherever it is unpacked") {
  const Scratch folder;
  const std::string prefix = check_moved(unpack_archive(folder), folder);
  for (const auto& file : fs::directory_iterator(in_build("lib"))) {
    const std::string name = file.path().filename().string();
    if (name.rfind("libkp_", 0) == 0) CHECK(fs::exists(fs::path(prefix) / "lib" / name));
  }
  CHECK_FALSE(fs::is_empty(prefix + "/share/modulefiles/kokkos-overlays"));
}

TEST_CASE("an overlay builds against the installed package, and stacks with ours") {
  const Scratch folder;
  fs::rename(unpack_archive(folder), folder / "moved here");
  fs::copy(in_source("examples/warm_up"), folder / "source");
  succeed({"cmake", "-S", "source", "-B", "build", "-DCMAKE_PREFIX_PATH=" + folder / "moved here"},
          folder);
  succeed({"cmake", "--build", "build"}, folder);
  const std::string overlay = folder / "build/libwarm_up.so";

  const ChainRun run = run_chain(overlay + ";sampler;a",
                                 {{"KOKKOS_TOOLS_WARM_UP_LAUNCHES", "5"}, {"SAMPLER_RATE", "2"}},
                                 numbered_launches(9));
  CHECK(run.story() ==
        Lines{"fence", "a:begin k7", "fence", "a:end", "fence", "a:begin k9", "fence", "a:end"});
  CHECK(run_chain(overlay, {{"KOKKOS_TOOLS_WARM_UP_LAUNCHES", "few"}}, {}).status == 2);
  CHECK(occurrences(succeed({"nm", "-D", "--defined-only", overlay}, folder).out, "\n") == 35);
}

TEST_CASE("the GPU kit is small, runs wherever it is unpacked, and without a GPU reports skips") {
  const std::string archive = in_build("kokkos-overlays-gpu-kit.tar.gz");
  CHECK(fs::file_size(archive) < 50'000'000);
  const Scratch folder;
  succeed({"tar", "xzf", archive}, folder);
  fs::rename(folder / "kokkos-overlays-gpu-kit", folder / "moved here");
  const auto script = [&](const std::string& name, const std::string& text) {
    write_file(folder / name, "#!/bin/sh\n" + text + "\n");
    fs::permissions(folder / name, fs::perms::owner_all);
  };
  script("nvidia-smi", "exit 9");
  Environment no_gpu{{"PATH", folder.path().string() + ":/usr/bin:/bin"},
                     {"CUDA_VISIBLE_DEVICES", ""},
                     {"LD_DEBUG", "files"},
                     {"LD_DEBUG_OUTPUT", folder / "loaded"}};
  const Outcome outcome = succeed({folder / "moved here/run"}, folder, no_gpu);
  const std::string results = read_file(folder / "gpu-results.txt");
  CHECK(results == outcome.out);
  CHECK_THAT(results, Has("GPUs and driver: ") && Has("SKIPPED: ") && Has("bench_gpu: skipped") &&
                          !Has("FAILED"));

  std::string loaded;
  for (const std::string& file : folder.files()) {
    if (file.rfind("loaded.", 0) == 0) loaded += read_file(folder / file);
  }
  CHECK_THAT(loaded, Has("moved here/dependencies/libstdc++") && !Has(in_build("")));

  // A node has a GPU and a toolkit, but its CUPTI fails, and so its tests are skipped.
  script("nvidia-smi", "echo A GPU");
  script("moved here/bin/gpu_workload", "[ $1 = idle ] && echo $LD_LIBRARY_PATH; exit 1");
  fs::create_directories(folder / "toolkit/extras/CUPTI/lib64");
  no_gpu["CUDA_HOME"] = folder / "toolkit";
  const auto failure = [&] {
    CHECK(run_program({folder / "moved here/run", folder / "other.txt"}, {no_gpu}).status == 1);
    return read_file(folder / "other.txt");
  };
  CHECK_THAT(failure(), Has("toolkit/extras/CUPTI/lib64") && Has("An idle CUPTI: FAILED") &&
                            Has("Tests: ended"));
  fs::remove(folder / "moved here/bin/bench_gpu");
  CHECK_THAT(failure(), Has("Benchmark: FAILED"));
}

TEST_CASE("a clone needs neither Kokkos, Catch2 nor CUDA for the product") {
  SKIP_UNLESS(fs::exists(in_source(".git")), "the source is no git checkout");
  const Scratch folder;
  succeed({"git", "clone", "--quiet", "file://" + in_source(""), "clone"}, folder);
  const Outcome configured =
      succeed({"cmake", "-S", "clone", "-B", "clone/build", "-DBUILD_TESTING=OFF",
               "-DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON",
               "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON", "-DNVTX3_INCLUDE_DIR=OFF"},
              folder);
  CHECK(occurrences(configured.out, "Leaving out kp_nsight") == 1);
  CHECK(occurrences(configured.out, "TIMER=cupti") == 1);
  CHECK_THAT(read_file(folder / "clone/build/CMakeCache.txt"),
             Has("CMAKE_BUILD_TYPE:STRING=Release"));
  // This build has compiled the same files, and the other tests install and move it.
  CHECK_THAT(read_file(folder / "clone/build/compile_commands.json"),
             Has("kokkos-overlay.dir") && Has("kp_sampler.dir") && !Has("cuda") &&
                 !Has("trilinos") && !Has("/tests/"));
}

}  // namespace
}  // namespace ko_test
