#pragma once

#include <sched.h>

#include <initializer_list>

namespace sd::cpu {

/// Keeps the calling thread off some cores for a while, as long as that leaves it one. When no core is idle, Linux
/// wakes a thread beside its waker, though the others may only hold a pool that spins and would give way.
class AwayFrom {
 public:
  explicit AwayFrom(std::initializer_list<int> cores) {
    if (sched_getaffinity(0, sizeof allowed_, &allowed_) != 0) return;
    narrowed_ = allowed_;
    for (const int core : cores) {
      if (core >= 0 && CPU_COUNT(&narrowed_) > 1) CPU_CLR(core, &narrowed_);
    }
    isNarrowed_ = !CPU_EQUAL(&narrowed_, &allowed_) && sched_setaffinity(0, sizeof narrowed_, &narrowed_) == 0;
  }

  AwayFrom(const AwayFrom&) = delete;
  AwayFrom& operator=(const AwayFrom&) = delete;

  /// If someone has given the thread other cores meanwhile, it keeps those.
  ~AwayFrom() {
    cpu_set_t now;
    if (isNarrowed_ && sched_getaffinity(0, sizeof now, &now) == 0 && CPU_EQUAL(&now, &narrowed_))
      sched_setaffinity(0, sizeof allowed_, &allowed_);
  }

 private:
  cpu_set_t allowed_;
  cpu_set_t narrowed_;
  bool isNarrowed_ = false;
};

}  // namespace sd::cpu
