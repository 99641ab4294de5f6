#pragma once

#include "sd/NDArray.h"

namespace sd::ops {

/// z = x y for integers, exact modulo 2^64. `transposes` are matmul's I arguments.
///
/// A float64 product of integers is exact while its sums stay within 2^53. So each factor is cut into digits that are
/// short enough for that, and the digits' products are added up in int64. Small integers take one product.
void multiplyIntegers(const NDArray& x, const NDArray& y, ListView<Long> transposes, const NDArray& z);

}  // namespace sd::ops
