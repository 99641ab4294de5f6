// Which of ND4J's calls the drop-in takes. It leaves a call to ND4J wherever sdops would give it another meaning.
#pragma once

#include "ops/nd4j/ArrayCall.h"
#include "ops/nd4j/Numbers.h"
#include "sd/DeclarableOp.h"

namespace sd::ops::nd4j {

using CallCondition = bool (*)(const ArrayCall& call);

/// A custom op of which the drop-in takes some calls.
struct DropInOp {
  /// The most inputs, and T, I and B arguments.
  struct Counts {
    size_t inputs;
    size_t t = 0;
    size_t i = 0;
    size_t b = 0;
  };

  std::string name;
  Counts most;
  std::vector<CallCondition> conditions;
  const DeclarableOp* registered = nullptr;
  /// Set for a formula that is long enough to gain from a prepared graph.
  const OpDefinition* prepared = nullptr;

  /// A call with no outputs works in place. D arguments may only repeat the outputs' type, and are not to be passed on.
  bool takes(const ArrayCall& call) const;
};

std::span<const DropInOp> dropInOps();

/// Whether the drop-in takes any call of a legacy op.
bool dropInTakes(Number number);
/// Whether it takes this one, which is in the form of executeNumbered.
bool dropInTakes(Number number, const ArrayCall& call);

}  // namespace sd::ops::nd4j
