// Stands in for libcuda.so.1, with the toolkit's own prototypes and symbol names. It logs
// `start <context>` and `stop <context>`. Context N is the primary one of device N.
//
//   DRIVER_ACTIVE   the devices, as digits, whose primary context exists (0)
//   DRIVER_CURRENT  the context that is current on a new thread (none)
//   DRIVER_REFUSES  how many starts fail before the first succeeds (0)
//   DRIVER_VERSION  the newest CUDA that it supports (13000)
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <array>
#include <atomic>
#include <cstdlib>
#include <string>

#include "tests/tools/log.hpp"

struct CUctx_st {
  std::atomic<int> retained{0};
};

namespace {

constexpr int device_count = 4;
std::array<CUctx_st, 10> contexts;
std::atomic<int> starts{0};

std::string variable(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

CUcontext first_context() {
  const std::string number = variable("DRIVER_CURRENT", "");
  return number.empty() ? nullptr : &contexts.at(std::stoul(number));
}

thread_local CUcontext current = first_context();

bool is_active(CUdevice device) {
  return variable("DRIVER_ACTIVE", "0").find(std::to_string(device)) != std::string::npos;
}

CUresult log_in_context(const std::string& call) {
  if (current == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  if (current->retained != 0) std::abort();
  ko_test::log_line(call + " " + std::to_string(current - contexts.data()));
  return CUDA_SUCCESS;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

CUresult cuProfilerStart() {
  if (starts++ < std::stoi(variable("DRIVER_REFUSES", "0"))) return CUDA_ERROR_PROFILER_DISABLED;
  return log_in_context("start");
}

/// A test sets it while a blocking stream is captured.
bool stand_in_capturing = false;

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  if (stream != CU_STREAM_LEGACY) return CUDA_ERROR_INVALID_HANDLE;
  if (stand_in_capturing) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  *status = CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = std::stoi(variable("DRIVER_VERSION", "13000"));
  return CUDA_SUCCESS;
}

CUresult cuProfilerStop() { return log_in_context("stop"); }

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = current;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return ordinal < device_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  *flags = 0;
  *active = is_active(device) ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  if (!is_active(device)) ko_test::log_line("create " + std::to_string(device));
  *context = &contexts.at(device);
  ++(*context)->retained;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  --contexts.at(device).retained;
  return CUDA_SUCCESS;
}
}
#pragma GCC visibility pop
