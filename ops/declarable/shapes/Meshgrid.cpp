#include <vector>

#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class Meshgrid final : public BuiltInDefinition {
 public:
  explicit Meshgrid(const OpRow& row) : BuiltInDefinition(row, {.inputs = -1, .outputs = -1}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    if (call.size() > kMaxRank) refuse("takes at most ", kMaxRank, " inputs, but got ", call.size());
    AxisValues extents;
    for (int axis = 0; axis < call.size(); ++axis) extents.push_back(call.inputs[axisOf(axis, call)].length());
    for (const PartialShape& input : call.inputs) outputs.emplace(input.type, extents, call.inputs[0].order);
  }

  void lower(const BoundCall& call) const override {
    requireDistinctElements(call.outputs);
    std::vector<Tensor> vectors = call.inputsApart(call.size());
    for (int i = 0; i < call.size(); ++i) {
      std::vector<Long> extents(call.size(), 1);
      extents[axisOf(i, call)] = vectors[i].length();
      if (!reshaped(vectors[i].shape, extents).has_value())
        vectors[i] = call.lowering.copyOf(vectors[i], vectors[i].dataType());
      vectors[i] = vectors[i].reshaped(extents);
    }
    for (int i = 0; i < call.size(); ++i) call.lowering.copy(vectors[i], *call.outputs[i]);
  }

 private:
  /// The axis along which output `index` varies. Cartesian order, the default, swaps the first two; so this is its own
  /// inverse.
  static int axisOf(int index, const Call& call) {
    const bool cartesian = call.as<schema::Meshgrid>().cartesian;
    return cartesian && call.size() > 1 && index < 2 ? 1 - index : index;
  }
};

}  // namespace

Definition defineMeshgrid(const OpRow& row) { return std::make_unique<Meshgrid>(row); }

}  // namespace sd::ops
