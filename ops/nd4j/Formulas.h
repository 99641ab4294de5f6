// ND4J's ops that are only formulas here. They take ND4J's lists as they are, and have no methods.
#pragma once

#include "ops/OpDefinition.h"

namespace sd::ops::nd4j {

struct FormulaOp {
  const OpDefinition* op;
  /// Whether it is a custom op. The others are reached by number.
  bool listed;
};

std::span<const FormulaOp> formulaOps();

const OpDefinition& formulaNamed(std::string_view name);

/// Makes those for images.
std::vector<FormulaOp> defineImageFormulas();

}  // namespace sd::ops::nd4j
