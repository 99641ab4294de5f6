#include "loops/cpu/Team.h"

#include <pthread.h>
#include <sys/mman.h>

namespace sd::cpu {
namespace {

bool hasRoomForStacks(int count) {
  pthread_attr_t defaults;
  size_t stackBytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &stackBytes);
  pthread_attr_destroy(&defaults);
  // The extra stack stands for the guard pages and OpenMP's own records.
  const size_t bytes = stackBytes * (count + 1);
  void* room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

}  // namespace

// libgomp ends the process when it cannot start a thread. It keeps a pool for each calling thread.
int regionSize() {
  static thread_local int pooled = 1;
  const int wanted = maxThreads();
  if (wanted <= pooled || hasRoomForStacks(wanted - pooled)) pooled = wanted;
  return pooled;
}

}  // namespace sd::cpu
