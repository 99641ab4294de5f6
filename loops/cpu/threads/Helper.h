// A thread that takes part in callers' work when it has a core to do it on. A caller offers it a seat, and withdraws
// the offer if it finishes first, so it never waits for a helper that has not started.
#pragma once

#include <semaphore.h>

#include <atomic>
#include <chrono>

#include "libnd4j/Memory.h"

namespace sd::cpu {

using Clock = std::chrono::steady_clock;

class Helper;

/// One member's part in a caller's work.
struct alignas(kCacheLine) Seat {
  void (*work)(const void* context, int member);
  const void* context;
  int member;
  Helper* helper;
  std::atomic<bool> done;
};

class alignas(kCacheLine) Helper {
 public:
  /// Before any other use.
  void open();

  /// The helper's own thread spends its life here.
  [[noreturn]] void serve();

  /// False if the helper is busy or resting, or is asleep and not worth waking for brief work.
  bool offer(Seat& seat, bool brief);

  /// Returns once the helper no longer uses the seat. After `patience` the caller gives up its core while it waits.
  void recall(Seat& seat, Clock::duration patience);

 private:
  bool workIfOffered();
  void sleepUntilOffered();
  void rest(Clock::duration time) const;

  /// Null while the helper is free, and a dummy while it takes no offers.
  std::atomic<Seat*> offered_;
  std::atomic<bool> asleep_;
  /// Where the last offer came from, even if it was turned down.
  std::atomic<int> callersCore_;
  std::atomic<Clock::time_point> lastPassedOver_;
  sem_t alarm_;
};

}  // namespace sd::cpu
