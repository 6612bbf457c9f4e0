// Packed profiles, and what a cluster's file system does to files.
#include "tests/many/jobs.hpp"

namespace ko_test {
namespace {

struct Packed : Jobs {
  Packed() {
    add("jobs/7", {{4, 1, 1}, {3, 1, 2}});
    add("one", {{8}});
  }
  void shell(const std::string& code) const { run({"sh", "-ec", code}); }
};

TEST_CASE("every command reads a run from gzip files and from an archive", "[threads]") {
  const auto [packing, name] = GENERATE(table<std::string, std::string>(
      {{"gzip jobs/7/*", "jobs/7"},
       {"gzip -k jobs/7/*", "jobs/7/p.json"},
       {"tar cf jobs/7.tar jobs/7 --remove-files", "jobs/7.tar"},
       {"gzip jobs/7/p.1.json; echo x >jobs/7/log; tar czf jobs/7.tgz -C jobs/7 .; rm -r jobs/7",
        "jobs/7.tgz"},
       {in_source("packaging/epilogue") + " jobs 7; test ! -e jobs/7", "jobs/7"}}));
  CAPTURE(packing);
  const Packed work;
  const auto results = [&](const std::string& run) {
    return Words{work.output({"report", run, "--format", "json"}), work.output({"advise", run}),
                 work.output({"diff", run, run}), work.output({"scaling", "one", run}),
                 work.json({"survey", "jobs"})["users"].dump()};
  };
  const Words plain = results("jobs/7");
  work.shell(packing);
  CHECK(results(name) == plain);
  CHECK(occurrences(work.output({"status", "jobs"}), "finished") == 1);
}

TEST_CASE("the epilogue keeps an earlier archive of a requeued job") {
  Packed work;
  work.shell(in_source("packaging/epilogue") + " jobs 7");
  work.add("jobs/7", {{1}});
  work.shell(in_source("packaging/epilogue") + " jobs 7; test ! -e jobs/7");
  CHECK(work.json({"survey", "jobs"})["runs"].size() == 2);
  CHECK_THAT(work.overlay({"report", "jobs/7"}).err, Has("'jobs/7-2.tar.gz'"));
}

TEST_CASE("under Slurm, only a job's first node packs, as its user, and a failure drains no node") {
  const std::string node = GENERATE("n1", "n2");
  const Packed work;
  work.shell("mv jobs kokkos-profiles; mkdir bin; sed \"s|^export PATH=|&$PWD/bin:|\" " +
             in_source("packaging/epilogue") + " >epilogue; chmod +x epilogue");
  work.save_script("bin/getent", "echo $2:x:1:1::" + work.path().string() + ":");
  work.save_script("bin/scontrol", R"([ "$3" = 'n[1-2]' ] && printf 'n1\nn2\n')");
  work.save_script("bin/runuser", R"(echo "$2" >user; shift 3; "$@"; exit 1)");
  work.save_script("bin/logger", "cat >log");
  // These are all the variables that Slurm 22.05 sets and the script uses.
  work.run({"env", "-i", "SLURM_JOB_USER=ann", "SLURM_JOB_ID=7", "SLURM_NODELIST=n[1-2]",
            "SLURMD_NODENAME=" + node, work / "epilogue"});
  CHECK(std::filesystem::exists(work / "kokkos-profiles/7.tar.gz") == (node == "n1"));
  if (node == "n1")
    CHECK(read_file(work / "user") + read_file(work / "log") ==
          "ann\nthe profiles of job 7 were not packed\n");
}

TEST_CASE("report takes each name that survey gives to the programs of a packed job") {
  Packed work;
  work.add("post", {{1}}, 1, [](Profile& rank) { rank.job_id = "1"; });
  work.shell("mv post/p.0.json jobs/7/post.json; " + in_source("packaging/epilogue") + " jobs 7");
  const Json runs = work.json({"survey", "jobs"})["runs"];
  REQUIRE(runs.size() == 2);
  for (const Json& run : runs)
    CHECK(number(work.json({"report", words(run["run"])})["wall_seconds"]) ==
          number(run["wall_seconds"]));
}

TEST_CASE("a bad or huge archive is refused with its name and the cause") {
  const auto [making, name, cause] = GENERATE(table<std::string, std::string, std::string>(
      {{"tar czf all jobs; head -c 300 all >x.tgz", "x.tgz", "cannot be unpacked"},
       {"gzip -c one/p.0.json | head -c 200 >x.json.gz", "x.json.gz", "cannot be unpacked"},
       {"echo text >x.tar", "x.tar", "cannot be unpacked"},
       {"ln -s /etc/passwd p.json; tar cf x.tar p.json", "x.tar", "holds no profile"},
       {"truncate -s 2G p.json; tar cSf x.tar p.json", "x.tar", "limit of 1 GiB"},
       {"truncate -s 20G core; tar cSf x.tar core one", "x.tar", "limit of 16 GiB"},
       {": >p.json", "p.json", "after its node has crashed"},
       {"truncate -s 4096 p.json", "p.json", "crashed"}}));
  const Packed work;
  work.shell(making);
  CHECK_THAT(work.refusal({"report", name}), Has(name) && Has(cause));
}

TEST_CASE("a packed file with one wrong bit is refused, or has the same numbers") {
  const std::string name = GENERATE("x.json.gz", "x.tgz");
  const Packed work;
  work.shell("gzip -c one/p.0.json >x.json.gz; tar czf x.tgz one");
  const std::string right = work.output({"report", "one", "--format", "json"});
  const std::string packed = read_file(work / name);
  for (std::size_t place = 20; place < packed.size(); place += instrumented ? 101 : 13) {
    std::string damaged = packed;
    damaged[place] = static_cast<char>(damaged[place] ^ 1);
    work.save(name, damaged);
    const Outcome report = work.overlay({"report", name, "--format", "json"});
    CHECK((report.status == 2 || report.out == right));
  }
}

TEST_CASE("a name in an archive never becomes a path, and the archive is never overwritten") {
  const Packed work;
  work.shell("tar cPf x.tar --transform 's,^one/,'$PWD/out/, one/p.0.json");
  CHECK_THAT(work.output({"report", "x.tar"}), Has("flux"));
  CHECK_THAT(work.refusal({"report", "x.tar", "--format", "json", "-o", "x.tar"}), Has("x.tar"));
  CHECK(work.files() == Words{"jobs", "one", "x.tar"});
}

TEST_CASE("report on a folder of jobs points to survey and status") {
  CHECK_THAT(Packed().refusal({"report", "jobs"}), Has("survey") && Has("status") && !Has("libdl"));
}

TEST_CASE("a stale file handle gets one more attempt, and is then named") {
  SKIP_UNLESS(!instrumented, "a sanitizer must be the first library");
  const Packed work;
  const auto stale = [](const char* reads) {
    return Environment{{"LD_PRELOAD", in_build("test-tools/libstale_reads.so")},
                       {"STALE_READS", reads}};
  };
  CHECK_THAT(work.output({"report", "one"}, stale("1")), Has("flux"));
  CHECK_THAT(work.refusal({"report", "one"}, stale("2")), Has("Stale file handle"));
}

}  // namespace
}  // namespace ko_test
