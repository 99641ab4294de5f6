// NDArray's ops and operators.
#include "libnd4j/Types.h"
#include "loops/kernels/EagerLowering.h"
#include "ops/Eager.h"
#include "ops/ElementJobs.h"
#include "ops/MethodBodies.h"
#include "ops/nd4j/Numbers.h"
#include "sd/BroadcastOpsTuple.h"

namespace sd {

NDArray detail::arrayFor(const Operand& operand, const Operand& other, bool forArithmetic) {
  if (operand.array_ != nullptr) return *operand.array_;
  NDArray number(&operand.number_, ShapeInfo(operand.numberType_, {}));
  if (other.array_ == nullptr) return number;
  const DataType type = typeOfNumber(number, other.array_->dataType(), forArithmetic);
  return type == operand.numberType_ ? number : denseCopy(number, type, 'c');
}

template <>
struct detail::Dispatch<NDArray> {
  static NDArray apply(const ops::OpDefinition& op, ListView<const NDArray*> inputs,
                       const ops::Parameters& parameters) {
    ops::Results results;
    ops::evaluate({op, inputs, parameters}, true, results);
    for (int i = 0; i < results.size(); ++i) {
      if (results[i].has_value()) return std::move(*results[i]);
    }
    refuse(op.name(), " gives no output");
  }

  static std::vector<NDArray> applyForAll(const ops::OpDefinition& op, ListView<const NDArray*> inputs,
                                          const ops::Parameters& parameters) {
    ops::Results results;
    ops::evaluate({op, inputs, parameters}, true, results);
    std::vector<NDArray> all;
    all.reserve(results.size());
    for (int i = 0; i < results.size(); ++i) all.push_back(*results[i]);
    return all;
  }

  static NDArray combine(const ops::OpDefinition& op, const Operand& x, const Operand& y,
                         const ops::Parameters& parameters = {}) {
    if (x.array_ != nullptr && y.array_ != nullptr) return apply(op, {x.array_, y.array_}, parameters);
    const NDArray left = arrayFor(x, y, op.isArithmetic());
    const NDArray right = arrayFor(y, x, op.isArithmetic());
    NDArray z = apply(op, {&left, &right}, parameters);
    if (z.rankOf() != 0 || !op.isArithmetic() || !(isNarrowFloat(left.dataType()) || isNarrowFloat(right.dataType())))
      return z;
    // A number that went in as float32 must not widen the result.
    const DataType type = promote(arrayFor(x, y, false).dataType(), arrayFor(y, x, false).dataType());
    return type == z.dataType() ? z : z.cast(type);
  }
};

template class Methods<NDArray, Operand>;

namespace {

using ops::BuiltIn;

NDArray combine(BuiltIn op, const Operand& x, const Operand& y) {
  return detail::Dispatch<NDArray>::combine(ops::builtIn(op), x, y);
}

void combineInto(const Kernels& kernels, const NDArray& x, const Operand& y, NDArray& z) {
  applyBroadcast(kernels, x, detail::arrayFor(y, x, isArithmetic(kernels.resultType)), z);
}

NDArray& update(NDArray& x, BuiltIn op, const Operand& y) {
  combineInto(*ops::builtIn(op).elementLoops(), x, y, x);
  return x;
}

}  // namespace

NDArray NDArray::applyTrueBroadcast(const BroadcastOpsTuple& op, const Operand& other) const {
  return detail::Dispatch<NDArray>::combine(ops::nd4j::opFor(op, *this, detail::arrayFor(other, *this, false)), *this,
                                            other);
}

void NDArray::applyTrueBroadcast(const BroadcastOpsTuple& op, const Operand& other, NDArray& target) const {
  combineInto(op.kernelsFor(*this, detail::arrayFor(other, *this, false)), *this, other, target);
}

NDArray& NDArray::powi(const Operand& exponent) { return update(*this, BuiltIn::Pow, exponent); }
NDArray& NDArray::operator+=(const Operand& other) { return update(*this, BuiltIn::add, other); }
NDArray& NDArray::operator-=(const Operand& other) { return update(*this, BuiltIn::subtract, other); }
NDArray& NDArray::operator*=(const Operand& other) { return update(*this, BuiltIn::multiply, other); }
NDArray& NDArray::operator/=(const Operand& other) { return update(*this, BuiltIn::divide, other); }
NDArray& NDArray::operator%=(const Operand& other) { return update(*this, BuiltIn::mod, other); }

NDArray NDArray::operator-() const { return neg(); }

NDArray operator+(const Operand& x, const Operand& y) { return combine(BuiltIn::add, x, y); }
NDArray operator-(const Operand& x, const Operand& y) { return combine(BuiltIn::subtract, x, y); }
NDArray operator*(const Operand& x, const Operand& y) { return combine(BuiltIn::multiply, x, y); }
NDArray operator/(const Operand& x, const Operand& y) { return combine(BuiltIn::divide, x, y); }
NDArray operator%(const Operand& x, const Operand& y) { return combine(BuiltIn::mod, x, y); }
NDArray operator==(const Operand& x, const Operand& y) { return combine(BuiltIn::equals, x, y); }
NDArray operator!=(const Operand& x, const Operand& y) { return combine(BuiltIn::not_equals, x, y); }
NDArray operator<(const Operand& x, const Operand& y) { return combine(BuiltIn::less, x, y); }
NDArray operator<=(const Operand& x, const Operand& y) { return combine(BuiltIn::less_equal, x, y); }
NDArray operator>(const Operand& x, const Operand& y) { return combine(BuiltIn::greater, x, y); }
NDArray operator>=(const Operand& x, const Operand& y) { return combine(BuiltIn::greater_equal, x, y); }

}  // namespace sd
