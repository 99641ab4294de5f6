#pragma once

#include <cstddef>

#include "libnd4j/Shapes.h"
#include "loops/kernels/PackedFactor.h"
#include "loops/kernels/PostOps.h"

namespace sd {

namespace cpu {
struct ByteProduct;
}

/// One matrix of each product in a batch. Strides count elements, and none is negative.
struct Matrices {
  std::byte* data;
  /// Whether its columns are dense, and not its rows.
  bool transposed;
  /// From one dense row or column to the next: at least their length, and below 2^31 on a GPU.
  Long leading;
  AxisValues batchStrides;

  Long rowStride() const { return transposed ? 1 : leading; }
  Long columnStride() const { return transposed ? leading : 1; }
};

/// Work on a product's result that is best done while that is in the cache.
class Epilogue {
 public:
  /// Of c, whose rows are numbered through its batch.
  struct Block {
    Long firstRow;
    Long rows;
    Long firstColumn;
    Long columns;
  };

  explicit Epilogue(bool prefers) : prefersWholeRows(prefers) {}
  Epilogue(const Epilogue&) = delete;
  Epilogue& operator=(const Epilogue&) = delete;

  const bool prefersWholeRows;

  /// Any thread may call it. A product gives it all of c or nothing, and whole rows always or never.
  virtual void finish(const Block& block) = 0;

 protected:
  ~Epilogue() = default;
};

/// Left factors that are not in memory as matrices, such as the patches of a convolution.
class GatheredFactor {
 public:
  /// Writes a block of the factor at that index of the batch, with its dense rows or columns `leading` elements apart.
  virtual void gather(Long index, const Epilogue::Block& block, std::byte* target, Long leading) const = 0;

 protected:
  ~GatheredFactor() = default;
};

/// c = alpha a b + beta c, for each index of the batch. a is m by k, b is k by n, and none of the three is 0. All are
/// aligned, and on a CPU of `type`: float32 or float64. c is not transposed, overlaps nothing, and is not read if beta
/// is 0.
struct Products {
  DataType type;
  AxisValues batch;
  Long m;
  Long n;
  Long k;
  Matrices a;
  Matrices b;
  Matrices c;
  double alpha;
  double beta;

  // The rest is only for a CPU.

  /// With this, a has no data.
  const GatheredFactor* gatheredA = nullptr;
  /// A packed b has the strips of a PackedFactor in place of data, and its batch strides count matrices. If a weight
  /// keeps the strips, that is `packedB`. With words, k counts those, and a is gathered.
  bool isPacked = false;
  const std::byte* stripsOfB = nullptr;
  const PackedFactor* packedB = nullptr;
  WeightFormat format = formatOf(type, type);
  /// For ByteQuads, whose `type` is float32 whatever c's is.
  const cpu::ByteProduct* bytes = nullptr;
  ListView<PostOp> postOps = {};
  /// Whether the post-ops see the matrices of a batch side by side, and not one below the other.
  bool isSideBySide = false;
  Epilogue* epilogue = nullptr;

  Long count() const {
    Long all = 1;
    for (const Long extent : batch) all *= extent;
    return all;
  }

  /// The offset of the matrix at a C-order index of the batch, in elements.
  Long offsetOf(const Matrices& matrices, Long index) const {
    Long offset = 0;
    for (int axis = batch.size(); axis-- > 0; index /= batch[axis])
      offset += index % batch[axis] * matrices.batchStrides[axis];
    return offset;
  }

  std::byte* start(const Matrices& matrices, Long index) const {
    return matrices.data + offsetOf(matrices, index) * sizeOf(type);
  }
};

}  // namespace sd
