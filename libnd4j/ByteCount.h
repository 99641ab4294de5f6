#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "libnd4j/Memory.h"

namespace sd {

/// The process's count of host bytes. A thread gathers small changes in a part of its own, where they take no locked
/// instruction. The part passes to a later thread with what is left in it.
class ByteCount {
 public:
  static void add(Long bytes) {
    if (own == nullptr) [[unlikely]]
      claimAPart();
    Part& part = *own;
    if (&part == &total) {
      total.bytes += bytes;
      return;
    }
    const Long sum = part.bytes.load(std::memory_order_relaxed) + bytes;
    const bool spills = std::abs(sum) >= kMostInAPart;
    part.bytes.store(spills ? 0 : sum, std::memory_order_relaxed);
    if (spills) total.bytes += sum;
  }

  /// Without the parts.
  static Long rough() { return total.bytes; }

  static Long exact() {
    Long sum = rough();
    for (const Part& part : parts) sum += part.bytes;
    return sum;
  }

  static bool exceeds(Long bound) { return rough() + kParts * kMostInAPart > bound && exact() > bound; }

 private:
  static constexpr Long kParts = 128;
  static constexpr Long kMostInAPart = 16384;

  struct alignas(kCacheLine) Part {
    std::atomic<Long> bytes;
    std::atomic<bool> taken;
  };

  /// A thread that finds none free, or that is ending, adds to the total itself.
  [[gnu::cold, gnu::noinline]] static void claimAPart() {
    static pthread_key_t atExit;
    static const bool kHasKey = pthread_key_create(&atExit, [](void* part) {
                                  own = &total;
                                  static_cast<Part*>(part)->taken = false;
                                }) == 0;
    own = &total;
    for (Part& part : parts) {
      if (!kHasKey || part.taken.exchange(true)) continue;
      own = &part;
      pthread_setspecific(atExit, &part);
      return;
    }
  }

  static inline constinit Part total{};
  static inline constinit std::array<Part, kParts> parts{};
  static inline constinit thread_local Part* own = nullptr;
};

}  // namespace sd
