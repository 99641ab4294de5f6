#include "loops/kernels/PackedFactor.h"

#include "libnd4j/Memory.h"
#include "loops/cpu/products/ProductKernels.h"
#include "loops/kernels/EagerLowering.h"
#include "sd/NDArray.h"

namespace sd {
namespace {

ShapeInfo shapeOfStrips(const ShapeInfo& matrices, DataType type) {
  const Long width = cpu::productKernelsFor(type).stripColumns;
  std::vector<Long> extents(matrices.extents().begin(), matrices.extents().end());
  extents.insert(extents.begin() + 1, divideUp(std::exchange(extents.back(), width), width));
  return {type, extents};
}

/// Calls `visit(plain, packed)` on the whole strips, and then on the rest.
template <class Visit>
void forEachPart(const Tensor& matrices, const Tensor& strips, Visit visit) {
  const Long width = strips.extent(-1);
  const auto visitStrips = [&](Long first, Long count, Long columns) {
    if (count == 0 || columns == 0) return;
    const Tensor packed = strips.sliced(1, first, count).sliced(-1, 0, columns);
    std::vector<Long> strides(matrices.strides().begin(), matrices.strides().end());
    strides.insert(strides.begin() + 1, width * strides.back());
    visit(matrices.view({first * strides[1], ShapeInfo(matrices.dataType(), packed.extents(), strides)}), packed);
  };
  visitStrips(0, matrices.extent(-1) / width, width);
  visitStrips(matrices.extent(-1) / width, 1, matrices.extent(-1) % width);
}

void packInto(Lowering& lowering, const Tensor& matrices, const Tensor& strips) {
  const Long width = strips.extent(-1);
  if (const Long rest = matrices.extent(-1) % width; rest > 0)
    lowering.fill(strips.sliced(1, strips.extent(1) - 1, 1).sliced(-1, rest, width - rest), 0);
  forEachPart(matrices, strips, [&](const Tensor& plain, const Tensor& packed) { lowering.copy(plain, packed); });
}

}  // namespace

PackedFactor::PackedFactor(const NDArray& matrices, DataType computeType)
    : shape_(shapeOfStrips(matrices.shape(), computeType)),
      strips_(allocateHost(shape_.unpacked().length() * sizeOf(computeType))) {
  EagerLowering lowering(Device::host());
  packInto(lowering, Tensor(matrices), tensor());
}

Tensor PackedFactor::packed(Lowering& lowering, const Tensor& matrices, DataType computeType) {
  Tensor strips = lowering.temporary(shapeOfStrips(matrices.shape, computeType));
  packInto(lowering, matrices, strips);
  return strips;
}

void PackedFactor::unpackInto(const NDArray& matrices) const {
  EagerLowering lowering(Device::host());
  forEachPart(Tensor(matrices), tensor(), [&](const Tensor& plain, const Tensor& part) { lowering.copy(part, plain); });
}

Tensor PackedFactor::tensor() const {
  return {kAddressSpace, reinterpret_cast<intptr_t>(strips_.get()), Device::host(), shape_.unpacked()};
}

void PackedFactor::isFollowedBy(const PackedFactor& next) const {
  const auto address = reinterpret_cast<uintptr_t>(next.strips());
  if (nextStrips_ == address) return;
  nextStripBytes_ = next.shape_.strides()[1] * sizeOf(next.shape_.dataType());
  nextStripCount_ = next.shape_.extents()[1];
  nextStrips_ = address;
}

uintptr_t PackedFactor::startInNext(int thread, int count) const {
  const uintptr_t first = nextStrips_;
  return first == 0 ? 0 : first + nextStripCount_ * thread / count * nextStripBytes_;
}

}  // namespace sd
