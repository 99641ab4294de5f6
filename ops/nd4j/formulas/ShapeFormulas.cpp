// ND4J's ops that make arrays, give them other shapes, or pass them on.

#include <limits>

#include "libnd4j/Cast.h"
#include "libnd4j/Types.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

Expression filledLike(const ListCall& c, double value) {
  return call(BuiltIn::fill, {c[0].shapeOf()}, schema::Fill{value, c.dOr(c[0].dataType())});
}

/// An order is a character, as an I argument.
bool isFortranOrder(Long order) {
  if (order != 'c' && order != 'f') refuse("the order must be 'c' or 'f', not the character number ", order);
  return order == 'f';
}

/// Zeros. The I arguments are the order and the type.
Expression created(const ListCall& c) {
  const bool isFortran = isFortranOrder(c.i(0));
  const Expression shape = c[0].as(DataType::INT64).reshape({-1});
  const Expression zeros =
      call(BuiltIn::fill, {isFortran ? shape.reverse() : shape}, schema::Fill{0, c.typeOr(1, DataType::FLOAT32)});
  return isFortran ? zeros.transpose() : zeros;
}

Expression flattenedTogether(const ListCall& c) {
  const bool isFortran = isFortranOrder(c.i(0));
  std::vector<Expression> vectors;
  for (const Expression& input : c.inputs) vectors.push_back((isFortran ? input.transpose() : input).reshape({-1}));
  return call(BuiltIn::concat, vectors);
}

/// For each element of a matrix of that size, its column less its row.
Expression diagonalNumbers(const ListCall& c, Long rows, Long columns) {
  if (rows < 0 || columns < 0) refuse("a matrix cannot have ", rows, " rows and ", columns, " columns");
  return countingTo(c.integer(columns)) - countingTo(c.integer(rows)).expandDims(-1);
}

/// The I arguments are the rows, the columns, and the highest diagonal that has ones.
Expression lowerTriangleOfOnes(const ListCall& c) {
  return (diagonalNumbers(c, c.i(0), c.iOr(1, c.i(0))) <= c.integer(c.iOr(2, 0))).as(c.dOr(DataType::FLOAT32));
}

/// The rows, the columns and the batch's extents are inputs, or else I arguments, perhaps after minus the character of
/// an order. T argument 0 is the type's number.
Expression identityMatrices(const ListCall& c) {
  std::vector<Long> numbers;
  for (size_t i = 0; i < c.size(); ++i) std::ranges::copy(c.elements(i), std::back_inserter(numbers));
  if (c.size() == 0) numbers.assign(c.arguments.i.begin(), c.arguments.i.end());
  if (!numbers.empty() && (numbers[0] == -'c' || numbers[0] == -'f')) numbers.erase(numbers.begin());
  if (numbers.empty()) refuse("it lacks the number of rows");
  if (numbers.size() == 1) numbers.push_back(numbers[0]);
  const DataType type = dataTypeFromNumber(castValue<Long>(c.tOr(0, static_cast<int>(c.dOr(DataType::FLOAT32)))));
  const Expression matrix = (diagonalNumbers(c, numbers[0], numbers[1]) == 0).as(type);
  std::rotate(numbers.begin(), numbers.begin() + 2, numbers.end());
  return matrix.broadcastTo(numbers);
}

/// The ends and the count are inputs, or else two T arguments and an I argument.
Expression spacedNumbers(const ListCall& c) {
  const auto end = [&](size_t which) {
    return c.size() > 0 ? c[which].as(DataType::DOUBLE).sum() : c.real(c.t(which));
  };
  const DataType usual = c.size() > 0 ? floatType(c[0].dataType()) : DataType::FLOAT32;
  return evenlySpaced(end(0), end(1), c.integerOf(2, 0)).as(c.dOr(usual));
}

/// The I arguments are a type, and 1 for its highest number or 0 for its lowest. A float's lowest is its least normal.
Expression limitOfType(const ListCall& c) {
  const DataType type = dataTypeFromNumber(c.i(0));
  const bool isHighest = c.i(1) != 0;
  if (type == DataType::HALF) return c.real(isHighest ? 65504 : 0x1p-14).as(type);
  if (type == DataType::BFLOAT16) return c.real(isHighest ? 0x1.fep127 : 0x1p-126).as(type);
  if (type == DataType::FLOAT32) return c.real(isHighest ? 0x1.fffffep127 : 0x1p-126).as(type);
  if (type == DataType::DOUBLE) return c.real(isHighest ? std::numeric_limits<double>::max() : 0x1p-1022);
  if (type == DataType::BOOL) return c.integer(isHighest ? 1 : 0).as(type);
  // A cast to an integer saturates.
  return c.real(isHighest ? HUGE_VAL : -HUGE_VAL).as(type);
}

/// The inputs are a shape and axes, and B argument 0 keeps those as 1s.
Expression reducedShape(const ListCall& c) {
  const std::vector<Long> shape = c.elements(0);
  requireWithin(std::ssize(shape), 0, kMaxRank, "the rank");
  const AxisSet reduced = axisSetOf(c.axes(1), static_cast<int>(shape.size()));
  std::vector<Long> result;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!reduced[axis] || c.bOr(0, false)) result.push_back(reduced[axis] ? 1 : shape[axis]);
  }
  return integersBeside(c[0], result);
}

/// The shape to which two shapes broadcast.
Expression broadcastShape(const ListCall& c) {
  const auto shapeIn = [&](size_t input) { return PartialShape(ShapeInfo(DataType::BOOL, c.elements(input))); };
  return integersBeside(c[0], broadcastShapes(shapeIn(0), shapeIn(1), DataType::BOOL).extents).as(c[0].dataType());
}

/// Each further input is an index as CreateView writes it: its kind, two numbers that do not count, and its own.
Expression indexedView(const ListCall& c) {
  enum : Long { kPoint, kInterval, kAll, kNewAxis };
  Expression view = c[0];
  Long axis = 0;
  for (size_t input = 1; input < c.size(); ++input) {
    const std::vector<Long> numbers = c.elements(input);
    const Arguments lists{.i = numbers};
    const ListCall index{{}, lists};
    requireWithin(index.i(0), kPoint, kNewAxis, "the kind of index");
    if (index.i(0) == kPoint) {
      view = view.gather(c.integer(index.i(3)), axis);
      continue;
    }
    if (index.i(0) == kNewAxis) view = view.expandDims(axis);
    if (index.i(0) == kInterval) {
      const Expression end = c.integer(index.i(4)) + (index.i(6) > 0 ? 1 : 0);
      view = view.gather(c.integer(index.i(3)).rangeTo(end, c.integer(index.i(5))), axis);
    }
    ++axis;
  }
  return view;
}

/// A condition sends x to the first output if it is false, and else to the second. The other output has zeros.
Expressions switched(const ListCall& c) {
  const Expression condition = c[1].as(DataType::BOOL).reshape({});
  return {select(condition, 0, c[0]), select(condition, c[0], 0)};
}

Expressions shapesOfInputs(const ListCall& c) {
  Expressions shapes;
  for (const Expression& input : c.inputs) shapes.emplace_back(input.shapeOf());
  return shapes;
}

}  // namespace

std::vector<FormulaOp> defineShapeFormulas() {
  return {
      listedFormula("ones_as", {1}, SD_OF(filledLike(c, 1))),
      listedFormula("zeros_as", {1}, SD_OF(filledLike(c, 0))),
      listedFormula("create", {1}, created),
      listedFormula("tri", {0}, lowerTriangleOfOnes),
      listedFormula("eye", {0, 3}, identityMatrices),
      listedFormula("lin_space", {0, 3}, spacedNumbers),
      listedFormula("min_max_datatype", {0}, limitOfType),

      listedFormula("size_at", {1}, SD_OF(extentOf(c[0], c.i(0)))),
      listedFormula("rank", {1}, SD_OF(c[0].shapeOf().elementCount().as(DataType::INT32))),
      listedFormula("shapes_of", {-1, 0, -1}, shapesOfInputs),
      listedFormula("evaluate_reduction_shape", {2}, reducedShape),
      listedFormula("broadcast_dynamic_shape", {2}, broadcastShape),

      listedFormula("flatten", {-1}, flattenedTogether),
      listedFormula("flatten_2d", {1},
                    SD_OF(reshapedTo(c[0], {lengthBetween(c[0], 0, c.i(0)), lengthBetween(c[0], c.i(0))}))),
      listedFormula("set_shape", {2}, SD_OF(call(BuiltIn::reshape, c.inputs))),
      listedFormula("parallel_stack", {-1}, SD_OF(call(BuiltIn::stack, c.inputs))),
      listedFormula("create_view", {1, kAnyMore}, indexedView),

      listedFormula("expose", {-1, 0, -1}, SD_ALL_OF({c.inputs.begin(), c.inputs.end()})),
      listedFormula("identity_n", {-1, 0, -1}, SD_ALL_OF({c.inputs.begin(), c.inputs.end()})),
      listedFormula("Switch", {2, 0, 2}, switched),
      listedFormula("Assert", {1}, SD_OF(checked(c[0], c[0].as(DataType::BOOL), "the condition does not hold"))),
  };
}

}  // namespace sd::ops::nd4j
