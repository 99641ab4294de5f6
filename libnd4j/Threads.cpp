#include "libnd4j/Threads.h"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "libnd4j/Refuse.h"
#include "sd/Runtime.h"

namespace sd {
namespace {

int capFromEnvironment() {
  long cap = kThreadLimit;
  for (const char* name : {"SD_MAX_THREADS", "SD_MASTER_THREADS"}) {
    const char* text = std::getenv(name);
    const long value = text == nullptr ? 0 : std::strtol(text, nullptr, 10);
    if (value > 0) cap = std::min(cap, value);
  }
  return static_cast<int>(cap);
}

std::atomic<int>& threadCap() {
  static std::atomic<int> cap = capFromEnvironment();
  return cap;
}

// A forked child has none of OpenMP's threads, and libgomp cannot start any there.
[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { threadCap() = 1; });

constinit std::atomic<int> processLimit = kThreadLimit;

int checkedThreadCount(int count) {
  if (count < 1 || count > kThreadLimit) refuse("a thread count must be from 1 to ", kThreadLimit, ", not ", count);
  return count;
}

}  // namespace

int maxThreads() {
  return std::min({omp_get_max_threads(), threadLimit(), threadCap().load(std::memory_order_relaxed)});
}

void setMaxThreads(int count) { omp_set_num_threads(checkedThreadCount(count)); }

int threadLimit() { return processLimit; }

void setThreadLimit(int count) { processLimit = checkedThreadCount(count); }

}  // namespace sd
