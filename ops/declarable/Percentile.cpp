#include <cmath>
#include <cstdint>
#include <vector>

#include "libnd4j/Types.h"
#include "loops/Backend.h"
#include "ops/declarable/ReducedAxes.h"
#include "sd/Ops.h"

#if NOT_EXCLUDED(OP_percentile)
namespace sd::ops {
namespace {

enum class Interpolation { Lower, Higher, Nearest };

struct Options {
  double q;
  Interpolation interpolation;
  bool keepDims;
};

Options optionsOf(const graph::Context& block) {
  const size_t count = block.getTArguments()->size();
  const double q = T_ARG(0);
  const double interpolation = count > 1 ? T_ARG(1) : 2;
  REQUIRE_TRUE(q >= 0 && q <= 100, 0, "q must be from 0 to 100, not %g", q);
  REQUIRE_TRUE(interpolation == 0 || interpolation == 1 || interpolation == 2, 0,
               "the interpolation must be 0 (lower), 1 (higher) or 2 (nearest), not %g", interpolation);
  return {q, static_cast<Interpolation>(static_cast<int>(interpolation)), count > 2 && T_ARG(2) != 0};
}

/// q (length - 1) / 100, rounded as asked. It is worked out in integers, since floats can land on the wrong side.
Long rankOf(const Options& options, Long length) {
  // Any q below this gives a rank below 1/2 at every length.
  constexpr double kNegligible = 0x1p-60;
  const double q = options.q > 0 ? std::max(options.q, kNegligible) : 0;
  int exponent = 0;
  const auto digits = static_cast<uint64_t>(std::ldexp(std::frexp(q, &exponent), 53));
  const __uint128_t numerator = __uint128_t{digits} * static_cast<uint64_t>(length - 1);
  const __uint128_t denominator = __uint128_t{100} << (53 - exponent);
  const __uint128_t rest = numerator % denominator;
  const bool roundsUp = options.interpolation == Interpolation::Higher
                            ? rest > 0
                            : options.interpolation == Interpolation::Nearest && 2 * rest > denominator;
  return static_cast<Long>(numerator / denominator) + static_cast<Long>(roundsUp);
}

/// The slices as the rows of a dense matrix of elements with at least 4 bytes: a view if x is already so.
NDArray slicesAsRows(const NDArray& x, const ReducedAxes& axes, Long count) {
  std::vector<int> order;
  for (const bool reduced : {false, true}) {
    for (int axis = 0; axis < x.rankOf(); ++axis) {
      if (axes.contains(axis) == reduced) order.push_back(axis);
    }
  }
  const DataType type = sizeOf(x.dataType()) >= 4 ? x.dataType()
                        : isFloat(x.dataType())   ? DataType::FLOAT32
                                                  : DataType::INT32;
  NDArray slices = x.permute(order);
  const bool aligned = reinterpret_cast<uintptr_t>(x.buffer()) % sizeOf(type) == 0;
  if (type != x.dataType() || !slices.shape().isDense() || !aligned) slices = denseCopy(slices, type, 'c');
  return slices.reshape({count, axes.sliceLength()});
}

}  // namespace

CUSTOM_OP_IMPL(percentile, 1, 1, false, 1, -2) {
  const NDArray& x = *INPUT_VARIABLE(0);
  const NDArray& z = *OUTPUT_VARIABLE(0);
  if (z.isEmpty()) return Status::OK();
  REQUIRE_TRUE(!x.isEmpty(), 0, "an empty slice has no percentile");
  const ReducedAxes axes(x.shape(), *block.getIArguments());
  const NDArray rows = slicesAsRows(x, axes, z.lengthOf());
  const NDArray selected = NDArray::uninitialized(ShapeInfo(rows.dataType(), {z.lengthOf()}), rows.device());
  backendFor(rows.device()).selectRank(rows, rankOf(optionsOf(block), axes.sliceLength()), selected);
  copyArray(selected.reshape(z.extents()), z);
  return Status::OK();
}

DECLARE_SHAPE_FN(percentile) {
  const ShapeInfo& x = inputShape->shape(0);
  REQUIRE_TRUE(x.rank() > 0, 0, "the input must have rank 1 or more");
  return SHAPELIST(
      ShapeInfo(x.dataType(), ReducedAxes(x, *block.getIArguments()).resultExtents(optionsOf(block).keepDims)));
}

DECLARE_TYPES(percentile) {}

}  // namespace sd::ops
#endif
