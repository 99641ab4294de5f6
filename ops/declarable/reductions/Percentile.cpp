#include <cmath>
#include <cstdint>
#include <vector>

#include "libnd4j/Types.h"
#include "loops/kernels/Backend.h"
#include "loops/kernels/KernelArrays.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/reductions/ReducedAxes.h"

namespace sd::ops {
namespace {

enum class Interpolation { Lower, Higher, Nearest };

struct Options {
  double q;
  Interpolation interpolation;
  bool keepDims;
};

Options optionsOf(ListView<double> t) {
  const double q = t[0];
  const double interpolation = t.size() > 1 ? t[1] : 2;
  if (!(q >= 0 && q <= 100)) refuse("q must be from 0 to 100, not ", q);
  if (interpolation != 0 && interpolation != 1 && interpolation != 2)
    refuse("the interpolation must be 0 (lower), 1 (higher) or 2 (nearest), not ", interpolation);
  return {q, static_cast<Interpolation>(static_cast<int>(interpolation)), t.size() > 2 && t[2] != 0};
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
      if (axes.set()[axis] == reduced) order.push_back(axis);
    }
  }
  const DataType type = sizeOf(x.dataType()) >= 4 ? x.dataType()
                        : isFloat(x.dataType())   ? DataType::FLOAT32
                                                  : DataType::INT32;
  NDArray slices = x.permute(order);
  if (!suitsKernel(slices, type, x.device())) slices = denseCopy(slices, type, 'c');
  return slices.reshape({count, axes.sliceLength()});
}

class Percentile final : public BuiltInDefinition {
 public:
  explicit Percentile(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1, .tArguments = 1, .iArguments = -2}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    if (x.ranked && x.rank() == 0) refuse("the input must have rank 1 or more");
    outputs.emplace(ReducedAxes(x, call.arguments.i).result(x.type, optionsOf(call.arguments.t).keepDims));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    const NDArray& z = *lowering.outputs[0];
    if (z.isEmpty()) return;
    if (call.array(0).isEmpty()) refuse("an empty slice has no percentile");
    const ReducedAxes axes(call.inputs[0], call.arguments.i);
    const NDArray rows = slicesAsRows(call.array(0), axes, z.lengthOf());
    const NDArray selected = NDArray::uninitialized(ShapeInfo(rows.dataType(), {z.lengthOf()}), rows.device());
    backendFor(rows.device()).selectRank(rows, rankOf(optionsOf(call.arguments.t), axes.sliceLength()), selected);
    lowering.run(copyJob(selected.reshape(z.extents()), z));
  }
};

}  // namespace

Definition definePercentile(const OpRow& row) { return std::make_unique<Percentile>(row); }

}  // namespace sd::ops
