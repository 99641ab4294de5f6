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

// These make those for arrays, for images, and for sequences.

std::vector<FormulaOp> defineArrayFormulas();
std::vector<FormulaOp> defineImageFormulas();
std::vector<FormulaOp> defineSequenceFormulas();

}  // namespace sd::ops::nd4j
