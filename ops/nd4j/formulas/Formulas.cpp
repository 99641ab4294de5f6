#include "ops/nd4j/formulas/Formulas.h"

namespace sd::ops::nd4j {
namespace {

[[gnu::noinline, gnu::cold]] std::vector<FormulaOp> defineFormulas() {
  std::vector<FormulaOp> all;
  for (const auto define :
       {defineArrayFormulas, defineBitFormulas, defineColourFormulas, defineImageFormulas, defineIndexFormulas,
        defineLayerFormulas, defineLossFormulas, defineNumberedFormulas, defineRandomFormulas, defineResizeFormulas,
        defineSequenceFormulas, defineShapeFormulas, defineStatisticFormulas, defineUpdaterFormulas}) {
    std::ranges::copy(define(), std::back_inserter(all));
  }
  return all;
}

}  // namespace

std::span<const FormulaOp> formulaOps() {
  static const auto& all = *new std::vector(defineFormulas());
  return all;
}

const OpDefinition& formulaNamed(std::string_view name) {
  const auto found = std::ranges::find_if(formulaOps(), [&](const FormulaOp& one) { return one.op->name() == name; });
  if (found == formulaOps().end()) refuse("unknown op '", name, "'");
  return *found->op;
}

}  // namespace sd::ops::nd4j
