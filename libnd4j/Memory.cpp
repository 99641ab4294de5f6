#include "libnd4j/Memory.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "libnd4j/HostHeap.h"
#include "libnd4j/Refuse.h"
#include "sd/Runtime.h"

namespace sd {
namespace {

/// A sum to which many threads add. Small changes gather in a part for each core, so that they share no cache line.
class ByteCount {
 public:
  void add(Long bytes) {
    std::atomic<Long>& part = parts_[static_cast<unsigned>(sched_getcpu()) % kParts].bytes;
    if (std::abs(bytes) >= kMostInAPart) {
      total_.bytes += bytes;
    } else if (std::abs(part += bytes) >= kMostInAPart) {
      total_.bytes += part.exchange(0);
    }
  }

  Long rough() const { return total_.bytes; }

  Long exact() const {
    Long sum = rough();
    for (const Part& part : parts_) sum += part.bytes;
    return sum;
  }

  bool exceeds(Long bound) const { return rough() + kParts * kMostInAPart > bound && exact() > bound; }

 private:
  static constexpr Long kParts = 32;
  static constexpr Long kMostInAPart = 65536;

  struct alignas(kCacheLine) Part {
    std::atomic<Long> bytes = 0;
  };

  Part total_;
  std::array<Part, kParts> parts_;
};

constinit ByteCount bytesInUse;
constinit std::atomic<Long> mostBytesInUse = 0;
constinit std::atomic<bool (*)()> garbageCollector = nullptr;

constexpr Long kFewestDiscardedBytes = 65536;
constinit thread_local bool discardsOnFree = false;

bool fitsTheLimit(Long moreBytes) {
  const Long limit = mostBytesInUse;
  return limit == 0 || !bytesInUse.exceeds(limit - moreBytes);
}

/// Null if the limit or the system leaves no room.
void* tryToAllocate(Long bytes) {
  // Huge pages make the first write to a large array several times cheaper.
  constexpr Long kHugePage = Long{2} << 20;
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (!fitsTheLimit(bytes) || posix_memalign(&memory, huge ? kHugePage : kCacheLine, bytes) != 0) return nullptr;
  bytesInUse.add(bytes);
  // Another thread may have taken the room meanwhile.
  if (!fitsTheLimit(0)) {
    bytesInUse.add(-bytes);
    std::free(memory);
    return nullptr;
  }
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

[[gnu::cold, gnu::noinline]] void* allocateAfterCollecting(Long bytes) {
  // Other threads may take the room that a collection makes.
  constexpr int kMostCollections = 16;
  const auto collect = garbageCollector.load();
  for (int turn = 0; collect != nullptr && turn < kMostCollections; ++turn) {
    const bool goesOn = collect();
    if (void* memory = tryToAllocate(bytes)) return memory;
    if (!goesOn) break;
  }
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
            bytesInUse.add(-bytes);
          }};
}

int64_t memoryInUse() { return bytesInUse.exact(); }

int64_t memoryLimit() { return mostBytesInUse; }

void setMemoryLimit(int64_t bytes) {
  if (bytes < 0) refuse("a memory limit is a number of bytes, or 0 for none, not ", bytes);
  mostBytesInUse = bytes;
}

void countHostBytes(Long bytes) { bytesInUse.add(bytes); }

Long roughMemoryInUse() { return bytesInUse.rough(); }

void setGarbageCollector(bool (*collect)()) { garbageCollector = collect; }

void setDiscardsOnFree(bool on) { discardsOnFree = on; }

void discardPages(std::byte* block, Long bytes) {
  const Long page = getpagesize();
  const Long address = reinterpret_cast<intptr_t>(block);
  const Long skipped = roundUp(address, page) - address;
  if (bytes - skipped >= page) madvise(block + skipped, (bytes - skipped) / page * page, MADV_DONTNEED);
}

}  // namespace sd
