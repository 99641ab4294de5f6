#include "loops/program/Arena.h"

#include "libnd4j/Memory.h"
#include "libnd4j/Refuse.h"

namespace sd {

Long Arena::take(Long bytes) {
  bytes = roundUp(bytes, kCacheLine);
  if (bytes == 0) return 0;
  if (const auto fit = gapsBySize_.lower_bound({bytes, 0}); fit != gapsBySize_.end()) {
    const auto [room, offset] = *fit;
    removeGap(offset, room);
    if (room > bytes) addGap(offset + bytes, room - bytes);
    return offset;
  }
  Long offset = size_;
  if (const auto last = gapsByOffset_.rbegin(); last != gapsByOffset_.rend() && last->first + last->second == size_) {
    offset = last->first;
    removeGap(offset, size_ - offset);
  }
  if (__builtin_add_overflow(offset, bytes, &size_)) refuse("the graph's buffers overflow the address space");
  return offset;
}

void Arena::giveBack(Long offset, Long bytes) {
  if (bytes == 0) return;
  Long end = offset + roundUp(bytes, kCacheLine);
  if (const auto after = gapsByOffset_.find(end); after != gapsByOffset_.end()) {
    end += after->second;
    removeGap(after->first, after->second);
  }
  if (auto before = gapsByOffset_.lower_bound(offset); before != gapsByOffset_.begin()) {
    if (--before; before->first + before->second == offset) {
      offset = before->first;
      removeGap(before->first, before->second);
    }
  }
  addGap(offset, end - offset);
}

void Arena::addGap(Long offset, Long bytes) {
  gapsByOffset_.emplace(offset, bytes);
  gapsBySize_.emplace(bytes, offset);
}

void Arena::removeGap(Long offset, Long bytes) {
  gapsByOffset_.erase(offset);
  gapsBySize_.erase({bytes, offset});
}

}  // namespace sd
