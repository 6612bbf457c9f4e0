#include "probes/process/system_call.hpp"

#include <sys/syscall.h>

#include <map>

namespace kokkos_overlays::probes {

std::optional<std::string> blocking_call(pid_t thread, const SystemFiles& files) {
  const std::optional<std::uint64_t> number =
      number_at(files.read("/proc/self/task/" + std::to_string(thread) + "/syscall"), 0);
  if (!number) return std::nullopt;
#define KO_NAMED(call) \
  { SYS_##call, #call }
  const std::map<std::uint64_t, const char*> names{
      KO_NAMED(accept),     KO_NAMED(accept4),    KO_NAMED(clock_nanosleep),
      KO_NAMED(close),      KO_NAMED(connect),    KO_NAMED(epoll_pwait),
      KO_NAMED(fcntl),      KO_NAMED(fdatasync),  KO_NAMED(flock),
      KO_NAMED(fsync),      KO_NAMED(futex),      KO_NAMED(ioctl),
      KO_NAMED(nanosleep),  KO_NAMED(newfstatat), KO_NAMED(openat),
      KO_NAMED(ppoll),      KO_NAMED(pread64),    KO_NAMED(pselect6),
      KO_NAMED(pwrite64),   KO_NAMED(read),       KO_NAMED(readv),
      KO_NAMED(recvfrom),   KO_NAMED(recvmsg),    KO_NAMED(sendmsg),
      KO_NAMED(sendto),     KO_NAMED(wait4),      KO_NAMED(waitid),
      KO_NAMED(write),      KO_NAMED(writev),
#ifdef __x86_64__
      KO_NAMED(epoll_wait), KO_NAMED(pause),      KO_NAMED(poll),
      KO_NAMED(select),
#endif
  };
#undef KO_NAMED
  const auto found = names.find(*number);
  return found != names.end() ? found->second : "number " + std::to_string(*number);
}

}  // namespace kokkos_overlays::probes
