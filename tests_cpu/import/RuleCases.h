// One foreign node, and what its format's manual says that it gives.
#pragma once

#include "support/Models.h"

namespace sd::test {

struct RuleCase {
  std::string op;
  /// An empty text leaves the input out.
  Names inputs;
  Names outputs;
  Attributes attributes = {};
  int opset = 26;
};

std::vector<RuleCase> onnxCases();
std::vector<RuleCase> tensorFlowCases();

/// For the ops that have one name and one meaning in both.
std::vector<RuleCase> sharedCases();

}  // namespace sd::test
