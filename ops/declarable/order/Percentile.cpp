// The ops that select an element of each slice by its rank: percentile and order_statistic.

#include <cmath>
#include <cstdint>
#include <vector>

#include "libnd4j/Types.h"
#include "loops/kernels/OrderKeys.h"
#include "loops/kernels/SelectRank.h"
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

Options optionsOf(const Call& call) {
  const auto& [q, interpolation, keepDims, axes] = call.as<schema::Percentile>();
  if (!(q >= 0 && q <= 100)) refuse("q must be from 0 to 100, not ", q);
  if (interpolation != 0 && interpolation != 1 && interpolation != 2)
    refuse("the interpolation must be 0 (lower), 1 (higher) or 2 (nearest), not ", interpolation);
  return {q, static_cast<Interpolation>(static_cast<int>(interpolation)), keepDims};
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

/// Writes the element of that rank in each slice.
void lowerSelection(const BoundCall& call, const ReducedAxes& axes, Long rank) {
  const Tensor& x = call.input(0);
  AxisValues order;
  for (const bool reduced : {false, true}) {
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (axes.set()[axis] == reduced) order.push_back(axis);
    }
  }
  const SelectRank kernel{orderingType(x.dataType()), call.output().length(), axes.sliceLength(), rank};
  call.lowering.run(kernel, {x.permuted(order)}, {call.output()});
}

class OrderStatistic final : public BuiltInDefinition {
 public:
  explicit OrderStatistic(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(
        ReducedAxes(call.inputs[0], call.as<schema::OrderStatistic>().axes).result(call.inputs[0].type, true));
  }

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::OrderStatistic>();
    if (call.output().isEmpty()) return;
    const ReducedAxes axes(call.inputs[0], p.axes);
    requireWithin(p.rank, 0, axes.sliceLength() - 1, "the rank");
    lowerSelection(call, axes, p.rank);
  }

  Flow flow() const override { return Flow::Gradient; }
  bool gradientReadsOutputs() const override { return true; }

  void gradient(Backward& backward) const override {
    const auto total = [&](const Expression& terms) {
      return terms.sum(backward.parameters.as<schema::OrderStatistic>().axes, true);
    };
    backward.gradients[0] = sharedAmongTies(backward.inputs[0], *backward.outputs[0], backward.g(), total);
  }
};

class Percentile final : public BuiltInDefinition {
 public:
  explicit Percentile(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    if (x.ranked && x.rank() == 0) refuse("the input must have rank 1 or more");
    outputs.emplace(ReducedAxes(x, call.as<schema::Percentile>().axes).result(x.type, optionsOf(call).keepDims));
  }

  void lower(const BoundCall& call) const override {
    if (call.output().isEmpty()) return;
    if (call.input(0).isEmpty()) refuse("an empty slice has no percentile");
    const ReducedAxes axes(call.inputs[0], call.as<schema::Percentile>().axes);
    lowerSelection(call, axes, rankOf(optionsOf(call), axes.sliceLength()));
  }
};

}  // namespace

Definition defineOrderStatistic(const OpRow& row) { return std::make_unique<OrderStatistic>(row); }
Definition definePercentile(const OpRow& row) { return std::make_unique<Percentile>(row); }

}  // namespace sd::ops
