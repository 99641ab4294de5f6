// The legacy calls that the drop-in takes.
#include "ops/BuiltIns.h"
#include "ops/nd4j/DropIn.h"
#include "ops/nd4j/LegacyCalls.h"

namespace sd::ops::nd4j {
namespace {

/// At equal ranks ND4J ignores the dimensions. Says whether the shapes alone broadcast, and along other axes.
bool broadcastsOtherwise(const NDArray& x, const NDArray& y, ListView<Long> dimensions) {
  const int rank = x.rankOf();
  if (y.rankOf() != rank) return false;
  bool spansOtherAxis = false;
  for (int axis = 0; axis < rank; ++axis) {
    const Long shorter = std::min(x.sizeAt(axis), y.sizeAt(axis));
    const Long longer = std::max(x.sizeAt(axis), y.sizeAt(axis));
    if (shorter != longer && shorter != 1 && longer != 1) return false;
    const bool isNamed =
        std::ranges::any_of(dimensions, [&](Long named) { return (named % rank + rank) % rank == axis; });
    spansOtherAxis = spansOtherAxis || (!isNamed && shorter > 1);
  }
  return spansOtherAxis;
}

/// The calls that addRowVector and its kin make.
bool isRowOrColumnVectorOp(Family family, const OpDefinition& op, const ArrayCall& call) {
  using enum BuiltIn;
  constexpr std::array kOps{add, subtract, multiply, divide, reversedivide, reversesubtract, assign};
  const ListView<Long> axes = call.arguments.i;
  return family == Family::Scalar && call.x().rankOf() == 2 && !call.x().isEmpty() && axes.size() == 1 &&
         (axes[0] == 0 || axes[0] == 1) && std::ranges::any_of(kOps, [&](BuiltIn one) { return &builtIn(one) == &op; });
}

bool takesBinary(Family family, const OpDefinition& op, const ArrayCall& call) {
  if (isScalarFamily(family) && !call.arguments.i.empty()) return isRowOrColumnVectorOp(family, op, call);
  return !isBroadcastFamily(family) || !broadcastsOtherwise(call.x(), call.y(), call.arguments.i);
}

}  // namespace

bool dropInTakes(Number number) {
  const auto [op, form, extraCount] = meaningInCalls(number);
  if (op == nullptr || op == &builtIn(BuiltIn::identity) || op == &builtIn(BuiltIn::boolean_not)) return false;
  const bool isFormula = &op->schema() == &schemaOf<Arguments>() && form != Form::CompareAndSet;
  return !isFormula && number.family != Family::ReduceBool && number.family != Family::IndexReduce;
}

bool dropInTakes(Number number, const ArrayCall& call) {
  if (!dropInTakes(number)) return false;
  const NumberedOp meaning = meaningInCalls(number);
  const DataType type = call.x().dataType();
  const bool isEmpty = call.x().isEmpty() || call.z().isEmpty();
  if (!meaning.isBinary() && !isReductionFamily(number.family) &&
      !sameButForUnitAxes(call.x().extents(), call.z().extents()))
    return false;
  // Out of range, ND4J's integers wrap, and sdops's saturate.
  if (meaning.form == Form::Cast) return !isEmpty && !(isFloat(type) && isInteger(call.z().dataType()));

  // ND4J may have cut y to x's type by now, and relies on its native code to refuse mixed types.
  if (call.inputs.back()->dataType() != type) return false;
  if (call.z().dataType() != (isBoolFamily(number.family) ? DataType::BOOL : type)) return false;
  if (meaning.isBinary()) return takesBinary(number.family, *meaning.op, call);

  if (!isFloat(type) || isEmpty) return false;
  // ND4J has its own answers for slices of one element.
  if (isReductionFamily(number.family)) return call.z().lengthOf() < call.x().lengthOf();
  if (meaning.form == Form::CompareAndSet) return boundsOfCompareAndSet(call.arguments).has_value();
  return meaning.form == Form::ScaledSum ? !call.arguments.t.empty() : call.arguments.i.empty();
}

}  // namespace sd::ops::nd4j
