// The members of NDArray that copy, view or compare elements.
#include <algorithm>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/PendingWork.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "libnd4j/WriteGuard.h"
#include "loops/kernels/EagerLowering.h"
#include "ops/BuiltIns.h"
#include "ops/Track.h"

namespace sd {
namespace {

/// Tracks `derived` like `base`, as the output of an op that would have given the same.
NDArray trackedLike(const NDArray& base, NDArray derived, ops::BuiltIn op, const ops::Parameters& parameters) {
  ArrayInternals::trackOf(base)->record(ops::builtIn(op), {&base}, parameters, {&derived});
  return derived;
}

/// For a range that has been checked.
schema::StridedSlice sliceParameters(int axis, Long first, Long count, Long step) {
  if (count <= 1) step = 1;
  if (count == 0) first = 0;
  const Long end = first + count * step;
  const Long earlierAxes = (Long{1} << axis) - 1;
  const auto list = [&](Long own) {
    std::vector<Long> entries(axis, 1);
    entries.push_back(own);
    return entries;
  };
  return {.beginMask = earlierAxes,
          .endMask = end < 0 ? 2 * earlierAxes + 1 : earlierAxes,
          .begin = list(first),
          .end = list(end),
          .steps = list(step)};
}

}  // namespace

NDArray NDArray::slice(int axis, Long first, Long count, Long step) const {
  NDArray part = viewOf(*this, sliced(shape_, axis, first, count, step));
  if (!isTracked()) return part;
  return trackedLike(*this, part, ops::BuiltIn::strided_slice,
                     sliceParameters(normalizeAxis(axis, rankOf()), first, count, step));
}

NDArray NDArray::dup(char order) const {
  NDArray copy = denseCopy(detach(), dataType(), order);
  return isTracked() ? trackedLike(*this, copy, ops::BuiltIn::cast, schema::Cast{dataType()}) : copy;
}

void NDArray::setElement(Long index, const NDArray& value) {
  if (isTracked()) requireWritable(*this);
  elementAt(index).assign(value);
}

NDArray NDArray::to(Device target) const {
  if (target == device_) return *this;
  if (isTracked()) refuseUnrecorded(*this);
  if (!device_.isHost()) waitFor(*this);
  if (!shape_.isContiguous()) return dup(ordering()).to(target);
  // Not every pair of GPUs can reach each other's memory.
  if (!target.isHost() && !device_.isHost()) return to(Device::host()).to(target);
  NDArray moved = uninitialized(shape_, target);
  if (!isEmpty()) {
    deviceMemory().copy(target.isHost() ? device_ : target, buffer(), moved.buffer(), lengthOf() * sizeOf(dataType()));
  }
  return moved;
}

void NDArray::copyTo(DataType type, void* values) const {
  if (!isEmpty()) copyArray(detach().to(Device::host()), NDArray(values, ShapeInfo(type, extents())));
}

NDArray& NDArray::assign(const Operand& values) {
  const NDArray source = detail::arrayFor(values, *this, false);
  const PartialShape own(shape_);
  requireShape(own, broadcastShapes(own, PartialShape(source), dataType()), "the target");
  copyArray(source, *this);
  return *this;
}

bool NDArray::allClose(const NDArray& other, double relative, double absolute) const {
  if (extents() != other.extents() || lengthOf() != other.lengthOf()) return false;
  const NDArray x = detach().cast(DataType::DOUBLE);
  const NDArray y = other.detach().to(device_).cast(DataType::DOUBLE);
  const NDArray isNear = (x - y).abs() <= y.abs() * relative + absolute;
  return isNear.logicalAnd(y.isFinite()).logicalOr(x == y).all().e<bool>(0);
}

}  // namespace sd
