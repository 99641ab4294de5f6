#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {

void ViewDefinition::lower(Lowering& lowering) const {
  requireDistinctElements({lowering.outputs.data(), lowering.outputs.size()});
  const Call& call = lowering.call;
  std::vector<InputView> all = views(call);
  const int input = all[0].input;
  const NDArray* base = all.size() > 1 ? &lowering.apartFromOutputs(input) : &call.array(input);
  if (base != &call.array(input)) {
    // The copy has strides of its own.
    std::vector<PartialShape> inputs(call.inputs.begin(), call.inputs.end());
    inputs[input].array = base;
    all = views({inputs, call.arguments});
  }
  for (size_t i = 0; i < all.size(); ++i) {
    const View& window = all[i].window;
    // A single element may be on the host, from where only a scalar reaches a GPU.
    const bool single = base->lengthOf() == 1 && window.shape.length() > 0;
    const NDArray& source = single ? lowering.withUnitAxes(*base, {}) : lowering.view(*base, window);
    lowering.run(copyJob(source, *lowering.outputs[i]));
  }
}

}  // namespace sd::ops
