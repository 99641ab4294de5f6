// The conditions of ND4J's class Conditions, which its ops name by number.
#pragma once

#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "ops/formulas/Expression.h"

namespace sd::ops::nd4j {

enum class Condition {
  Near,
  NotNear,
  Less,
  Greater,
  AtMost,
  AtLeast,
  AbsLess,
  AbsGreater,
  Infinite,
  NaN,
  Equal,
  NotEqual,
  AbsAtLeast,
  AbsAtMost,
  Finite,
  NotFinite,
};

/// Where x meets the condition of that number. The tolerance is for Near and NotNear.
inline Expression meets(const Expression& x, double number, const ExpressionOrNumber& bound, double tolerance) {
  if (!(number >= 0 && number <= static_cast<double>(Condition::NotFinite))) refuse("there is no condition ", number);
  // The difference of two unsigned integers would wrap.
  const auto distance = [&] { return (x.as(isFloat(x.dataType()) ? x.dataType() : DataType::DOUBLE) - bound).abs(); };
  switch (static_cast<Condition>(static_cast<int>(number))) {
    case Condition::Near:
      return x == bound || distance() <= tolerance;
    case Condition::NotNear:
      return distance() > tolerance;
    case Condition::Less:
      return x < bound;
    case Condition::Greater:
      return x > bound;
    case Condition::AtMost:
      return x <= bound;
    case Condition::AtLeast:
      return x >= bound;
    case Condition::AbsLess:
      return x.abs() < bound;
    case Condition::AbsGreater:
      return x.abs() > bound;
    case Condition::Infinite:
      return x.isInfinite();
    case Condition::NaN:
      return x.isNaN();
    case Condition::Equal:
      return x == bound;
    case Condition::NotEqual:
      return x != bound;
    case Condition::AbsAtLeast:
      return x.abs() >= bound;
    case Condition::AbsAtMost:
      return x.abs() <= bound;
    case Condition::Finite:
      return x.isFinite();
    default:
      return x.isFinite().logicalNot();
  }
}

}  // namespace sd::ops::nd4j
