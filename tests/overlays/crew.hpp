// Threads that take their steps in the order that a test dictates.
#pragma once

#include <functional>
#include <map>
#include <memory>

namespace ko_test {

class Crew {
 public:
  Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  /// Ends all the threads.
  ~Crew();

  /// Runs `step` on thread `number`, which starts if need be, and waits for it. 0 is the caller.
  void on(int number, const std::function<void()>& step);
  /// Ends that thread, and waits for it.
  void retire(int number);

 private:
  class Worker;
  std::map<int, std::unique_ptr<Worker>> workers_;
};

}  // namespace ko_test
