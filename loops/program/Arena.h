#pragma once

#include <deque>
#include <map>
#include <set>

#include "sd/ListView.h"

namespace sd {

/// Lays out blocks in one stretch of memory, as they are taken and given back. Each goes into the smallest gap that
/// holds it.
///
/// Threads cut arrays of one size at the same places, so a block that such arrays pass on stays in the same cores'
/// caches. Any other use moves its lines between cores, which can take longer than the work on them. So the latest
/// blocks that came back are held for their own size.
class Arena {
 public:
  explicit Arena(Long mostHeldBytes) : mostHeldBytes_(mostHeldBytes) {}

  /// Returns the block's offset.
  Long take(Long bytes);
  void giveBack(Long offset, Long bytes);

  Long size() const { return size_; }

 private:
  struct Block {
    Long offset;
    Long bytes;
  };

  void release(Block block);
  void addGap(Long offset, Long bytes);
  void removeGap(Long offset, Long bytes);

  Long size_ = 0;
  Long mostHeldBytes_;
  Long heldBytes_ = 0;
  /// The latest comes first.
  std::deque<Block> held_;
  /// No two are neighbours.
  std::map<Long, Long> gapsByOffset_;
  std::set<std::pair<Long, Long>> gapsBySize_;
};

}  // namespace sd
