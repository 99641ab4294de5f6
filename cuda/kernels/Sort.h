// CUB's radix sort, in a kernel's scratch memory.
#pragma once

#include <bit>
#include <cstddef>

#include "cuda/runtime/Runtime.h"
#include "sd/ListView.h"

namespace sd::cuda {

/// Queues a stable sort by the low `bits` bits, and returns which of the two buffers will have the result. With null
/// `work`, it only sets `workBytes`. A key has 64 or 128 bits.
template <class Key>
Key* sortKeys(void* work, size_t& workBytes, Key* keys, Key* spare, Long count, int bits);

inline int bitsFor(Long largest) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(largest))); }

/// Sorts `count` keys by their low `sortedBits`. The keys take 64 bits if `keyBits` fit, and otherwise 128.
class KeySorter {
 public:
  KeySorter(Device device, Long count, int sortedBits, int keyBits)
      : count_(count), sortedBits_(sortedBits), isWide_(keyBits > 64) {
    const DeviceScope scope(device);
    visitKey([&]<class Key>(std::type_identity<Key>) {
      sortKeys<Key>(nullptr, workBytes_, nullptr, nullptr, count_, sortedBits_);
    });
  }

  Long scratchBytes() const { return 2 * count_ * (isWide_ ? 16 : 8) + static_cast<Long>(workBytes_); }

  /// Calls `visit(std::type_identity<Key>)`.
  template <class Visit>
  void visitKey(Visit visit) const {
    isWide_ ? visit(std::type_identity<__uint128_t>()) : visit(std::type_identity<uint64_t>());
  }

  /// The keys lie at the start of the scratch memory. Returns where they will be once they are sorted.
  template <class Key>
  const Key* sort(Key* keys) const {
    size_t workBytes = workBytes_;
    return sortKeys(keys + 2 * count_, workBytes, keys, keys + count_, count_, sortedBits_);
  }

 private:
  Long count_;
  int sortedBits_;
  bool isWide_;
  size_t workBytes_ = 0;
};

}  // namespace sd::cuda
