#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "sd/ListView.h"

namespace sd::standin {

/// The memory of the stand-in GPUs. An address is a block's number above an offset, and is no valid host address.
class Heap {
 public:
  static constexpr size_t kCapacity = size_t{16} << 30;

  struct Block {
    std::unique_ptr<std::byte, void (*)(void*)> memory{nullptr, &std::free};
    size_t bytes = 0;
    int device = 0;
    /// Stream-ordered memory is not there before its stream has got to it.
    bool ready = false;
  };

  Long liveBytes = 0;

  static bool owns(const void* address) { return reinterpret_cast<uintptr_t>(address) >= kBase; }

  /// Null if there is no room.
  void* allocate(size_t bytes, int device, bool zeroed) {
    if (bytes > kCapacity - liveBytes) return nullptr;
    // Numbers come round again only slowly, so that a use after a free is seen.
    do next_ = (next_ + 1) % blocks_.size();
    while (blocks_[next_].memory != nullptr);
    Block& block = blocks_[next_];
    block.memory.reset(static_cast<std::byte*>(std::calloc(bytes, 1)));
    if (block.memory == nullptr) return nullptr;
    if (!zeroed) std::memset(block.memory.get(), 0xfe, bytes);
    block.bytes = bytes;
    block.device = device;
    liveBytes += static_cast<Long>(bytes);
    return reinterpret_cast<void*>(kBase + (next_ << kOffsetBits));  // NOLINT(performance-no-int-to-ptr)
  }

  void release(const void* address) {
    Block* block = find(address);
    if (block == nullptr || offsetOf(address) != 0) throw std::runtime_error("a free of what is no live block");
    liveBytes -= static_cast<Long>(block->bytes);
    *block = Block();
  }

  Block* find(const void* address) {
    const uintptr_t number = (reinterpret_cast<uintptr_t>(address) - kBase) >> kOffsetBits;
    return number < blocks_.size() && offsetOf(address) < blocks_[number].bytes ? &blocks_[number] : nullptr;
  }

  /// Where a range lies on the host, or else what is wrong with an access to it.
  std::pair<std::byte*, const char*> resolve(const void* address, size_t bytes, int device) {
    const Block* block = find(address);
    if (block == nullptr || bytes > block->bytes - offsetOf(address))
      return {nullptr, "an access outside the live blocks"};
    if (block->device != device) return {nullptr, "an access to another device's memory"};
    if (!block->ready) return {nullptr, "an access before the allocation's stream has got to it"};
    return {block->memory.get() + offsetOf(address), nullptr};
  }

 private:
  static constexpr int kOffsetBits = 40;
  static constexpr uintptr_t kBase = uintptr_t{1} << 61;

  static size_t offsetOf(const void* address) {
    return reinterpret_cast<uintptr_t>(address) % (uintptr_t{1} << kOffsetBits);
  }

  std::vector<Block> blocks_{size_t{1} << 18};
  size_t next_ = 0;
};

}  // namespace sd::standin
