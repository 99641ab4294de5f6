#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd {

class NDArray;

/// A product's right factor in the order in which the CPU's kernel reads it: strips of columns, each with all its rows
/// side by side. The last strip is filled up with zeros.
struct PackedFactor {
  /// From a matrix on the host, of any type and strides.
  PackedFactor(const NDArray& matrix, DataType computeType);

  void unpackInto(const NDArray& matrix) const;

  DataType type;
  Long stripColumns;
  Long stripBytes;
  Long stripCount;
  std::shared_ptr<std::byte> strips;

  /// Notes that `next` was used after this, so that a product on this can end by fetching the start of that.
  void isFollowedBy(const PackedFactor& next) const;
  /// Where one of `count` threads will start in it, or 0. It may be stale, and serves only to prefetch.
  uintptr_t startInNext(int thread, int count) const;

 private:
  mutable std::atomic<uintptr_t> nextStrips_ = 0;
  mutable std::atomic<Long> nextStripBytes_ = 0;
  mutable std::atomic<Long> nextStripCount_ = 0;
};

}  // namespace sd
