#include "libnd4j/Mutex.h"

#include <pthread.h>

namespace sd {
namespace {

/// Each thread that holds a mutex shares the gate, and a fork takes it alone. It goes before later threads, lest busy
/// ones keep it waiting for ever.
constexpr pthread_rwlock_t kOpenGate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
pthread_rwlock_t gate = kOpenGate;
thread_local int held = 0;

// A user's shape function may fork while its thread holds a mutex.
[[maybe_unused]] const int kForkHandlers = pthread_atfork(
    [] {
      if (held == 0) pthread_rwlock_wrlock(&gate);
    },
    [] {
      if (held == 0) pthread_rwlock_unlock(&gate);
    },
    [] {
      gate = kOpenGate;
      if (held != 0) pthread_rwlock_rdlock(&gate);
    });

}  // namespace

void Mutex::lock() {
  if (held++ == 0) pthread_rwlock_rdlock(&gate);
  mutex_.lock();
}

void Mutex::unlock() {
  mutex_.unlock();
  if (--held == 0) pthread_rwlock_unlock(&gate);
}

}  // namespace sd
