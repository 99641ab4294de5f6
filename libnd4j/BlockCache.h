// Keeps freed host memory for the next array of its size, so that the system need not fault in fresh pages.
#pragma once

#include <list>
#include <unordered_map>

#include "libnd4j/Mutex.h"
#include "sd/ListView.h"

namespace sd {

class BlockCache {
 public:
  /// The C library reuses smaller blocks well enough.
  static constexpr Long kFewestBytes = 4096;

  /// The size in which a block of so many bytes is made. There are eight sizes to each doubling.
  static Long sizeFor(Long bytes);

  explicit BlockCache(Long mostBytes) : mostBytes_(mostBytes) {}

  /// The block of that size that was kept last. If there is none, it frees as many bytes of the oldest blocks and gives
  /// null, so that what is kept and what is in use never add up to more than was once in use.
  void* take(Long size);

  /// Takes over a block from the C library's heap. Past its limit, it frees the oldest.
  void keep(void* block, Long size);

  /// Frees every block.
  void clear();

 private:
  struct Block {
    void* memory;
    Long size;
  };
  using Blocks = std::list<Block>;

  void freeOldestDownTo(Long bytes);

  const Long mostBytes_;
  Mutex mutex_;
  Long bytes_ = 0;
  /// Each of these has the oldest block first.
  Blocks blocks_;
  std::unordered_map<Long, std::list<Blocks::iterator>> bySize_;
};

}  // namespace sd
