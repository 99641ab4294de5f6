#include "loops/kernels/PackedFactor.h"

#include <algorithm>
#include <cstring>

#include "libnd4j/Memory.h"
#include "libnd4j/Views.h"
#include "loops/cpu/products/ProductKernels.h"
#include "loops/kernels/EagerLowering.h"
#include "sd/NDArray.h"

namespace sd {
namespace {

/// Calls `visit(plain, packed)` on the whole strips, and then on the rest.
template <class Visit>
void forEachPart(const PackedFactor& factor, const NDArray& matrix, Visit visit) {
  const Long rows = matrix.sizeAt(0);
  const Long width = factor.stripColumns;
  const Long whole = matrix.sizeAt(1) / width;
  const ListView<Long> strides = matrix.strides();
  const auto visitStrips = [&](Long first, Long count, Long columns) {
    if (count == 0 || columns == 0) return;
    const ShapeInfo plain(matrix.dataType(), {count, rows, columns}, {width * strides[1], strides[0], strides[1]});
    visit(viewOf(matrix, {first * width * strides[1], plain}),
          NDArray(factor.strips.get() + first * rows * width * sizeOf(factor.type),
                  ShapeInfo(factor.type, {count, rows, columns}, {rows * width, width, 1})));
  };
  visitStrips(0, whole, width);
  visitStrips(whole, 1, matrix.sizeAt(1) % width);
}

}  // namespace

PackedFactor::PackedFactor(const NDArray& matrix, DataType computeType)
    : type(computeType),
      stripColumns(cpu::productKernelsFor(type).stripColumns),
      stripBytes(matrix.sizeAt(0) * stripColumns * sizeOf(type)),
      stripCount(divideUp(matrix.sizeAt(1), stripColumns)),
      strips(allocateHost(stripCount * stripBytes)) {
  std::memset(strips.get() + (stripCount - 1) * stripBytes, 0, stripBytes);
  forEachPart(*this, matrix, [](const NDArray& plain, const NDArray& packed) { copyArray(plain, packed); });
}

void PackedFactor::isFollowedBy(const PackedFactor& next) const {
  const auto address = reinterpret_cast<uintptr_t>(next.strips.get());
  if (nextStrips_ == address) return;
  nextStripBytes_ = next.stripBytes;
  nextStripCount_ = next.stripCount;
  nextStrips_ = address;
}

uintptr_t PackedFactor::startInNext(int thread, int count) const {
  const uintptr_t first = nextStrips_;
  return first == 0 ? 0 : first + nextStripCount_ * thread / count * nextStripBytes_;
}

void PackedFactor::unpackInto(const NDArray& matrix) const {
  forEachPart(*this, matrix, [](const NDArray& plain, const NDArray& packed) { copyArray(packed, plain); });
}

}  // namespace sd
