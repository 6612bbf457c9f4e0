// The process probe on made-up files of /proc and /sys.
#include <unistd.h>

#include <filesystem>

#include "probes/process/cpu_limit.hpp"
#include "probes/process/host_threads.hpp"
#include "probes/process/usage.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/process.hpp"

namespace kokkos_overlays::probes {
namespace {

struct FakeRoot : ko_test::Scratch {
  SystemFiles system{path()};

  void put(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(*this / name).parent_path());
    ko_test::write_file(*this / name, text);
  }
};

TEST_CASE("a list of processors reads back as it was written, and a bad one is empty") {
  for (const char* list : {"0", "0-3,8", "1,3,5-6,8191"})
    CHECK(support::format_cpus(support::parse_cpus(list)) == list);
  CHECK(support::parse_cpus("2-4,9\n").count() == 4);
  for (const char* list : {"", "3-1", "0-8192", "0-99999999999999999999", "1,,2", "1-2-3", "x"})
    CHECK(support::parse_cpus(list).none());
}

TEST_CASE("the lowest limit of a control group or its parents is found, in version 2") {
  const FakeRoot root;
  root.put("proc/self/cgroup", "0::/job/step:1/task\n");
  root.put("sys/fs/cgroup/job/step:1/task/cpu.max", "max 100000\n");
  CHECK_FALSE(find_cpu_limit(root.system));
  root.put("sys/fs/cgroup/job/step:1/cpu.max", "400000 100000\n");
  CHECK(find_cpu_limit(root.system).value().cores == 4);
  root.put("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
  root.put("sys/fs/cgroup/job/cpu.stat", "nr_throttled 7\nthrottled_usec 2500000\n");
  const CpuLimit limit = find_cpu_limit(root.system).value();
  CHECK(limit.cores == 1.5);
  CHECK(limit.throttled_seconds(root.system).value() == Approx(2.5));
}

TEST_CASE("a container's limit is found at the top of version 1, and a cpuset is no limit") {
  const FakeRoot root;
  root.put("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/docker/abc\n");
  for (const std::string folder : {"", "other/", "docker/"}) {
    root.put("sys/fs/cgroup/cpu/" + folder + "cpu.cfs_period_us", "100000\n");
    root.put("sys/fs/cgroup/cpu/" + folder + "cpu.cfs_quota_us", folder.empty()       ? "50000\n"
                                                                 : folder == "other/" ? "1000\n"
                                                                                      : "-1\n");
  }
  root.put("sys/fs/cgroup/cpu/cpu.stat", "throttled_time 3000000000\n");
  const CpuLimit limit = find_cpu_limit(root.system).value();
  CHECK(limit.cores == 0.5);
  CHECK(limit.throttled_seconds(root.system).value() == Approx(3));
}

TEST_CASE("the host threads are the first and the busiest others, from the start on") {
  const FakeRoot root;
  const std::string first = "proc/self/task/" + std::to_string(getpid()) + "/schedstat";
  root.put(first, "9000000000 5000000000 1\n");
  const HostThreads threads(root.system);
  root.put(first, "19000000000 6000000000 2\n");
  root.put("proc/self/task/5000001/schedstat", "5000000000 4000000000 1\n");
  root.put("proc/self/task/5000002/schedstat", "1000000000 6000000000 1\n");
  root.put("proc/self/task/5000003/schedstat", "100000000 0 1\n");
  CHECK(threads.read(1).most_queued.value() == Approx(1));
  CHECK(threads.read(2).first_queued.value() == Approx(1));
  CHECK(threads.read(2).most_queued.value() == Approx(4));
  CHECK(threads.read(std::nullopt).count == 3U);
  CHECK(threads.read(std::nullopt).most_queued.value() == Approx(6));

  root.put(first, "0 0 0\n");  // A kernel without the statistics writes this.
  CHECK_FALSE(threads.read(2).first_queued);
}

TEST_CASE("the process's age is read past a name with spaces and parentheses") {
  const FakeRoot root;
  CHECK_FALSE(process_age(root.system));
  const std::string fields = " R 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 ";
  root.put("proc/self/stat", "7 (a)" + fields + "0 5 5\n");
  const double from_boot = process_age(root.system).value();
  root.put("proc/self/stat", "7 (a) b 1 2))" + fields + "100000 5 5\n");
  CHECK(from_boot - process_age(root.system).value() == Approx(1000).margin(5));
}

}  // namespace
}  // namespace kokkos_overlays::probes
