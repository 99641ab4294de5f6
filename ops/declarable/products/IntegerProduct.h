#pragma once

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// The product of integers in int64, exact modulo 2^64. The factors' shapes must be complete.
///
/// A float64 product of integers is exact while its sums stay within 2^53. So each factor is cut into digits that are
/// short enough for that, and the digits' products are added up in int64. Small integers take one product.
Expression integerProduct(const Expression& x, const Expression& y, schema::MatMul parameters);

}  // namespace sd::ops
