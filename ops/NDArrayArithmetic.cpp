// The members of NDArray that read or write elements, and its operators.
#include <algorithm>
#include <ostream>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "libnd4j/Track.h"
#include "libnd4j/Types.h"
#include "loops/Job.h"
#include "ops/Elementwise.h"
#include "ops/RowOps.h"
#include "sd/BroadcastOpsTuple.h"

namespace sd {
namespace {

/// Tracked operands go through the op, which records them.
NDArray evaluate(const Kernels& kernels, const NDArray& x, const NDArray& y) {
  if (!x.isTracked() && !y.isTracked()) return evaluateBroadcast(kernels, x, y);
  const auto [op, swaps] = ops::opOf(static_cast<FunctorId>(kernels.row));
  return *op->evaluate({swaps ? &y : &x, swaps ? &x : &y}).at(0);
}

NDArray combine(const Kernels& kernels, const Operand& x, const Operand& y) {
  const bool arithmetic = isArithmetic(kernels.resultType);
  const NDArray left = detail::beside(x, y, arithmetic);
  const NDArray right = detail::beside(y, x, arithmetic);
  NDArray z = evaluate(kernels, left, right);
  if (z.rankOf() != 0 || !(isNarrowFloat(left.dataType()) || isNarrowFloat(right.dataType()))) return z;
  // A number that went in as float32 must not widen the result.
  const DataType type =
      broadcastResult(detail::beside(x, y, false).shape(), detail::beside(y, x, false).shape(), kernels.resultType)
          .dataType();
  return type == z.dataType() ? z : z.cast(type);
}

NDArray combine(FunctorId row, const Operand& x, const Operand& y) { return combine(kernelsOf(row), x, y); }

void combineInto(const Kernels& kernels, const NDArray& x, const Operand& y, NDArray& z) {
  applyBroadcast(kernels, x, detail::beside(y, x, isArithmetic(kernels.resultType)), z);
}

NDArray& update(NDArray& x, FunctorId row, const Operand& y) {
  combineInto(kernelsOf(row), x, y, x);
  return x;
}

NDArray reduce(std::string_view op, const NDArray& x, ListView<Long> axes, bool keepDims) {
  return *ops::opNamed(op).evaluate({&x}, {}, axes, {keepDims}).at(0);
}

/// Whether an integer type can hold a whole number.
bool holds(DataType type, const NDArray& number) {
  const bool negative = isSigned(number.dataType()) && number.e<int64_t>(0) < 0;
  if (negative && !isSigned(type)) return false;
  const uint64_t digits = negative ? ~number.e<uint64_t>(0) : number.e<uint64_t>(0);
  return static_cast<int>(std::bit_width(digits)) <= 8 * sizeOf(type) - static_cast<int>(isSigned(type));
}

template <class T>
void printFirst(std::ostream& out, const NDArray& array, Long count) {
  for (Long i = 0; i < count; ++i) out << (i == 0 ? "" : ", ") << array.e<T>(i);
}

}  // namespace

DataType typeOfNumber(const NDArray& number, DataType beside, bool forArithmetic) {
  if (forArithmetic && isNarrowFloat(beside) && number.cast(beside).e<float>(0) != number.e<float>(0))
    return DataType::FLOAT32;
  const bool fits = isFloat(beside) || (isInteger(beside) && !isFloat(number.dataType()) && holds(beside, number));
  return fits ? beside : number.dataType();
}

NDArray detail::beside(const Operand& operand, const Operand& other, bool forArithmetic) {
  if (operand.array_ != nullptr) return *operand.array_;
  NDArray number(&operand.number_, ShapeInfo(operand.numberType_, {}));
  if (other.array_ == nullptr) return number;
  const DataType type = typeOfNumber(number, other.array_->dataType(), forArithmetic);
  return type == operand.numberType_ ? number : number.cast(type);
}

NDArray NDArray::reshape(ListView<Long> newExtents) const {
  const ShapeInfo dense(dataType(), newExtents);
  if (dense.length() != lengthOf()) refuse(shape_, " cannot be reshaped to ", newExtents);
  if (isTracked()) {
    return trackedLike(*this, detach().reshape(newExtents),
                       [dense](const NDArray& other) { return other.reshape(dense.extents()); });
  }
  if (shape_.isDense()) return view(newExtents, dense.strides());
  if (!sameButForUnitAxes(extents(), newExtents)) return dup().view(newExtents, dense.strides());
  AxisValues newStrides;
  int own = 0;
  for (const Long extent : newExtents) {
    while (extent != 1 && extents()[own] == 1) ++own;
    newStrides.push_back(extent == 1 ? 1 : strides()[own++]);
  }
  return view(newExtents, newStrides);
}

NDArray NDArray::dup(char order) const {
  return trackedLike(*this, denseCopy(detach(), dataType(), order), std::identity());
}

NDArray NDArray::cast(DataType type) const {
  NDArray copy = denseCopy(detach(), type, ordering());
  return isFloat(type) ? trackedLike(*this, copy, std::identity()) : copy;
}

NDArray NDArray::sum(ListView<Long> axes, bool keepDims) const { return reduce("reduce_sum", *this, axes, keepDims); }

NDArray NDArray::mean(ListView<Long> axes, bool keepDims) const { return reduce("reduce_mean", *this, axes, keepDims); }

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
  const NDArray source = detail::beside(values, *this, false);
  requireShape(shape_, broadcastShapes(shape_, source.shape(), dataType()), "the target");
  copyArray(source, *this);
  return *this;
}

NDArray NDArray::applyTrueBroadcast(const BroadcastOpsTuple& op, const Operand& other) const {
  return combine(op.kernelsFor(*this, detail::beside(other, *this, false)), *this, other);
}

void NDArray::applyTrueBroadcast(const BroadcastOpsTuple& op, const Operand& other, NDArray& target) const {
  combineInto(op.kernelsFor(*this, detail::beside(other, *this, false)), *this, other, target);
}

NDArray NDArray::pow(const Operand& exponent) const { return combine(FunctorId::Pow, *this, exponent); }
NDArray& NDArray::powi(const Operand& exponent) { return update(*this, FunctorId::Pow, exponent); }

NDArray& NDArray::operator+=(const Operand& other) { return update(*this, FunctorId::Add, other); }
NDArray& NDArray::operator-=(const Operand& other) { return update(*this, FunctorId::Subtract, other); }
NDArray& NDArray::operator*=(const Operand& other) { return update(*this, FunctorId::Multiply, other); }
NDArray& NDArray::operator/=(const Operand& other) { return update(*this, FunctorId::Divide, other); }
NDArray& NDArray::operator%=(const Operand& other) { return update(*this, FunctorId::Mod, other); }

NDArray NDArray::operator-() const {
  if (isTracked()) return *ops::opNamed("neg").evaluate({this}).at(0);
  NDArray negated = uninitialized(shape_, device_);
  runForward(kernelsOf(FunctorId::Neg), {this}, negated);
  return negated;
}

NDArray operator+(const Operand& x, const Operand& y) { return combine(FunctorId::Add, x, y); }
NDArray operator-(const Operand& x, const Operand& y) { return combine(FunctorId::Subtract, x, y); }
NDArray operator*(const Operand& x, const Operand& y) { return combine(FunctorId::Multiply, x, y); }
NDArray operator/(const Operand& x, const Operand& y) { return combine(FunctorId::Divide, x, y); }
NDArray operator%(const Operand& x, const Operand& y) { return combine(FunctorId::Mod, x, y); }
NDArray operator==(const Operand& x, const Operand& y) { return combine(FunctorId::EqualTo, x, y); }
NDArray operator!=(const Operand& x, const Operand& y) { return combine(FunctorId::NotEqualTo, x, y); }
NDArray operator<(const Operand& x, const Operand& y) { return combine(FunctorId::LessThan, x, y); }
NDArray operator<=(const Operand& x, const Operand& y) { return combine(FunctorId::LessThanOrEqual, x, y); }
NDArray operator>(const Operand& x, const Operand& y) { return combine(FunctorId::GreaterThan, x, y); }
NDArray operator>=(const Operand& x, const Operand& y) { return combine(FunctorId::GreaterThanOrEqual, x, y); }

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
