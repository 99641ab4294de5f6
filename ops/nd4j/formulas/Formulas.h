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

// Each file of this folder has one of these.

std::vector<FormulaOp> defineArrayFormulas();
std::vector<FormulaOp> defineBitFormulas();
std::vector<FormulaOp> defineColourFormulas();
std::vector<FormulaOp> defineImageFormulas();
std::vector<FormulaOp> defineIndexFormulas();
std::vector<FormulaOp> defineLayerFormulas();
std::vector<FormulaOp> defineLossFormulas();
std::vector<FormulaOp> defineNumberedFormulas();
std::vector<FormulaOp> defineRandomFormulas();
std::vector<FormulaOp> defineResizeFormulas();
std::vector<FormulaOp> defineSequenceFormulas();
std::vector<FormulaOp> defineShapeFormulas();
std::vector<FormulaOp> defineStatisticFormulas();
std::vector<FormulaOp> defineUpdaterFormulas();

}  // namespace sd::ops::nd4j
