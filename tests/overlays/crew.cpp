#include "tests/overlays/crew.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace ko_test {

class Crew::Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    run([this] { retired_ = true; });
    thread_.join();
  }

  void run(const std::function<void()>& step) {
    std::unique_lock lock(mutex_);
    step_ = &step;
    changed_.notify_all();
    changed_.wait(lock, [&] { return step_ == nullptr; });
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (!retired_) {
      changed_.wait(lock, [&] { return step_ != nullptr; });
      (*step_)();
      step_ = nullptr;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* step_ = nullptr;
  bool retired_ = false;
  std::thread thread_{[this] { work(); }};
};

Crew::Crew() = default;
Crew::~Crew() = default;

void Crew::on(int number, const std::function<void()>& step) {
  if (number == 0) return step();
  std::unique_ptr<Worker>& worker = workers_[number];
  if (!worker) worker = std::make_unique<Worker>();
  worker->run(step);
}

void Crew::retire(int number) { workers_.erase(number); }

}  // namespace ko_test
