// The members of NDArray that copy, view or print elements.
#include <algorithm>
#include <ostream>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "libnd4j/WriteGuard.h"
#include "ops/BuiltIns.h"
#include "ops/Track.h"

namespace sd {
namespace {

/// Tracks `derived` like `base`, as the output of an op that would have given the same.
NDArray trackedLike(const NDArray& base, NDArray derived, ops::BuiltIn op, const Arguments& arguments) {
  ArrayInternals::trackOf(base)->record(ops::builtIn(op), {&base}, arguments, {&derived});
  return derived;
}

/// strided_slice's, for a range that has been checked.
Arguments sliceArguments(int axis, Long first, Long count, Long step) {
  if (count <= 1) step = 1;
  if (count == 0) first = 0;
  const Long end = first + count * step;
  const Long whole = (Long{1} << axis) - 1;
  std::vector<Long> all{whole, 0, end < 0 ? 2 * whole + 1 : whole, 0, 0};
  for (const Long own : {first, end, step}) {
    all.insert(all.end(), axis, 1);
    all.push_back(own);
  }
  return {.i = all};
}

template <class T>
void printFirst(std::ostream& out, const NDArray& array, Long count) {
  for (Long i = 0; i < count; ++i) out << (i == 0 ? "" : ", ") << array.e<T>(i);
}

}  // namespace

NDArray NDArray::permute(ListView<int> axes) const {
  if (axes.empty() && rankOf() > 0) refuse("axes [] do not permute ", shape_);
  return Methods::permute(axes);
}

NDArray NDArray::slice(int axis, Long first, Long count, Long step) const {
  NDArray part = viewOf(*this, sliced(shape_, axis, first, count, step));
  if (!isTracked()) return part;
  return trackedLike(*this, part, ops::BuiltIn::strided_slice,
                     sliceArguments(normalizeAxis(axis, rankOf()), first, count, step));
}

NDArray NDArray::reshape(ListView<Long> newExtents) const {
  const NDArray result = Methods::reshape(newExtents);
  // The op makes a view in more cases, but programs rely on a copy there.
  const bool promised = shape_.isDense() || sameButForUnitAxes(extents(), result.extents());
  return promised || result.buffer() != buffer() ? result : result.dup();
}

NDArray NDArray::dup(char order) const {
  NDArray copy = denseCopy(detach(), dataType(), order);
  return isTracked() ? trackedLike(*this, copy, ops::BuiltIn::cast, {.i = {static_cast<Long>(dataType())}}) : copy;
}

void NDArray::setElement(Long index, const NDArray& value) {
  if (isTracked()) requireWritable(*this);
  elementAt(index).assign(value);
}

NDArray NDArray::to(Device target) const {
  if (target == device_) return *this;
  if (isTracked()) refuseUnrecorded(*this);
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

std::ostream& operator<<(std::ostream& out, const NDArray& array) {
  constexpr Long kShown = 32;
  const Long count = std::min(array.lengthOf(), kShown);
  out << array.shape() << " {";
  if (isFloat(array.dataType())) {
    printFirst<double>(out, array, count);
  } else if (isSigned(array.dataType())) {
    printFirst<int64_t>(out, array, count);
  } else {
    printFirst<uint64_t>(out, array, count);
  }
  return out << (count < array.lengthOf() ? ", ...}" : "}");
}

}  // namespace sd
