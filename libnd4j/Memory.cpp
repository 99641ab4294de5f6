#include "libnd4j/Memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "libnd4j/ByteCount.h"
#include "libnd4j/HostHeap.h"
#include "libnd4j/Refuse.h"
#include "sd/Runtime.h"

namespace sd {
namespace {

constinit std::atomic<Long> mostBytesInUse = 0;
constinit std::atomic<void (*)(const AllocationRetry&)> garbageCollector = nullptr;

constexpr Long kFewestDiscardedBytes = 65536;
constinit thread_local bool discardsOnFree = false;

bool fitsTheLimit(Long moreBytes) {
  const Long limit = mostBytesInUse;
  return limit == 0 || !ByteCount::exceeds(limit - moreBytes);
}

/// Null if the limit or the system leaves no room.
void* tryToAllocate(Long bytes) {
  // Huge pages make the first write to a large array several times cheaper.
  constexpr Long kHugePage = Long{2} << 20;
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (!fitsTheLimit(bytes) || posix_memalign(&memory, huge ? kHugePage : kCacheLine, bytes) != 0) return nullptr;
  ByteCount::add(bytes);
  // Another thread may have taken the room meanwhile.
  if (!fitsTheLimit(0)) {
    ByteCount::add(-bytes);
    std::free(memory);
    return nullptr;
  }
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

[[gnu::cold, gnu::noinline]] void* allocateAfterCollecting(Long bytes) {
  void* memory = nullptr;
  if (const auto collect = garbageCollector.load()) {
    collect([&] {
      memory = tryToAllocate(bytes);
      return memory != nullptr;
    });
  }
  if (memory != nullptr) return memory;
  if (fitsTheLimit(bytes)) refuse("out of memory: could not allocate ", bytes, " bytes");
  refuse("out of memory: ", bytes, " more bytes would pass the memory limit of ", memoryLimit(), ", with ",
         memoryInUse(), " in use");
}

}  // namespace

std::shared_ptr<std::byte> allocateHost(Long bytes) {
  if (bytes == 0) return nullptr;
  void* memory = tryToAllocate(bytes);
  if (memory == nullptr) memory = allocateAfterCollecting(bytes);
  return {static_cast<std::byte*>(memory), [bytes](std::byte* block) {
            if (bytes >= kFewestDiscardedBytes && discardsOnFree) discardPages(block, bytes);
            std::free(block);
            ByteCount::add(-bytes);
          }};
}

int64_t memoryInUse() { return ByteCount::exact(); }

int64_t memoryLimit() { return mostBytesInUse; }

void setMemoryLimit(int64_t bytes) {
  if (bytes < 0) refuse("a memory limit is a number of bytes, or 0 for none, not ", bytes);
  mostBytesInUse = bytes;
}

void countHostBytes(Long bytes) { ByteCount::add(bytes); }

Long roughMemoryInUse() { return ByteCount::rough(); }

void setGarbageCollector(void (*collect)(const AllocationRetry&)) { garbageCollector = collect; }

void setDiscardsOnFree(bool on) { discardsOnFree = on; }

void discardPages(std::byte* block, Long bytes) {
  const Long page = getpagesize();
  const Long address = reinterpret_cast<intptr_t>(block);
  const Long skipped = roundUp(address, page) - address;
  if (bytes - skipped >= page) madvise(block + skipped, (bytes - skipped) / page * page, MADV_DONTNEED);
}

}  // namespace sd
