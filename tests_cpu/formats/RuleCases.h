// One foreign node, and what its format's manual says that it gives.
#pragma once

#include "support/Models.h"

namespace sd::test {

struct RuleCase {
  std::string op;
  /// An empty text leaves the input out.
  Names inputs;
  /// For a node that is refused, one text: a part of the message.
  Names outputs;
  Attributes attributes = {};
  int opset = 26;
};

std::vector<RuleCase> onnxCases();
std::vector<RuleCase> tensorFlowCases();
std::vector<RuleCase> onnxArrayCases();
std::vector<RuleCase> tensorFlowArrayCases();
std::vector<RuleCase> onnxImageCases();
std::vector<RuleCase> tensorFlowImageCases();
std::vector<RuleCase> onnxQuantizedCases();
std::vector<RuleCase> onnxSequenceCases();
std::vector<RuleCase> tensorFlowSequenceCases();

/// Nodes that their format does not allow.
std::vector<RuleCase> onnxRefusals();
std::vector<RuleCase> tensorFlowRefusals();

/// For the ops that have one name and one meaning in both.
std::vector<RuleCase> sharedCases();

}  // namespace sd::test
