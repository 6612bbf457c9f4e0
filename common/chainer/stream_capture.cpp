#include "chainer/stream_capture.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <string>

#include "kokkos_overlays/experimental/device.hpp"
#include "support/loaded_library.hpp"

namespace kokkos_overlays::detail {
namespace {

// The SDK builds without either toolkit, so these few facts of their binary interfaces are repeated
// here. The tests' stand-in for CUDA's driver takes them from cuda.h.
using IsCapturing = int (*)(std::uintptr_t stream, int* status);
using GetLastError = int (*)();
constexpr std::uintptr_t cuda_legacy_stream = 1;
constexpr std::uintptr_t hip_null_stream = 0;
constexpr int error_stream_capture_implicit = 906;  // It is the same in both.

std::atomic<IsCapturing> cuda_is_capturing{nullptr};
std::atomic<IsCapturing> hip_is_capturing{nullptr};
std::atomic<GetLastError> hip_get_last_error{nullptr};
std::atomic<bool> uses_hip{false};

template <class Function>
void look_up(const std::string& library, const char* symbol, std::atomic<Function>& function) {
  function = reinterpret_cast<Function>(support::loaded_function(library, symbol));
}

/// The default stream waits for all blocking streams, so the query fails, with no harm to the
/// capture, while any of them is captured.
bool reports_capture(IsCapturing query, std::uintptr_t default_stream) {
  int status = 0;
  return query != nullptr && query(default_stream, &status) == error_stream_capture_implicit;
}

}  // namespace

void find_drivers() {
  look_up("libcuda.so.1", "cuStreamIsCapturing", cuda_is_capturing);
  const std::string hip = support::loaded_library({"libamdhip64."});
  look_up(hip, "hipGetLastError", hip_get_last_error);
  if (hip_get_last_error != nullptr) look_up(hip, "hipStreamIsCapturing", hip_is_capturing);
  dlerror();  // The program must not find our error.
}

bool driver_is_capturing(std::uint32_t device) {
  if (reports_capture(cuda_is_capturing, cuda_legacy_stream)) return true;
  if (experimental::backend_name(experimental::backend_of(device)) == "HIP") uses_hip = true;
  if (!uses_hip || !reports_capture(hip_is_capturing, hip_null_stream)) return false;
  hip_get_last_error.load()();  // HIP keeps the failure, and the program would take it for its own.
  return true;
}

}  // namespace kokkos_overlays::detail
