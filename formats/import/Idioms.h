// The phrases that the rules of both formats share. They need no rank and no elements: what is known is folded later.
#pragma once

#include "formats/import/Rule.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::importers {

inline constexpr DataType kIndex = DataType::INT64;

/// Its integers, if they are known by now.
std::optional<std::vector<Long>> knownIntegers(const Expression& list);

Expression shapeOf(const Expression& x);
Expression rankOf(const Expression& x);
Expression filledLike(const Expression& x, const NDArray& value);

/// The list, or `otherwise` if that is not given or is empty.
Expression unlessEmpty(const std::optional<Expression>& list, const Expression& otherwise);
/// Whether the list is known, by now, to name no axis of x twice.
bool namesDistinctAxes(const Expression& axes, const Expression& x);
/// A list that names each of those axes of x once.
Expression distinctAxes(const Expression& axes, const Expression& x);

/// The rule's op, over the node's inputs from left to right.
Outputs foldInputs(const Node& n);

/// The rule's scan, with the attributes `exclusive` and `reverse`.
Outputs runningTotals(const Node& n);
/// The attribute `equation` on the node's inputs, in their type.
Outputs sumOfProducts(const Node& n);

/// In the factors' type. Integers are multiplied exactly, and wrap.
Expression product(const Expression& x, const Expression& y, bool transposesX = false, bool transposesY = false,
                   double alpha = 1);

/// A reduction, or `reverse`, with a result in x's type. Where sdops takes no axes for all, this takes them for none.
Expression overAxes(BuiltIn op, const Expression& x, const Expression& axes, bool keepDims);
/// Without `axes`, over all.
Expression reduced(BuiltIn op, const Expression& x, const std::optional<Expression>& axes, bool keepDims);

/// The floats start + i step for each i below `count`. The node's inputs are a start, a limit and a step.
Expression floatRange(const Node& n, const Expression& count);
Expression oneHot(const Expression& indices, const Expression& depth, Long axis, const Expression& on,
                  const Expression& off);

}  // namespace sd::importers
