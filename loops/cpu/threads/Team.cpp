#include "loops/cpu/threads/Team.h"

#include <omp.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <sstream>

#include "libnd4j/CpuQuota.h"
#include "libnd4j/Threads.h"
#include "sd/Runtime.h"

namespace sd::cpu {
namespace {

/// Work of fewer shares is over before a sleeping helper has woken.
constexpr Long kBriefShares = 16;

/// All callers share them. The first `helperCount` have a thread, unless OpenMP granted fewer.
std::array<Helper, kThreadLimit - 1> helpers;
std::atomic<int> helperCount = 0;

/// The bytes of stack that OpenMP's threads get, or 0 for the default. The setting is a number of KiB, or has a unit.
size_t openMpStackBytes() {
  for (const char* name : {"OMP_STACKSIZE", "GOMP_STACKSIZE"}) {
    const char* setting = std::getenv(name);
    if (setting == nullptr) continue;
    std::istringstream text(setting);
    size_t number = 0;
    char unit = 'K';
    text >> number >> unit;
    const size_t power = std::string_view("BKMG").find(static_cast<char>(std::toupper(unit)));
    if (power != std::string_view::npos) return number << (10 * power);
  }
  return 0;
}

const size_t kOpenMpStackBytes = openMpStackBytes();

/// Limits on memory and on the number of threads come in many kinds, and trying covers them all.
bool canStartThreads(int count) {
  std::array<pthread_t, kThreadLimit> threads;
  std::mutex gate;
  const auto waitAtGate = [](void* mutex) -> void* {
    const std::scoped_lock lock(*static_cast<std::mutex*>(mutex));
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // A size that is too small leaves the default, as it does for OpenMP.
  pthread_attr_setstacksize(&attributes, kOpenMpStackBytes);
  int started = 0;
  {
    const std::scoped_lock lock(gate);
    while (started < count && pthread_create(&threads[started], &attributes, waitAtGate, &gate) == 0) ++started;
  }
  pthread_attr_destroy(&attributes);
  for (int i = 0; i < started; ++i) pthread_join(threads[i], nullptr);
  return started == count;
}

struct Start {
  int first;
  int count;
  sem_t over;
};

/// A parallel region makes its first thread wait for all the others, so the helpers' region belongs to no caller. That
/// thread only sleeps: where OpenMP binds threads, it has the caller's place.
void* hostHelpers(void* request) {
  auto* start = static_cast<Start*>(request);
  const int first = start->first;
  // libgomp ends the process when it cannot start a thread. The extra one stands for its own records.
  if (!canStartThreads(start->count + 1)) {
    sem_post(&start->over);
    return nullptr;
  }
#pragma omp parallel num_threads(start->count + 1)
  {
    if (const int thread = omp_get_thread_num(); thread > 0) helpers[first + thread - 1].serve();
    helperCount = first + start->count;
    sem_post(&start->over);
    for (;;) pause();
  }
  return nullptr;
}

/// The caller waits, lest it use up what the trial found.
[[gnu::noinline]] void startHelpers(int wanted) {
  static std::mutex mutex;
  const std::unique_lock lock(mutex, std::try_to_lock);
  Start start{helperCount, wanted - helperCount, {}};
  if (!lock.owns_lock() || start.count <= 0) return;
  for (int i = start.first; i < wanted; ++i) helpers[i].open();
  sem_init(&start.over, 0, 0);
  if (pthread_t host; pthread_create(&host, nullptr, hostHelpers, &start) == 0) {
    pthread_detach(host);
    while (sem_wait(&start.over) != 0) continue;  // A signal ends the wait early.
  }
}

}  // namespace

int Team::recruit(Long wanted) {
  const int usable = usableThreads();
  if (helperCount < usable - 1) startHelpers(usable - 1);
  return static_cast<int>(std::min<Long>(wanted, usable));
}

void Team::runWithHelpers(void (*work)(const void*, int), const void* context) const {
  InlineVector<Seat, kInlineThreads> seats(size_ - 1);
  while (seats.size() + 1 < static_cast<size_t>(size_)) seats.emplace();
  int seated = 0;
  for (int i = 0, count = helperCount; i < count && seated < size_ - 1; ++i) {
    Seat& seat = seats[seated];
    seat.work = work;
    seat.context = context;
    seat.member = seated + 1;
    if (helpers[i].offer(seat, shares_ < kBriefShares)) ++seated;
  }
  work(context, 0);
  // A helper has at most one batch of tasks left, and a share takes some microseconds.
  const auto patience = std::chrono::microseconds(50 + shares_ / size_);
  for (int i = 0; i < seated; ++i) seats[i].helper->recall(seats[i], patience);
}

}  // namespace sd::cpu

/// More threads than cores only take turns, and more than a quota allows get the whole process stopped.
int sd::usableThreads() {
  static const int kQuota = static_cast<int>(std::clamp<double>(cpuQuota(), 1, kThreadLimit));
  static thread_local const int kCores = omp_get_num_procs();
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  return std::min({maxThreads(), omp_get_thread_limit(), kCores, kQuota});
}
