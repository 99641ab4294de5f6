#include "libnd4j/Memory.h"

#include <sys/mman.h>

#include <cstdlib>

#include "libnd4j/Refuse.h"

namespace sd {

std::shared_ptr<std::byte> allocateHost(Long bytes) {
  if (bytes == 0) return nullptr;
  // Huge pages make the first write to a large array several times cheaper.
  constexpr Long kHugePage = Long{2} << 20;
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : kCacheLine, bytes) != 0) {
    refuse("out of memory: could not allocate ", bytes, " bytes");
  }
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [](std::byte* block) { std::free(block); }};
}

}  // namespace sd
