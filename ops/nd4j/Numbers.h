// ND4J's legacy ops, which have a family and a number in place of a name.
#pragma once

#include "ops/OpDefinition.h"

namespace sd {
class BroadcastOpsTuple;
}

namespace sd::ops::nd4j {

/// org.sdops.nd4j.internal.Family has the same order.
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
  ReduceLong,
  IndexReduce,
  SummaryStats,
  Reduce3,
  AllPairs,  ///< Reduce3's numbers, for each slice of x with each of y
  Random,
};

constexpr bool isScalarFamily(Family family) { return family == Family::Scalar || family == Family::ScalarBool; }
constexpr bool isBroadcastFamily(Family family) {
  return family == Family::Broadcast || family == Family::BroadcastBool;
}
constexpr bool isReductionFamily(Family family) { return family >= Family::ReduceSame && family < Family::Random; }

/// Whether its ops give bools.
constexpr bool isBoolFamily(Family family) {
  return family == Family::TransformBool || family == Family::ScalarBool || family == Family::PairwiseBool ||
         family == Family::BroadcastBool || family == Family::ReduceBool;
}

struct Number {
  Family family;
  Long number;
};

/// The op that a number stands for, or null. In the scalar families, an op of one input takes the scalar as its first T
/// argument. A reduction takes its axes as I arguments, and keepDims as its first B argument.
const OpDefinition* opNumbered(Number number);

/// How a legacy call on arrays becomes a call of an op.
enum class Form {
  Plain,          ///< as for opNumbered
  WithOnes,       ///< the op's second input is ones, with which a `_bp` gives the derivative
  Cast,           ///< to the output's type
  CompareAndSet,  ///< as Formula, but a clip serves the extra arguments that make it one
  ScaledSum,      ///< the first extra argument is the factor of x
  Formula,        ///< the op takes the extra arguments as its T arguments, and a reduction's axes as its I arguments
  Trials,         ///< the op is one trial, and the first extra argument is their number
};

struct NumberedOp {
  /// Null if sdops has none for the number.
  const OpDefinition* op = nullptr;
  Form form = Form::Plain;
  /// How many extra arguments it reads. The C API has only a pointer to them.
  int extraCount = 0;

  /// Whether it is a function of two operands alone.
  bool isBinary() const { return form == Form::Plain && op->descriptor().getNumberOfInputs() == 2; }
};

/// What runs a call on arrays. It knows the numbers of opNumbered, and others that no node of a graph can stand for.
NumberedOp meaningInCalls(Number number);

/// The number under which SameDiff's files hold an op, unless they hold it by name.
std::optional<Number> numberInFiles(const OpDefinition& op);

/// The op of two operands that a number of the scalar, pairwise or broadcast families stands for. Refuses any other.
const OpDefinition& binaryOpNumbered(Number number);

/// The op of the tuple's number for the family that serves two operands.
const OpDefinition& opFor(const BroadcastOpsTuple& tuple, const NDArray& x, const NDArray& y);

}  // namespace sd::ops::nd4j
