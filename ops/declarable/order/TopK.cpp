// top_k(x). k may be input 1.

#include "loops/kernels/TopK.h"

#include "loops/kernels/Indexing.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// On a CPU, many rows are sorted whole sooner than a large share of each is selected.
void lowerSorted(Lowering& lowering, const TopK& kernel, const Tensor& x, const Tensor& values, const Tensor& indices) {
  constexpr Long kLeastShare = 12;
  if (!lowering.device.isHost() || kernel.k * kLeastShare < kernel.rowLength)
    return lowering.run(kernel, {x}, {values, indices});
  requireDistinctElements({&values, &indices});
  TopK whole = kernel;
  whole.k = kernel.rowLength;
  const Tensor order = lowering.temporary(ShapeInfo(DataType::INT64, x.extents()));
  lowering.run(Sort{whole, true}, {x}, {order});
  const Tensor chosen = lowering.suited(order.sliced(-1, 0, kernel.k), {});
  lowerGather(
      lowering,
      {.table = x, .axis = x.rank() - 1, .indices = chosen, .list = values, .perElement = true, .areInRange = true});
  lowering.copy(chosen, indices);
}

class TopKOp final : public BuiltInDefinition {
 public:
  explicit TopKOp(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1, .outputs = 2}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const auto& p = call.as<schema::TopK>();
    const std::optional<AxisValues> k = call.integers(1, {p.k}, "k");
    if (k.has_value() && (k->size() != 1 || (*k)[0] < 0))
      refuse("k must be one number from 0 up, not ", ListView<Long>(*k));
    PartialShape shape = call.inputs[0].as(call.inputs[0].type);
    if (shape.ranked) {
      Long& extent = shape.extents[normalizeAxis(p.axis, shape.rank())];
      if (k.has_value() && extent != kUnknown && (*k)[0] > extent)
        refuse("k is ", (*k)[0], ", but the axis has only ", extent, " elements");
      extent = k.has_value() ? (*k)[0] : kUnknown;
    }
    outputs.emplace(shape);
    outputs.emplace(shape.as(DataType::INT64));
  }

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::TopK>();
    if (call.output().isEmpty()) return;
    Lowering& lowering = call.lowering;
    const int rank = call.input(0).rank();
    const int axis = normalizeAxis(p.axis, rank);
    const Tensor x = call.input(0).movedAxis(axis, -1);
    const Tensor values = call.output().movedAxis(axis, -1);
    const Tensor indices = call.outputs[1]->movedAxis(axis, -1);
    requireIndexType(indices.dataType(), x.extent(-1));
    const Long k = values.extent(-1);
    const TopK kernel{orderingType(x.dataType()), values.length() / k, x.extent(-1), k, p.largest};
    if (p.sorted) return lowerSorted(lowering, kernel, x, values, indices);

    // A second top_k sorts the chosen indices into x's order, and the values are gathered to match.
    requireDistinctElements(call.outputs);
    const auto temporary = [&](DataType type) { return lowering.temporary(ShapeInfo(type, values.extents())); };
    const std::array byValue{temporary(kernel.type), temporary(DataType::INT64)};
    const std::array byIndex{temporary(DataType::INT64), temporary(DataType::INT64)};
    lowerSorted(lowering, kernel, x, byValue[0], byValue[1]);
    lowering.run(TopK{DataType::INT64, kernel.rowCount, k, k, false}, {byValue[1]}, byIndex);
    lowerGather(lowering,
                {.table = byValue[0], .axis = rank - 1, .indices = byIndex[1], .list = values, .perElement = true});
    lowering.copy(byIndex[0], indices);
  }

  Flow flow() const override { return Flow::Gradient; }
  bool gradientReadsOutputs() const override { return true; }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = call(BuiltIn::gather_elements_bp, {backward.inputs[0], backward.g(), *backward.outputs[1]},
                                 schema::Gather{.axis = backward.parameters.as<schema::TopK>().axis});
  }
};

}  // namespace

Definition defineTopK(const OpRow& row) { return std::make_unique<TopKOp>(row); }

}  // namespace sd::ops
