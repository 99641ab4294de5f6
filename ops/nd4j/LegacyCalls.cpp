#include "ops/nd4j/LegacyCalls.h"

#include <bit>

#include "libnd4j/Types.h"
#include "libnd4j/Views.h"
#include "ops/BuiltIns.h"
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

/// The output of a reduction may have any shape of the right length.
void executeReduction(const NumberedOp& meaning, ListView<const NDArray*> inputs, const Arguments& arguments,
                      NDArray& output, ListView<Long> extents) {
  // As in ND4J, the variance of one element is 0.
  const bool corrected = !arguments.b.empty() && arguments.b[0] && inputs[0]->lengthOf() > output.lengthOf();
  const Parameters parameters = meaning.form == Form::Formula
                                    ? Parameters(Arguments{.t = arguments.t, .i = arguments.i})
                                    : decodeNamed(*meaning.op, {.i = arguments.i, .b = {true, corrected}}, 1);
  if (output.extents() == extents || ShapeInfo(DataType::BOOL, extents).length() != output.lengthOf())
    return executeInto(*meaning.op, inputs, parameters, output, extents);
  if (output.isEmpty()) return;
  const std::optional<View> view = reshaped(output.shape(), extents);
  if (!view.has_value()) refuseOperandShape(output, extents);
  NDArray target = viewOf(output, *view);
  execute({*meaning.op, inputs, parameters}, {&target});
}

void executeDistances(const NumberedOp& meaning, const ArrayCall& call) {
  const bool isXLonger = call.x().lengthOf() >= call.y().lengthOf();
  const NDArray& longer = isXLonger ? call.x() : call.y();
  const NDArray& given = isXLonger ? call.y() : call.x();
  const NDArray other = given.lengthOf() == longer.lengthOf()
                            ? given.reshape(longer.extents())
                            : linedUp(given, collapsed(longer, call.arguments.i, false));
  executeReduction(meaning, {isXLonger ? &longer : &other, isXLonger ? &other : &longer}, call.arguments, call.z(),
                   collapsed(longer, call.arguments.i, true));
}

/// A matrix with a row for each slice along the dimensions.
NDArray slicesAsRows(const NDArray& x, ListView<Long> dimensions) {
  const NDArray ordered = viewOf(x, permuted(x.shape(), axesLast(dimensions, x.rankOf())));
  const auto lengthOf = [&](bool inDimensions) {
    return ShapeInfo(DataType::BOOL, collapsed(x, dimensions, inDimensions)).length();
  };
  return ordered.reshape({lengthOf(true), lengthOf(false)});
}

void executeForAllPairs(const NumberedOp& meaning, const ArrayCall& call) {
  // A formula's terms have an element for each element of each pair, so they are made for few rows at a time.
  constexpr Long kMostTerms = 1 << 19;
  const NDArray x = slicesAsRows(call.x(), call.arguments.i).expandDims(1);
  const NDArray y = slicesAsRows(call.y(), call.arguments.i).expandDims(0);
  if (x.sizeAt(2) != y.sizeAt(2))
    refuse("the slices of x have ", x.sizeAt(2), " elements, and those of y ", y.sizeAt(2));
  const Long rows = x.sizeAt(0);
  const NDArray all = NDArray::uninitialized(ShapeInfo(call.z().dataType(), {rows, y.sizeAt(1)}), call.z().device());
  NDArray z = withUnitAxesOf(call.z(), call.z().rankOf() < 2 ? call.z().extents() : all.extents());
  if (z.lengthOf() != all.lengthOf()) refuseOperandShape(z, all.extents());
  const Long most = std::max<Long>(kMostTerms / std::max<Long>(y.lengthOf(), 1), 1);
  for (Long first = 0; first < rows; first += most) {
    const Long count = std::min(most, rows - first);
    const NDArray some = x.slice(0, first, count);
    NDArray target = all.slice(0, first, count);
    executeReduction(meaning, {&some, &y}, {.t = call.arguments.t, .i = {2}}, target, {count, y.sizeAt(1), 1});
  }
  z.assign(all.reshape(z.extents()));
}

/// ND4J counts an array's places as they lie in memory if all its arrays are dense in 'f' order, and else in C order.
void executeRandom(const NumberedOp& meaning, const ArrayCall& call) {
  if (call.stream == nullptr) refuse("a random op needs a generator");
  if (!isFloat(call.z().dataType())) refuse("a random op writes floats, not ", call.z().dataType());
  std::vector<NDArray> arrays{call.z()};
  for (const NDArray* input : call.inputs) {
    const bool standsForNone = arrays.size() == 2 && input->buffer() == call.z().buffer();
    if (!standsForNone) arrays.push_back(*input);
  }
  const auto isLikeResult = [&](const NDArray& array) { return array.extents() == call.z().extents(); };
  const bool isFortran = std::ranges::all_of(
      arrays, [&](const NDArray& array) { return !isLikeResult(array) || array.shape().isDense('f'); });
  std::vector<const NDArray*> inputs;
  for (NDArray& array : arrays) {
    if (isFortran && isLikeResult(array)) array = viewOf(array, transposed(array.shape()));
    inputs.push_back(&array);
  }
  NDArray& z = arrays[0];
  if (z.isEmpty()) return call.stream->advance(0);
  const DrawingScope scope(*call.stream);
  if (meaning.form == Form::Trials) {
    const double trials = call.arguments.t.at(0);
    if (!(trials >= 0 && trials <= std::numeric_limits<int32_t>::max())) refuse("there cannot be ", trials, " trials");
    NDArray successes = NDArray::zeros(DataType::DOUBLE, z.extents()).cast(computeType(z.dataType())).to(z.device());
    inputs[0] = &successes;
    for (Long trial = 1; trial <= static_cast<Long>(trials); ++trial)
      execute({*meaning.op, inputs, Arguments{.t = call.arguments.t, .i = {trial}}}, {&successes});
    z.assign(successes);
  } else {
    execute({*meaning.op, inputs, Arguments{.t = call.arguments.t}}, {&z});
  }
  call.stream->advance(z.lengthOf());
}

/// Gives the two operands of a scalar, pairwise or broadcast op shapes that broadcast as the family means it.
void lineUp(Family family, NDArray& x, NDArray& y, ListView<Long> dimensions) {
  if (isScalarFamily(family)) {
    y = dimensions.empty() ? linedUp(y, {}) : withUnitAxesOf(y, collapsed(x, dimensions, true));
  } else if (!isBroadcastFamily(family)) {
    y = linedUp(y, x.extents());
  } else if (std::pair(x.lengthOf(), x.rankOf()) < std::pair(y.lengthOf(), y.rankOf())) {
    x = linedUp(x, collapsed(y, dimensions, false));
  } else {
    y = linedUp(y, collapsed(x, dimensions, false));
  }
}

void executeBinaryFormula(Family family, const OpDefinition& op, const ArrayCall& call) {
  NDArray x = call.x();
  NDArray y = call.y();
  if (x.isEmpty() || y.isEmpty()) return;
  lineUp(family, x, y, call.arguments.i);
  executeInto(op, {&x, &y}, Arguments{.t = call.arguments.t}, call.z(),
              broadcastShapes(PartialShape(x), PartialShape(y), x.dataType()).extents);
}

void executeTwoOperands(Number number, const ArrayCall& call) {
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
  if (family != Family::Scalar)
    return &meaning.op->schema() == &schemaOf<Arguments>() ? Arguments{.t = call.arguments.t} : Parameters();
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
  if (call.x().isEmpty()) return;
  // As in libnd4j, an output of another shape takes the elements in C order.
  const bool isReshaped =
      call.x().lengthOf() == call.z().lengthOf() && !sameButForUnitAxes(call.x().extents(), call.z().extents());
  std::optional<NDArray> reshapedX;
  const NDArray& x = isReshaped ? reshapedX.emplace(call.x().reshape(call.z().extents())) : call.x();
  if (meaning.form == Form::CompareAndSet && isFloat(x.dataType())) {
    if (const std::optional<schema::Clip> bounds = boundsOfCompareAndSet(call.arguments))
      return executeInto(builtIn(BuiltIn::clipbyvalue), {&x}, *bounds, call.z(), x.extents());
  }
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
  lineUp(number.family, x, y, dimensions);
  if (falseValue != nullptr && kernels.resultType == ResultType::Logical) {
    x = x != *falseValue;
    y = y != *falseValue;
  }
  if (z.extents() == x.extents() || z.lengthOf() != x.lengthOf() || x.lengthOf() < y.lengthOf())
    return applyBroadcast(kernels, x, y, z);
  NDArray target = withUnitAxesOf(z, x.extents());
  applyBroadcast(kernels, x, y, target);
}

void executeNumbered(Number number, const ArrayCall& call) {
  const NumberedOp meaning = meaningInCalls(number);
  if (meaning.op == nullptr) refuse("unsupported legacy op number ", number.number);
  if (number.family == Family::Random) return executeRandom(meaning, call);
  if (number.family == Family::AllPairs) return executeForAllPairs(meaning, call);
  if (number.family == Family::Reduce3) return executeDistances(meaning, call);
  if (isReductionFamily(number.family))
    return executeReduction(meaning, {&call.x()}, call.arguments, call.z(),
                            collapsed(call.x(), call.arguments.i, true));
  if (meaning.form == Form::ScaledSum) return executeScaledSum(*meaning.op, call);
  if (meaning.form == Form::Formula && meaning.op->descriptor().getNumberOfInputs() == 2)
    return executeBinaryFormula(number.family, *meaning.op, call);
  meaning.isBinary() ? executeTwoOperands(number, call) : executeOneOperand(number.family, meaning, call);
}

}  // namespace sd::ops::nd4j
