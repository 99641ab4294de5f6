#pragma once

#include "ops/nd4j/RandomStream.h"
#include "sd/Arguments.h"
#include "sd/NDArray.h"

namespace sd::ops::nd4j {

/// The arrays and the argument lists of one of ND4J's calls, whose op goes by name or by number.
struct ArrayCall {
  ListView<const NDArray*> inputs;
  ListView<NDArray*> outputs;
  const Arguments& arguments;
  /// What a random op draws from, and then advances.
  RandomStream* stream = nullptr;

  const NDArray& x() const { return *inputs.at(0); }
  const NDArray& y() const { return *inputs.at(1); }
  NDArray& z() const { return *outputs.at(0); }
};

}  // namespace sd::ops::nd4j
