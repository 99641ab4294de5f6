#include "loops/program/Arena.h"

#include <algorithm>

#include "libnd4j/Memory.h"
#include "libnd4j/Refuse.h"

namespace sd {

Long Arena::take(Long bytes) {
  bytes = roundUp(bytes, kCacheLine);
  if (bytes == 0) return 0;
  if (const auto same = std::ranges::find(held_, bytes, &Block::bytes); same != held_.end()) {
    const Long offset = same->offset;
    held_.erase(same);
    heldBytes_ -= bytes;
    return offset;
  }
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
  constexpr Long kSmallestSharedArray = 1 << 16;
  if (bytes == 0) return;
  const Block block{offset, roundUp(bytes, kCacheLine)};
  if (bytes < kSmallestSharedArray || 2 * block.bytes > mostHeldBytes_) return release(block);
  held_.push_front(block);
  for (heldBytes_ += block.bytes; heldBytes_ > mostHeldBytes_; held_.pop_back()) {
    heldBytes_ -= held_.back().bytes;
    release(held_.back());
  }
}

void Arena::release(Block block) {
  Long offset = block.offset;
  Long end = offset + block.bytes;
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
