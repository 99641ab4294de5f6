// The library allocates through operator new and posix_memalign alone.
#include "Heap.h"

#include <sd/Export.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <new>

namespace {

void* allocate(size_t alignment, size_t bytes) {
  sd::test::bytesAllocated += bytes;
  if (sd::test::allocationsBeforeFailure-- == 0) return nullptr;
  return std::aligned_alloc(alignment, (std::max<size_t>(bytes, 1) + alignment - 1) / alignment * alignment);
}

}  // namespace

SD_EXPORT void* operator new(size_t bytes) {
  void* memory = allocate(alignof(std::max_align_t), bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

SD_EXPORT void operator delete(void* memory) noexcept { std::free(memory); }
SD_EXPORT void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" SD_EXPORT int posix_memalign(void** memory, size_t alignment, size_t bytes) {
  *memory = allocate(alignment, bytes);
  return *memory == nullptr ? ENOMEM : 0;
}
