// Stands in for libcupti.so.13 on the simulated device, with the toolkit's own prototypes and
// records. Like the real one it hands over only whole buffers, late and on another thread, with
// their records out of order. It logs `cupti enable` for each window.
//
//   CUPTI_TOGGLE_US   what enabling or disabling the kernels' records takes (10)
//   CUPTI_LAUNCH_US   what tracing adds to a launch call (1.5)
//   CUPTI_DROPS       the share of records that never come (0)
//   CUPTI_ZEROS       the share of records without timestamps (0)
//   CUPTI_MUTE        1: no callback comes
//   CUPTI_FOREIGN     1: the first buffer is another profiler's
//   CUPTI_TAKEN       1: there is another subscriber
//   CUPTI_FAILS_AT    the number of the first enabling that fails (none)
//   CUPTI_RACES       1: nobody waits for the thread that hands over a full buffer
#pragma GCC visibility push(default)
#include <cupti.h>
#pragma GCC visibility pop

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <mutex>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "tests/support/simulated_device.hpp"
#include "tests/tools/log.hpp"

namespace ko_test {
namespace {

double variable(const char* name, double fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::atof(value) : fallback;
}

struct Record {
  Work work;
  std::uint32_t correlation;
  std::uint32_t stream;
  double start;
  double end;
};

/// Records are longer than the oldest layout that a reader may use, so only CUPTI can step on.
constexpr std::size_t record_bytes = 248;

struct Buffer {
  std::uint8_t* data = nullptr;
  std::size_t size = 0;
  std::vector<Record> records;
  double finished = 0;

  bool is_full() const { return (records.size() + 1) * record_bytes > size; }
};

/// The number of this thread's driver call, if callbacks were on when it began.
thread_local std::uint32_t correlation = 0;
thread_local bool in_callbacks = false;

class StandIn final : public DriverTap {
 public:
  WaitUntil wait_until = spin_until;
  CUpti_CallbackFunc subscriber = nullptr;
  CUpti_BuffersCallbackRequestFunc request_buffer = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete_buffer = nullptr;
  std::atomic<bool> callbacks{false};

  void enter(Work work) override {
    // Calls that submit nothing have callbacks and numbers too.
    correlation = ++calls_;
    if (callbacks) call_back("cuCtxGetCurrent", CUPTI_API_ENTER);
    correlation = ++calls_;
    in_callbacks = callbacks;
    if (in_callbacks) call_back(name_of(work), CUPTI_API_ENTER);
    if (is_on(work)) wait_until(now() + records_of(work) * launch_seconds_);
  }

  void leave(Work work, std::size_t stream, double start, double end) override {
    const double each = (end - start) / records_of(work);
    for (int i = 0; is_on(work) && i < records_of(work); ++i) {
      add({work, correlation, static_cast<std::uint32_t>(stream) + 7, start + i * each,
           start + (i + 1) * each});
    }
    hand_over([](const Buffer& buffer) { return buffer.is_full() && buffer.finished < now(); },
              races_);
    if (in_callbacks) call_back(name_of(work), CUPTI_API_EXIT);
  }

  CUptiResult toggle(CUpti_ActivityKind kind, bool on) {
    if (kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      memsets_ = on;
    } else if (kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      return CUPTI_ERROR_INVALID_KIND;
    } else if (on && ++enablings_ >= fails_at_) {
      return CUPTI_ERROR_UNKNOWN;
    } else if (kernels_.exchange(on) != on) {
      if (on) log_line("cupti enable");
      wait_until(now() + toggle_seconds_);
    }
    return CUPTI_SUCCESS;
  }

  template <class Ready>
  void hand_over(Ready&& ready, bool race) {
    const std::lock_guard lock(mutex_);
    const auto first = std::stable_partition(buffers_.begin(), buffers_.end(),
                                             [&](const Buffer& buffer) { return !ready(buffer); });
    if (worker_.joinable() && (!race || first != buffers_.end())) worker_.join();
    if (first == buffers_.end()) return;
    std::vector<Buffer> leaving(first, buffers_.end());
    buffers_.erase(first, buffers_.end());
    std::reverse(leaving.begin(), leaving.end());
    for (Buffer& buffer : leaving) fill(buffer);
    worker_ = std::thread([this, leaving] {
      for (const Buffer& buffer : leaving) {
        complete_buffer(nullptr, 0, buffer.data, buffer.size, buffer.records.size() * record_bytes);
      }
    });
    if (!race) worker_.join();
  }

 private:
  static const char* name_of(Work work) {
    if (work == Work::graph) return "cuGraphLaunch";
    return work == Work::memset ? "cuMemsetD8Async" : "cuLaunchKernel";
  }
  static int records_of(Work work) { return work == Work::graph ? graph_nodes : 1; }
  bool is_on(Work work) const {
    return work == Work::memset ? memsets_.load() : work != Work::captured && kernels_;
  }
  bool by_chance(double share) { return static_cast<double>(random_() >> 11U) * 0x1p-53 < share; }

  void call_back(const char* function, CUpti_ApiCallbackSite site) const {
    CUpti_CallbackData data{};
    data.callbackSite = site;
    data.functionName = function;
    data.correlationId = correlation;
    subscriber(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, 0, &data);
  }

  void add(const Record& record) {
    const std::lock_guard lock(mutex_);
    if (by_chance(drops_)) return;
    if (buffers_.empty() || buffers_.back().is_full()) {
      Buffer& buffer = buffers_.emplace_back();
      std::size_t most_records = 0;
      if (std::exchange(foreign_, false)) {
        buffer.data = foreign_buffer_.data();
        buffer.size = foreign_buffer_.size();
      } else {
        request_buffer(&buffer.data, &buffer.size, &most_records);
      }
    }
    buffers_.back().records.push_back(record);
    buffers_.back().finished = std::max(buffers_.back().finished, record.end);
  }

  template <class Activity>
  void write(std::uint8_t* place, CUpti_ActivityKind kind, const Record& record) {
    static_assert(sizeof(Activity) <= record_bytes);
    Activity activity{};
    activity.kind = kind;
    activity.correlationId = record.correlation;
    activity.streamId = record.stream;
    if (record.end <= now() && !by_chance(zeros_)) {
      activity.start = static_cast<std::uint64_t>(std::llround(record.start * 1e9));
      activity.end = static_cast<std::uint64_t>(std::llround(record.end * 1e9));
    }
    std::memcpy(place, &activity, sizeof activity);
  }

  void fill(Buffer& buffer) {
    std::shuffle(buffer.records.begin(), buffer.records.end(), random_);
    std::uint8_t* place = buffer.data;
    for (const Record& record : buffer.records) {
      if (record.work != Work::memset) {
        write<CUpti_ActivityKernel9>(place, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, record);
      } else {
        write<CUpti_ActivityMemset3>(place, CUPTI_ACTIVITY_KIND_MEMSET, record);
      }
      place += record_bytes;
    }
  }

  double toggle_seconds_ = variable("CUPTI_TOGGLE_US", 10) * 1e-6;
  double launch_seconds_ = variable("CUPTI_LAUNCH_US", 1.5) * 1e-6;
  double drops_ = variable("CUPTI_DROPS", 0);
  double zeros_ = variable("CUPTI_ZEROS", 0);
  double fails_at_ = variable("CUPTI_FAILS_AT", HUGE_VAL);
  bool races_ = variable("CUPTI_RACES", 0) != 0;
  bool foreign_ = variable("CUPTI_FOREIGN", 0) != 0;
  alignas(8) std::array<std::uint8_t, 4 * record_bytes> foreign_buffer_{};

  std::atomic<bool> kernels_{false};
  std::atomic<bool> memsets_{false};
  std::atomic<std::uint32_t> calls_{0};
  int enablings_ = 0;

  std::mutex mutex_;
  std::vector<Buffer> buffers_;
  std::mt19937_64 random_{1};
  std::thread worker_;
};

StandIn& stand_in() {
  static auto* const only = new StandIn;  // It may be called while the program exits.
  return *only;
}

}  // namespace
}  // namespace ko_test

using ko_test::stand_in;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

ko_test::DriverTap* stand_in_attach(ko_test::WaitUntil wait_until) {
  stand_in().wait_until = wait_until;
  return &stand_in();
}

CUptiResult cuptiGetResultString(CUptiResult, const char** text) {
  *text = "CUPTI_ERROR_UNKNOWN";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void*) {
  if (ko_test::variable("CUPTI_TAKEN", 0) != 0) {
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }
  stand_in().subscriber = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
  stand_in().callbacks = false;
  ko_test::log_line("cupti unsubscribe");
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() { return CUPTI_SUCCESS; }

CUptiResult cuptiEnableDomain(std::uint32_t on, CUpti_SubscriberHandle,
                              CUpti_CallbackDomain domain) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API && ko_test::variable("CUPTI_MUTE", 0) == 0) {
    stand_in().callbacks = on != 0;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  stand_in().request_buffer = request;
  stand_in().complete_buffer = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) { return stand_in().toggle(kind, true); }
CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) { return stand_in().toggle(kind, false); }

CUptiResult cuptiActivityFlushAll(std::uint32_t flag) {
  const double until = flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED ? HUGE_VAL : ko_test::now();
  stand_in().hand_over([&](const ko_test::Buffer& buffer) { return buffer.finished < until; },
                       false);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used,
                                       CUpti_Activity** record) {
  std::uint8_t* next = *record == nullptr
                           ? buffer
                           : reinterpret_cast<std::uint8_t*>(*record) + ko_test::record_bytes;
  if (next >= buffer + used) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
