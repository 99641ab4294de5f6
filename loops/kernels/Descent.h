// The kernel of an optimiser's whole step on a GPU: it measures all gradients, rules on them, and moves all variables.
#pragma once

#include <vector>

#include "loops/kernels/Kernel.h"
#include "loops/kernels/Ruling.h"
#include "loops/kernels/UpdateRules.h"

namespace sd {

/// All its operands are dense and apart, and it is prepared without their tensors. It writes a Ruling, and nothing else
/// if that has an objection.
struct Descent {
  static constexpr std::string_view kName = "descent";

  /// These operands come first. The verdicts are those of the run that gave the gradients, if it has any.
  enum Operand : int { kRuling, kVerdicts, kLoss, kSharedOperands };
  /// Then each variable has these. The last three have the compute type, and are null if it does without them.
  enum VariableOperand : int { kGradient, kVariable, kMaster, kMean, kSquare, kVariableOperands };

  struct Elements {
    DataType type;
    Long length;
  };

  struct Variable {
    /// Its gradient's too.
    Elements elements;
    UpdateRule rule;
    /// As in GradientFacts.
    double limit;
  };

  Long verdictBytes;
  Elements loss;
  double clipNorm;
  std::vector<Variable> variables = {};

  static Need needOf(int /*operand*/) { return {}; }
};

}  // namespace sd
