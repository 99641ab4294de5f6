// ND4J's legacy ops, which have a family and a number in place of a name.
#pragma once

#include "ops/OpDefinition.h"

namespace sd {
class BroadcastOpsTuple;
}

namespace sd::ops::nd4j {

enum class Family {
  TransformSame,
  TransformStrict,
  TransformFloat,
  TransformBool,
  TransformAny,
  Scalar,
  ScalarBool,
  Pairwise,
  PairwiseBool,
  Broadcast,
  BroadcastBool,
  ReduceSame,
  ReduceFloat,
  ReduceBool,
  Reduce3,
  SummaryStats,
};

struct Number {
  Family family;
  Long number;
};

/// The op that a number stands for, or null. In the scalar families, an op of one input takes the scalar as its first T
/// argument. A reduction takes its axes as I arguments, and keepDims as its first B argument.
const OpDefinition* opNumbered(Number number);

/// The number under which SameDiff's files hold an op, unless they hold it by name.
std::optional<Number> numberInFiles(const OpDefinition& op);

/// The op of two operands that a number of the scalar, pairwise or broadcast families stands for. Refuses any other.
const OpDefinition& binaryOpNumbered(Number number);

/// The op of the tuple's number for the family that serves two operands.
const OpDefinition& opFor(const BroadcastOpsTuple& tuple, const NDArray& x, const NDArray& y);

}  // namespace sd::ops::nd4j
