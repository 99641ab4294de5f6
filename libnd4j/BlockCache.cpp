#include "libnd4j/BlockCache.h"

#include <cstdlib>

#include "libnd4j/Memory.h"

namespace sd {

Long BlockCache::sizeFor(Long bytes) { return roundUp(bytes, powerOfTwoFrom(bytes) / 16); }

void* BlockCache::take(Long size) {
  const std::scoped_lock lock(mutex_);
  const auto found = bySize_.find(size);
  if (found == bySize_.end() || found->second.empty()) {
    freeOldestDownTo(bytes_ - size);
    return nullptr;
  }
  void* memory = found->second.back()->memory;
  blocks_.erase(found->second.back());
  found->second.pop_back();
  bytes_ -= size;
  return memory;
}

void BlockCache::keep(void* block, Long size) {
  if (size > mostBytes_) return std::free(block);
  const std::scoped_lock lock(mutex_);
  try {
    // What can fail comes before any change.
    Blocks added{{block, size}};
    bySize_[size].push_back(added.begin());
    blocks_.splice(blocks_.end(), added);
  } catch (const std::bad_alloc&) {
    return std::free(block);
  }
  bytes_ += size;
  freeOldestDownTo(mostBytes_);
}

void BlockCache::clear() {
  const std::scoped_lock lock(mutex_);
  freeOldestDownTo(0);
}

void BlockCache::freeOldestDownTo(Long bytes) {
  while (!blocks_.empty() && bytes_ > bytes) {
    const auto [memory, size] = blocks_.front();
    bySize_.at(size).pop_front();
    blocks_.pop_front();
    bytes_ -= size;
    std::free(memory);
  }
}

}  // namespace sd
