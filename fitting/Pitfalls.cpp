#include "fitting/Pitfalls.h"

namespace sd::fitting {
namespace {

using graph::kNone;
using graph::Node;
using ops::Expression;
using enum ops::BuiltIn;

bool isSignedSum(const Node& node) { return isAny(node, {add, subtract, reversesubtract}); }
bool onlyMoves(const Node& node) { return isAny(node, {neg, identity, cast, reshape, concat}); }

/// For each value: whether it is marked, or follows from a marked one through nodes that pass marks on.
template <class Passes>
std::vector<bool> downstream(const graph::Model& model, std::vector<bool> marked, Passes passes) {
  for (const Node& node : model.nodes) {
    if (!passes(node) || std::ranges::none_of(node.inputs, [&](int input) { return marked[input]; })) continue;
    for (const int output : node.outputs) {
      if (output != kNone) marked[output] = true;
    }
  }
  return marked;
}

/// What follows from a placeholder that is fed, or from a constant with several floats.
std::vector<bool> readsData(const Formula& formula) {
  std::vector<bool> isData;
  for (const graph::Value& value : formula.model.values)
    isData.push_back(value.array != nullptr && isFloat(value.type) && value.array->lengthOf() > 1);
  for (const int placeholder : formula.data) isData[placeholder] = true;
  return downstream(formula.model, isData, [](const Node& /*node*/) { return true; });
}

/// What is linear in a mean over the data.
std::vector<bool> hasMean(const graph::Model& model, const std::vector<bool>& isData) {
  std::vector<bool> isMean(model.values.size());
  for (const Node& node : model.nodes) {
    if (isAny(node, {reduce_mean}) && isData[node.inputs[0]]) isMean[node.outputs[0]] = true;
  }
  return downstream(model, isMean, [&](const Node& node) {
    const auto isNumber = [&](size_t input) { return model.values[node.inputs[input]].shape().length() == 1; };
    return onlyMoves(node) || isSignedSum(node) || isAny(node, {reduce_sum, reduce_mean}) ||
           (isAny(node, {multiply, divide}) && isNumber(1)) || (isAny(node, {multiply}) && isNumber(0));
  });
}

Expression sizeOf(const Expression& value) { return value.elementCount().as(DataType::DOUBLE); }

bool isNear(double a, double b) { return std::abs(a - b) <= 1e-5 * b; }

[[noreturn]] void refuseScale() {
  refuse(
      "the negative log-likelihood has a mean over the data with a factor, or beside a sum, so the scale of its "
      "standard errors is unclear; write it with sum()");
}

}  // namespace

double likelihoodScale(const Formula& loss, Objective& objective) {
  const std::vector<bool> isData = readsData(loss);
  const std::vector<bool> isMean = hasMean(loss.model, isData);
  if (!isMean[loss.result]) return 1;
  Formula formula = loss;
  Editor editor(formula);
  // The factor with which each value enters the loss. For each innermost mean, that of its terms and their number.
  std::map<int, Expression> factors{{loss.result, editor.constant(NDArray::scalar(1.0))}};
  std::vector<int> terms;
  for (auto node = loss.model.nodes.rbegin(); node != loss.model.nodes.rend(); ++node) {
    if (!factors.contains(node->outputs[0])) continue;
    Expression factor = factors.at(node->outputs[0]);
    int inner = node->inputs[0];
    if (isAny(*node, {reduce_mean})) factor = factor * sizeOf(editor[node->outputs[0]]) / sizeOf(editor[inner]);
    if (isAny(*node, {multiply, divide})) {
      int other = node->inputs[1];
      if (isMean[other] && (isMean[inner] || isAny(*node, {divide}))) refuseScale();
      if (isMean[other]) std::swap(inner, other);
      if (loss.model.values[other].shape().length() != 1) refuseScale();
      factor = call(*node->op, {factor, editor[other].as(DataType::DOUBLE).reshape({})});
    }
    const bool hasSeveral = isSignedSum(*node) || isAny(*node, {concat});
    for (const int input : hasSeveral ? node->inputs : std::vector{inner}) {
      if (isMean[input] && !factors.emplace(input, factor).second) refuseScale();
      if (!isMean[input] && hasSeveral && isData[input]) refuseScale();
      if (!isMean[input] && !hasSeveral) terms.insert(terms.end(), {factor.abs().value, sizeOf(editor[input]).value});
    }
  }
  formula.result = editor.joined(terms).value;
  const Vector found = objective.evaluate(std::move(formula));
  const double scale = std::round(1 / found[0]);
  for (Eigen::Index i = 0; i < found.size(); i += 2) {
    if (!isNear(1 / found[i], scale) || (scale != 1 && !isNear(scale, found[i + 1]))) refuseScale();
  }
  return scale;
}

void requireOneResidualEach(const Formula& residuals, Objective& objective) {
  Formula formula = residuals;
  Editor editor(formula);
  std::vector<bool> isOuter(residuals.model.values.size());
  isOuter[residuals.result] = true;
  std::vector<int> sizes;
  for (auto node = residuals.model.nodes.rbegin(); node != residuals.model.nodes.rend(); ++node) {
    if (!residuals.model.computesAny(*node, isOuter)) continue;
    if (isSignedSum(*node)) {
      for (const int value : {node->inputs[0], node->inputs[1], node->outputs[0]})
        sizes.push_back(sizeOf(editor[value]).value);
    }
    if (!onlyMoves(*node) && !isAny(*node, {multiply, divide})) continue;
    for (const int input : node->inputs) isOuter[input] = true;
  }
  if (sizes.empty()) return;
  formula.result = editor.joined(sizes).value;
  const Vector found = objective.evaluate(std::move(formula));
  for (Eigen::Index i = 0; i < found.size(); i += 3) {
    if (found[i] > 1 && found[i] == found[i + 1] && found[i + 2] == found[i] * found[i]) {
      refuse("the residuals compare each of ", found[i], " predictions with all ", found[i],
             " targets, as a column "
             "less a vector does; reshape one to the other's shape");
    }
  }
}

}  // namespace sd::fitting
