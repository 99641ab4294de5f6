#pragma once

#include <utility>

namespace sd {

/// While it lasts, this thread prepares kernels that will run between others that use several threads. Those threads
/// are then awake, and have the operands in their caches, so far less work pays for them.
class BusyThreads {
 public:
  explicit BusyThreads(bool areBusy) : before_(std::exchange(areBusy_, areBusy)) {}
  ~BusyThreads() { areBusy_ = before_; }
  BusyThreads(const BusyThreads&) = delete;
  BusyThreads& operator=(const BusyThreads&) = delete;

  static bool areBusy() { return areBusy_; }

 private:
  static inline thread_local bool areBusy_ = false;
  bool before_;
};

}  // namespace sd
