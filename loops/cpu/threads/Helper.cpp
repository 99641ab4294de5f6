#include "loops/cpu/threads/Helper.h"

#include <hwy/cache_control.h>
#include <sched.h>
#include <strings.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <thread>

#include "loops/cpu/elementwise/AwayFrom.h"

namespace sd::cpu {
namespace {

using namespace std::chrono_literals;

/// Waking takes tens of microseconds, so a helper looks for more work for this long.
constexpr Clock::duration kVigil = 2ms;
/// It lets others have its core this often. It then holds no caller's work, as it would if its time ran out.
constexpr Clock::duration kTurn = 100us;
/// Having lost this much time to others, it rests, for twice as long each time until it has had a quiet spell.
constexpr Clock::duration kTolerableLoss = 500us;
constexpr Clock::duration kShortestRest = 1ms;
constexpr Clock::duration kLongestRest = 128ms;
constexpr Clock::duration kQuietSpell = 10ms;
/// After a rest it takes no work until it has had its core for this long.
constexpr Clock::duration kProbation = 300us;

Seat unavailable;

Clock::duration threadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

long timesPreempted() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nivcsw;
}

/// Tells whether the thread shares its core, by how far its own time falls behind the clock while it is awake. Time
/// that a hypervisor takes does not count, since no thread here would gain from a rest.
class Contention {
 public:
  Clock::time_point lastCheck() const { return checked_; }

  void restartAfterSleep() {
    checked_ = Clock::now();
    used_ = threadTime();
    preemptions_ = timesPreempted();
  }

  /// Yields the core, and says whether others have had too much of it. Losing up to a fifth of the time is forgiven.
  bool yieldAndCheck() {
    sched_yield();
    const Contention before = *this;
    restartAfterSleep();
    const Clock::duration ran = used_ - before.used_;
    const Clock::duration lost = preemptions_ == before.preemptions_ ? 0s : checked_ - before.checked_ - ran;
    loss_ = std::max(loss_ + lost - ran / 4, Clock::duration::zero());
    quiet_ += ran;
    return loss_ > kTolerableLoss;
  }

  Clock::duration nextRest() {
    rest_ = quiet_ > kQuietSpell ? kShortestRest : std::clamp(2 * rest_, kShortestRest, kLongestRest);
    loss_ = quiet_ = {};
    return rest_;
  }

  /// It takes whole turns here too. If it only yielded, it would lose to a thread that spins and yields as well.
  bool passesProbation() {
    restartAfterSleep();
    while (quiet_ < kProbation) {
      if (Clock::now() - checked_ > kTurn && yieldAndCheck()) return false;
    }
    return true;
  }

 private:
  Clock::time_point checked_ = Clock::now();
  Clock::duration used_ = threadTime();
  long preemptions_ = timesPreempted();
  Clock::duration loss_{};
  Clock::duration quiet_{};
  Clock::duration rest_{};
};

bool waitsPassively() {
  const char* policy = std::getenv("OMP_WAIT_POLICY");
  return policy != nullptr && strcasecmp(policy, "passive") == 0;
}

}  // namespace

void Helper::open() { sem_init(&alarm_, 0, 0); }

bool Helper::offer(Seat& seat, bool brief) {
  if (const int core = sched_getcpu(); core != callersCore_) callersCore_ = core;
  if (offered_.load(std::memory_order_relaxed) != nullptr) return false;
  // It would come too late for this call, but perhaps not for the next of a series.
  if (brief && asleep_) {
    const Clock::time_point now = Clock::now();
    if (now - lastPassedOver_.exchange(now) > kVigil) return false;
  }
  seat.helper = this;
  seat.done.store(false, std::memory_order_relaxed);
  if (Seat* none = nullptr; !offered_.compare_exchange_strong(none, &seat)) return false;
  if (asleep_ && asleep_.exchange(false)) sem_post(&alarm_);
  return true;
}

void Helper::recall(Seat& seat, Clock::duration patience) {
  if (seat.done.load(std::memory_order_acquire)) return;
  if (Seat* untaken = &seat; offered_.compare_exchange_strong(untaken, nullptr)) return;
  // A helper that takes this long has lost its core, and the scheduler can move it to this one.
  const Clock::time_point deadline = Clock::now() + patience;
  while (!seat.done.load(std::memory_order_acquire)) {
    if (Clock::now() > deadline) std::this_thread::sleep_for(20us);
  }
}

bool Helper::workIfOffered() {
  Seat* seat = offered_.load(std::memory_order_relaxed);
  if (seat == nullptr || !offered_.compare_exchange_strong(seat, &unavailable)) return false;
  seat->work(seat->context, seat->member);
  offered_.store(nullptr, std::memory_order_release);
  seat->done.store(true, std::memory_order_release);
  return true;
}

void Helper::rest(Clock::duration time) const {
  const AwayFrom away({callersCore_, sched_getcpu()});
  std::this_thread::sleep_for(time);
}

void Helper::sleepUntilOffered() {
  const AwayFrom away({callersCore_});
  asleep_ = true;
  // A signal, or an alarm left from an earlier offer, only ends the sleep early.
  if (offered_ == nullptr) sem_wait(&alarm_);
  asleep_ = false;
}

void Helper::serve() {
  // When it wakes, it does not push a running thread aside, which could be the caller.
  const sched_param noPriority{};
  if (sched_getscheduler(0) == SCHED_OTHER) sched_setscheduler(0, SCHED_BATCH, &noPriority);

  const Clock::duration vigil = waitsPassively() ? Clock::duration::zero() : kVigil;
  Contention contention;
  for (Clock::time_point idleSince = Clock::now();;) {
    const bool worked = workIfOffered();
    const Clock::time_point now = Clock::now();
    if (worked) idleSince = now;
    if (now - contention.lastCheck() > kTurn && contention.yieldAndCheck()) {
      // The caller of an offer that is waiting does that seat's share itself.
      if (Seat* seat = offered_.exchange(&unavailable)) seat->done.store(true, std::memory_order_release);
      do {
        rest(contention.nextRest());
      } while (!contention.passesProbation());
      offered_ = nullptr;
    } else if (now - idleSince > vigil) {
      sleepUntilOffered();
      contention.restartAfterSleep();
      idleSince = contention.lastCheck();
    } else if (!worked) {
      hwy::Pause();
    }
  }
}

}  // namespace sd::cpu
