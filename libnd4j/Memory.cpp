#include "libnd4j/Memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "libnd4j/BlockCache.h"
#include "libnd4j/ByteCount.h"
#include "libnd4j/HostHeap.h"
#include "libnd4j/Refuse.h"
#include "sd/Runtime.h"

namespace sd {
namespace {

constinit std::atomic<Long> mostBytesInUse = 0;
constinit std::atomic<void (*)(const AllocationRetry&)> garbageCollector = nullptr;

/// Null unless freed blocks are reused. It is never freed.
constinit std::atomic<BlockCache*> blockCache = nullptr;

constexpr Long kFewestDiscardedBytes = 65536;
constinit thread_local bool discardsOnFree = false;

bool fitsTheLimit(Long moreBytes) {
  const Long limit = mostBytesInUse;
  return limit == 0 || !ByteCount::exceeds(limit - moreBytes);
}

/// Null if the system has no room.
void* newBlock(Long size) {
  // Huge pages make the first write to a large array several times cheaper.
  constexpr Long kHugePage = Long{2} << 20;
  const bool huge = size >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : kCacheLine, size) != 0) return nullptr;
  if (huge) madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

/// Null if the limit or the system leaves no room. The cache may be null.
void* tryToAllocate(Long bytes, BlockCache* cache) {
  if (!fitsTheLimit(bytes)) return nullptr;
  const Long size = cache == nullptr ? bytes : BlockCache::sizeFor(bytes);
  void* memory = cache == nullptr ? nullptr : cache->take(size);
  if (memory == nullptr) memory = newBlock(size);
  if (memory == nullptr) return nullptr;
  ByteCount::add(bytes);
  // Another thread may have taken the room meanwhile.
  if (!fitsTheLimit(0)) {
    ByteCount::add(-bytes);
    std::free(memory);
    return nullptr;
  }
  return memory;
}

[[gnu::cold, gnu::noinline]] void* allocateAfterCollecting(Long bytes, BlockCache* cache) {
  void* memory = nullptr;
  if (const auto collect = garbageCollector.load()) {
    collect([&] {
      if (BlockCache* kept = blockCache) kept->clear();
      memory = tryToAllocate(bytes, cache);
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
  BlockCache* cache = bytes < BlockCache::kFewestBytes ? nullptr : blockCache.load();
  void* memory = tryToAllocate(bytes, cache);
  if (memory == nullptr) memory = allocateAfterCollecting(bytes, cache);
  return {static_cast<std::byte*>(memory), [bytes, cache](std::byte* block) {
            if (cache == nullptr && bytes >= kFewestDiscardedBytes && discardsOnFree) discardPages(block, bytes);
            cache == nullptr ? std::free(block) : cache->keep(block, BlockCache::sizeFor(bytes));
            ByteCount::add(-bytes);
          }};
}

void reuseFreedBlocks(Long mostBytes) {
  static auto* const kCache = new BlockCache(mostBytes);
  blockCache = kCache;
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
