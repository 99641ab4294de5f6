// Formulas for ops that TensorFlow defines, and ND4J after it. They need no known extents.
#pragma once

#include "loops/kernels/IndexedRows.h"
#include "ops/formulas/Expression.h"

namespace sd::ops {

/// A segment reduction in x's type. The minimum or maximum of an empty segment is 0 if the ids are sorted, and else the
/// type's highest or lowest finite number.
Expression finiteSegments(Combination how, const Expression& x, const Expression& ids, const Expression& count,
                          bool isSorted);

/// The matrices, with zeros beyond so many diagonals below and above the main one. A negative count keeps all.
Expression bandOf(const Expression& x, const Expression& below, const Expression& above);
/// The matrices, with these vectors as their diagonals.
Expression withDiagonal(const Expression& x, const Expression& diagonals);

}  // namespace sd::ops
