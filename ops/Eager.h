// Runs an op at once, on arrays. A refusal names the op and its arrays, and nothing has been written.
#pragma once

#include "ops/OpDefinition.h"

namespace sd::ops {

struct EagerCall {
  const OpDefinition& op;
  ListView<const NDArray*> inputs;
  const Parameters& parameters;
  /// A bit for each of the first inputs that is PartialShape::typedAsArray.
  uint32_t typedAsArrays = 0;
  /// An instance of an op's class may have stricter rules than its definition.
  const OpDescriptor& descriptor = op.descriptor();
};

/// The shapes of the outputs, which are complete.
void outputShapes(const EagerCall& call, Shapes& shapes);

/// Runs into the caller's arrays, which may overlap the inputs.
void execute(const EagerCall& call, ListView<NDArray*> outputs);

/// An unwanted output is empty.
using Results = StableList<std::optional<NDArray>, 2>;

/// Runs into new arrays, on `device` or else where the inputs are. With `views`, an output that can be a view is one.
void evaluate(const EagerCall& call, bool views, Results& results, std::optional<Device> device = std::nullopt);

/// Where the inputs are. Parameters and a scalar on the host do not count.
Device deviceOf(const OpDefinition& op, ListView<const NDArray*> inputs, const Parameters& parameters,
                ListView<NDArray*> outputs = {});

}  // namespace sd::ops
