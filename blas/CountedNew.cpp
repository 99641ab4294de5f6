// The JNI library has a C++ runtime of its own, so these operators serve sdops alone. They add the records of arrays,
// graphs, plans and tapes to the memory in use, since a Java program can drop those by the million too.
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "libnd4j/HostHeap.h"

[[gnu::noinline]] void* operator new(size_t bytes) {
  void* memory = std::malloc(std::max<size_t>(bytes, 1));
  if (memory == nullptr) throw std::bad_alloc();
  sd::countHostBytes(static_cast<sd::Long>(malloc_usable_size(memory)));
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  sd::countHostBytes(-static_cast<sd::Long>(malloc_usable_size(memory)));
  std::free(memory);
}

void operator delete(void* memory, size_t /*bytes*/) noexcept { operator delete(memory); }
