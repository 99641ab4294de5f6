// CUB's radix sort, with its memory.
#pragma once

#include <cstddef>
#include <memory>

#include "libnd4j/DeviceMemory.h"

namespace sd::cuda {

/// Queues a stable sort by the low `bits` bits, and returns which of the two buffers will have the result. With null
/// `work`, it only sets `workBytes`. A key has 64 or 128 bits.
template <class Key>
Key* sortKeys(void* work, size_t& workBytes, Key* keys, Key* spare, Long count, int bits);

/// It takes all its memory before anything is queued.
template <class Key>
class KeySorter {
 public:
  KeySorter(Device device, Long count, int bits)
      : count_(count), bits_(bits), buffers_(deviceMemory().allocate(device, 2 * count * Long{sizeof(Key)})) {
    sortKeys(nullptr, workBytes_, unsorted(), unsorted() + count_, count_, bits_);
    work_ = deviceMemory().allocate(device, static_cast<Long>(workBytes_));
  }

  Key* unsorted() const { return reinterpret_cast<Key*>(buffers_.get()); }
  Key* sort() { return sortKeys(work_.get(), workBytes_, unsorted(), unsorted() + count_, count_, bits_); }

 private:
  Long count_;
  int bits_;
  std::shared_ptr<std::byte> buffers_;
  size_t workBytes_ = 0;
  std::shared_ptr<std::byte> work_;
};

}  // namespace sd::cuda
