#pragma once

#include <map>
#include <set>

#include "sd/ListView.h"

namespace sd {

/// Lays out blocks in one stretch of memory, as they are taken and given back. Each goes into the smallest gap that
/// holds it.
class Arena {
 public:
  /// Returns the block's offset.
  Long take(Long bytes);
  void giveBack(Long offset, Long bytes);

  Long size() const { return size_; }

 private:
  void addGap(Long offset, Long bytes);
  void removeGap(Long offset, Long bytes);

  Long size_ = 0;
  /// No two are neighbours.
  std::map<Long, Long> gapsByOffset_;
  std::set<std::pair<Long, Long>> gapsBySize_;
};

}  // namespace sd
