// Arrays that follow from a few numbers.
#include <cmath>

#include "libnd4j/Refuse.h"
#include "ops/BuiltIns.h"
#include "ops/Eager.h"

namespace sd {

NDArray NDArray::ones(DataType type, ListView<Long> extents) {
  return uninitialized(ShapeInfo(type, extents)).assign(1);
}

NDArray NDArray::arange(DataType type, double start, double limit, double step) {
  ops::Results results;
  ops::evaluate(
      {ops::builtIn(ops::BuiltIn::range), {}, schema::Range{.bounds = {start, limit, step}, .resultType = type}}, false,
      results);
  return *results[0];
}

NDArray NDArray::linspace(DataType type, double first, double last, Long count) {
  if (count < 0) refuse("linspace cannot give ", count, " numbers");
  if (!std::isfinite(first) || !std::isfinite(last)) refuse("linspace needs finite ends, not ", first, " and ", last);
  const auto gaps = static_cast<double>(std::max<Long>(count - 1, 1));
  // In halves, the distance between the ends cannot overflow.
  NDArray numbers = arange(DataType::DOUBLE, 0, static_cast<double>(count));
  numbers *= (last / 2 - first / 2) / gaps;
  numbers += first / 2;
  numbers *= 2;
  if (count > 0) numbers.p(count - 1, last);
  if (count > 0) numbers.p(0, first);
  return type == DataType::DOUBLE ? numbers : numbers.cast(type);
}

NDArray NDArray::eye(DataType type, Long size) {
  NDArray matrix(type, {size, size});
  if (size > 0) matrix.view({size}, {size + 1}).assign(1);
  return matrix;
}

}  // namespace sd
