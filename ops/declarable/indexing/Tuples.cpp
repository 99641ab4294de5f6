// The ops whose indices are tuples. The indices are [batch..., picks..., depth], and x is [batch..., depth axes,
// slice...]. Each op numbers the slices, and then gathers or scatters along one axis.

#include <numeric>

#include "libnd4j/Types.h"
#include "loops/kernels/SliceNumbers.h"
#include "ops/declarable/ShapedFormula.h"
#include "ops/declarable/indexing/Places.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

/// The shape of the slices that the tuples name.
PartialShape slicesNamedBy(const Call& call, Long batchAxes) {
  const PartialShape& x = call.inputs[0];
  const PartialShape& indices = call.inputs[1];
  if (!isInteger(indices.type) || (indices.ranked && indices.rank() == 0))
    refuse("the indices must be integers with at least one axis, not ", indices);
  if (!x.ranked || !indices.ranked || indices.extents[indices.rank() - 1] == kUnknown)
    return PartialShape::unranked(x.type);
  requireWithin(batchAxes, 0, std::min(x.rank(), indices.rank() - 1), "the number of batch axes");
  PartialShape shape(x.type, ListView<Long>(indices.extents).first(indices.rank() - 1));
  const Long depth = indices.extents[indices.rank() - 1];
  requireWithin(depth, 0, x.rank() - batchAxes, "the indices' last extent");
  for (int axis = 0; axis < batchAxes; ++axis) {
    if (shape.extents[axis] == kUnknown) shape.extents[axis] = x.extents[axis];
    if (x.extents[axis] != kUnknown && x.extents[axis] != shape.extents[axis])
      refuse("the array and the indices differ along batch axis ", axis);
  }
  if (shape.rank() + x.rank() - batchAxes - depth > kMaxRank)
    refuse("the result would have more than ", kMaxRank, " axes");
  for (const Long extent : ListView<Long>(x.extents).subspan(batchAxes + depth)) shape.extents.push_back(extent);
  return shape;
}

/// x's extents, with the axes that the tuples name merged into one.
AxisValues mergedExtents(ListView<Long> x, ListView<Long> indices, Long batchAxes) {
  const Long named = batchAxes + indices.back();
  AxisValues merged({std::accumulate(x.begin(), x.begin() + named, Long{1}, std::multiplies())});
  for (const Long extent : x.subspan(named)) merged.push_back(extent);
  return merged;
}

/// Each index looks its share of the slice's number up, which checks it against its own axis.
Expression sliceNumbers(ListView<Expression> inputs, const schema::GatherNd& p) {
  const AxisValues extents = knownExtents(inputs[0]);
  const AxisValues all = knownExtents(inputs[1]);
  const std::vector<Expression> indices = all[all.size() - 1] == 0 ? std::vector<Expression>() : inputs[1].unstack(-1);
  Expression numbers = integerBeside(inputs[1], 0).broadcastTo(ListView<Long>(all).first(all.size() - 1));
  Long stride = 1;
  for (auto axis = static_cast<int>(p.batchAxes + std::ssize(indices)) - 1; axis >= 0; stride *= extents[axis--]) {
    const Expression shares = countingTo(integerBeside(numbers, extents[axis])) * integerBeside(numbers, stride);
    const schema::Gather lookup{.refusesNegative = p.refusesNegative};
    numbers = numbers + (axis < p.batchAxes ? alongAxis(shares, numbers, axis)
                                            : call(BuiltIn::gather, {shares, indices[axis - p.batchAxes]}, lookup));
  }
  return numbers;
}

Expression asSlices(ListView<Expression> inputs, Long batchAxes) {
  return inputs[0].reshape(mergedExtents(knownExtents(inputs[0]), knownExtents(inputs[1]), batchAxes));
}

/// Whether the kernel for those numbers can stand in for the formula.
bool hasKernelFor(const BoundCall& call) {
  return call.lowering.device.isHost() && call.inputs[1].type != DataType::UINT64;
}

/// Runs that kernel. The table is dense.
IndexJob jobOnSlices(const BoundCall& call, const schema::GatherNd& p, const Tensor& table, const Tensor& list) {
  const Tensor& indices = call.input(1);
  const Tensor numbers =
      call.lowering.temporary(ShapeInfo(DataType::INT64, indices.extents().first(indices.rank() - 1)));
  call.lowering.run(SliceNumbers{call.inputs[0].extents, static_cast<int>(p.batchAxes),
                                 static_cast<int>(indices.extent(-1)), p.refusesNegative},
                    {indices}, {numbers});
  const Tensor slices = table.reshaped(mergedExtents(table.extents(), indices.extents(), p.batchAxes));
  IndexJob job =
      Places(PartialShape(slices.shape), PartialShape(numbers.shape), 0, false).job(slices, numbers, list, false);
  job.areInRange = true;
  return job;
}

class TupleOp : public ShapedFormula {
 public:
  TupleOp(const OpRow& row, int inputs) : ShapedFormula(row, {.inputs = inputs}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 1 ? Role::Condition : Role::Operand;
  }
};

class GatherNd final : public TupleOp {
 public:
  explicit GatherNd(const OpRow& row) : TupleOp(row, 2) {}

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(slicesNamedBy(call, call.as<schema::GatherNd>().batchAxes));
  }

  void lower(const BoundCall& call) const override {
    if (!hasKernelFor(call)) return TupleOp::lower(call);
    const Tensor table = call.lowering.suited(call.input(0), {});
    lowerGather(call.lowering, jobOnSlices(call, call.as<schema::GatherNd>(), table, call.output()));
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::GatherNd>();
    return {asSlices(inputs, p.batchAxes).gather(sliceNumbers(inputs, p))};
  }
};

class ScatterNd final : public TupleOp {
 public:
  explicit ScatterNd(const OpRow& row) : TupleOp(row, 3) {}

  void infer(const Call& call, Shapes& outputs) const override {
    combinationOf(call.as<schema::ScatterNd>().combination);
    requireUpdates(call.inputs[2], slicesNamedBy(call, 0));
    outputs.emplace(call.inputs[0].as(promote(call.inputs[0].type, call.inputs[2].type)));
  }

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::ScatterNd>();
    if (!hasKernelFor(call) || !Need{}.isMetBy(call.output(), call.lowering.device)) return TupleOp::lower(call);
    const IndexJob job = jobOnSlices(call, {0, p.refusesNegative}, call.output(), call.input(2));
    lowerScatter(call.lowering, job, combinationOf(p.combination),
                 call.lowering.suited(call.input(0), {}).reshaped(job.table.extents()), job.table);
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::ScatterNd>();
    const Expression numbers = sliceNumbers(inputs, {0, p.refusesNegative});
    return {call(BuiltIn::scatter_slices, {asSlices(inputs, 0), numbers, inputs[2]}, schema::Scatter{p.combination})
                .reshape(knownExtents(inputs[0]))};
  }
};

}  // namespace

Definition defineGatherNd(const OpRow& row) { return std::make_unique<GatherNd>(row); }
Definition defineScatterNd(const OpRow& row) { return std::make_unique<ScatterNd>(row); }

}  // namespace sd::ops
