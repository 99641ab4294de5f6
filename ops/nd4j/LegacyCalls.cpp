#include "ops/nd4j/LegacyCalls.h"

#include <bit>

#include "libnd4j/Views.h"
#include "ops/Eager.h"
#include "ops/nd4j/Dialect.h"
#include "sd/Kernels.h"

namespace sd::ops::nd4j {
namespace {

[[noreturn]] void refuseOperandShape(const NDArray& array, ListView<Long> extents) {
  refuse("an operand has shape ", array.extents(), ", but must have shape ", extents);
}

/// The same elements under other extents. As in libnd4j, a vector may stand for any shape of its length.
NDArray linedUp(const NDArray& array, ListView<Long> extents) {
  const Long length = array.lengthOf();
  const bool flat = sameButForUnitAxes(array.extents(), {length}) || sameButForUnitAxes(extents, {length});
  if (!sameButForUnitAxes(array.extents(), extents) &&
      !(flat && ShapeInfo(array.dataType(), extents).length() == length)) {
    refuseOperandShape(array, extents);
  }
  const std::optional<View> view = reshaped(array.shape(), extents);
  return view.has_value() ? viewOf(array, *view) : array.reshape(extents);
}

/// The extents of `whole`, with 1 along each axis whose membership of `dimensions` is `inDimensions`.
AxisValues collapsed(const NDArray& whole, ListView<Long> dimensions, bool inDimensions) {
  const AxisSet named = axisSetOf(dimensions, whole.rankOf());
  AxisValues extents(whole.extents());
  for (int axis = 0; axis < whole.rankOf(); ++axis) {
    if (named[axis] == inDimensions) extents[axis] = 1;
  }
  return extents;
}

void executeInto(const OpDefinition& op, ListView<const NDArray*> inputs, const Parameters& parameters, NDArray& output,
                 ListView<Long> extents) {
  if (output.extents() == extents) return execute({op, inputs, parameters}, {&output});
  NDArray target = withUnitAxesOf(output, extents);
  execute({op, inputs, parameters}, {&target});
}

void executeReduction(const OpDefinition& op, const ArrayCall& call) {
  const bool corrected = !call.arguments.b.empty() && call.arguments.b[0];
  const Arguments keepingAxes{.i = call.arguments.i, .b = {true, corrected}};
  executeInto(op, call.inputs, decodeNamed(op, keepingAxes, static_cast<int>(call.inputs.size())), call.z(),
              collapsed(call.x(), call.arguments.i, true));
}

void executeOnSlices(Number number, const ArrayCall& call) {
  const NDArray scalars = withUnitAxesOf(call.y(), collapsed(call.x(), call.arguments.i, true));
  NDArray z = withUnitAxesOf(call.z(), call.x().extents());
  applyBroadcast(*binaryOpNumbered(number).elementLoops(), call.x(), scalars, z);
}

void executeTwoOperands(Number number, const ArrayCall& call) {
  if (isScalarFamily(number.family) && !call.arguments.i.empty()) return executeOnSlices(number, call);
  if (number.family != Family::PairwiseBool || call.arguments.t.empty())
    return executeBinary(number, call.x(), call.y(), call.z(), call.arguments.i, nullptr);
  // ND4J makes a long of the value, which then wraps in a narrower integer.
  const DataType type = call.x().dataType();
  const NDArray falseValue =
      NDArray::scalar(call.arguments.t[0]).cast(isFloat(type) ? type : DataType::INT64).cast(type);
  executeBinary(number, call.x(), call.y(), call.z(), {}, &falseValue);
}

void executeScaledSum(const OpDefinition& op, const ArrayCall& call) {
  const NDArray x = withUnitAxesOf(call.x(), call.z().extents());
  const NDArray y = withUnitAxesOf(call.y(), call.z().extents());
  execute({op, {&x, &y}, schema::Axpy{call.arguments.t.at(0)}}, call.outputs);
}

/// In the scalar family, the scalar is the op's first T argument.
Parameters unaryParameters(Family family, const NumberedOp& meaning, const ArrayCall& call) {
  if (meaning.form == Form::Cast) return schema::Cast{call.z().dataType()};
  if (meaning.form == Form::CompareAndSet) {
    const std::optional<schema::Clip> bounds = boundsOfCompareAndSet(call.arguments);
    if (!bounds.has_value()) refuse("sdops has CompareAndSet only where it clips");
    return *bounds;
  }
  if (family != Family::Scalar) return {};
  return decodeNamed(*meaning.op, {.t = {call.y().e<double>(0)}}, meaning.op->descriptor().getNumberOfInputs());
}

/// A broadcast view of a single 1. The float types have one at hand, which keeps small calls cheap.
NDArray onesLike(const NDArray& x) {
  const auto oneOf = [](DataType type) { return NDArray::scalar(1.0).cast(type); };
  // Never freed, so that other threads can still call ops while the process exits.
  static const auto& floats = *new std::array{oneOf(DataType::FLOAT32), oneOf(DataType::DOUBLE), oneOf(DataType::HALF),
                                              oneOf(DataType::BFLOAT16)};
  const auto* found = std::ranges::find(floats, x.dataType(), &NDArray::dataType);
  const NDArray one = (found == floats.end() ? oneOf(x.dataType()) : *found).to(x.device());
  return viewOf(one, broadcastView(one.shape(), x.extents()));
}

void executeOneOperand(Family family, const NumberedOp& meaning, const ArrayCall& call) {
  const NDArray& x = call.x();
  const Parameters parameters = unaryParameters(family, meaning, call);
  if (meaning.form != Form::WithOnes) return executeInto(*meaning.op, {&x}, parameters, call.z(), x.extents());
  const NDArray ones = onesLike(x);
  executeInto(*meaning.op, {&x, &ones}, parameters, call.z(), x.extents());
}

}  // namespace

NDArray withUnitAxesOf(const NDArray& array, ListView<Long> extents) {
  if (array.extents() == extents) return array;
  if (!sameButForUnitAxes(array.extents(), extents)) refuseOperandShape(array, extents);
  return viewOf(array, reshaped(array.shape(), extents).value());
}

std::optional<schema::Clip> boundsOfCompareAndSet(const Arguments& arguments) {
  enum : int { kBound, kNewValue, kTolerance, kMode, kCount };
  constexpr double kLessThan = 2;
  constexpr double kGreaterThan = 3;
  const ListView<double> t = arguments.t;
  if (t.size() != kCount || std::isnan(t[kBound]) ||
      std::bit_cast<Long>(t[kBound]) != std::bit_cast<Long>(t[kNewValue]))
    return std::nullopt;
  if (t[kMode] == kLessThan) return schema::Clip{.low = t[kBound]};
  if (t[kMode] == kGreaterThan) return schema::Clip{.high = t[kBound]};
  return std::nullopt;
}

void executeBinary(Number number, NDArray x, NDArray y, NDArray& z, ListView<Long> dimensions,
                   const NDArray* falseValue) {
  const Kernels& kernels = *binaryOpNumbered(number).elementLoops();
  if (x.isEmpty() || y.isEmpty()) return;
  if (!isBroadcastFamily(number.family)) {
    y = linedUp(y, isScalarFamily(number.family) ? ListView<Long>() : x.extents());
  } else if (std::pair(x.lengthOf(), x.rankOf()) < std::pair(y.lengthOf(), y.rankOf())) {
    x = linedUp(x, collapsed(y, dimensions, false));
  } else {
    y = linedUp(y, collapsed(x, dimensions, false));
  }
  if (falseValue != nullptr && kernels.resultType == ResultType::Logical) {
    x = x != *falseValue;
    y = y != *falseValue;
  }
  applyBroadcast(kernels, x, y, z);
}

void executeNumbered(Number number, const ArrayCall& call) {
  const NumberedOp meaning = meaningInCalls(number);
  if (meaning.op == nullptr) refuse("unsupported legacy op number ", number.number);
  if (isReductionFamily(number.family)) return executeReduction(*meaning.op, call);
  if (meaning.form == Form::ScaledSum) return executeScaledSum(*meaning.op, call);
  meaning.isBinary() ? executeTwoOperands(number, call) : executeOneOperand(number.family, meaning, call);
}

}  // namespace sd::ops::nd4j
