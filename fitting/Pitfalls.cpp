#include "fitting/Pitfalls.h"

namespace sd::fitting {
namespace {

using graph::kNone;
using graph::Node;
using ops::BuiltIn;
using ops::Expression;

bool isSignedSum(const Node& node) { return isAny(node, {BuiltIn::add, BuiltIn::subtract, BuiltIn::reversesubtract}); }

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

/// What is linear in a mean of terms that read both the data and the parameters. A mean of the data alone, which
/// centres a column, is just more data.
std::vector<bool> hasMean(const graph::Model& model, const std::vector<bool>& isData, const std::vector<bool>& varies) {
  std::vector<bool> isMean(model.values.size());
  for (const Node& node : model.nodes) {
    if (isAny(node, {BuiltIn::reduce_mean}) && isData[node.inputs[0]] && varies[node.inputs[0]])
      isMean[node.outputs[0]] = true;
  }
  return downstream(model, isMean, [&](const Node& node) {
    const auto isNumber = [&](size_t input) { return model.values[node.inputs[input]].shape().length() == 1; };
    return onlyMoves(node) || isSignedSum(node) || isAny(node, {BuiltIn::reduce_sum, BuiltIn::reduce_mean}) ||
           (isAny(node, {BuiltIn::multiply, BuiltIn::divide}) && isNumber(1)) ||
           (isAny(node, {BuiltIn::multiply}) && isNumber(0));
  });
}

Expression sizeOf(const Expression& value) { return value.elementCount().as(DataType::DOUBLE); }

bool isNear(double a, double b) { return std::abs(a - b) <= 1e-5 * b; }

[[noreturn]] void refuseScale() {
  refuse(
      "the negative log-likelihood has a mean over the data with a factor, or beside a sum, so the scale of its "
      "standard errors is unclear; write it with sum()");
}

/// Whether the loss is a sum over the data that is divided by its number of terms or of rows, by twice that, or by a
/// sum of weights.
bool isAveragedByHand(const Formula& loss, const std::vector<bool>& isData, const std::vector<bool>& varies,
                      Objective& objective) {
  const graph::Model& model = loss.model;
  std::vector<bool> isSum(model.values.size());
  for (const Node& node : model.nodes) {
    if (isAny(node, {BuiltIn::reduce_sum}) && isData[node.inputs[0]]) isSum[node.outputs[0]] = true;
  }
  isSum = downstream(model, isSum, onlyMoves);
  Formula formula = loss;
  Editor editor(formula);
  // The factor with which each value enters the loss, from the result inward, as far as the loss is linear.
  std::map<int, Expression> factors{{loss.result, editor.constant(NDArray::scalar(1.0))}};
  std::vector<int> measures;
  // A fitted variance may stand between the sum and its divisor.
  const auto scalesSum = [&](const Node& node) {
    return isAny(node, {BuiltIn::multiply, BuiltIn::divide}) && isData[node.inputs[0]] != isData[node.inputs[1]] &&
           model.values[node.outputs[0]].shape().length() == 1;
  };
  for (auto node = model.nodes.rbegin(); node != model.nodes.rend(); ++node) {
    const int output = node->outputs[0];
    if (!factors.contains(output) || !isData[output] || !varies[output]) continue;
    Expression factor = factors.at(output);
    const auto isFixedNumber = [&](int input) { return !varies[input] && model.values[input].shape().length() == 1; };
    const int last = node->inputs.back();
    const int number = isAny(*node, {BuiltIn::multiply}) && !isFixedNumber(last) ? node->inputs[0] : last;
    if (isAny(*node, {BuiltIn::multiply, BuiltIn::divide}) && isFixedNumber(number)) {
      if (isAny(*node, {BuiltIn::divide}) && isSum[number]) return true;
      factor = call(*node->op, {factor, editor[number].as(DataType::DOUBLE).reshape({})});
    } else if (!onlyMoves(*node) && !isSignedSum(*node) && !isAny(*node, {BuiltIn::reduce_sum}) && !scalesSum(*node)) {
      const Expression rows = editor[output].expandDims(-1).shapeOf().block({0}, {1});
      measures.insert(measures.end(), {factor.abs().value, sizeOf(editor[output]).value, rows.value,
                                       (editor[output] != 0).as(DataType::DOUBLE).sum().value});
      continue;
    }
    for (const int input : node->inputs) factors.emplace(input, factor);
  }
  if (measures.empty()) return false;
  formula.result = editor.joined(measures).value;
  const Vector found = objective.evaluate(std::move(formula));
  bool divides = false;
  for (Eigen::Index i = 0; i < found.size(); i += 4) {
    // A factor of a half is usual, and says nothing.
    const double fewest = found[i + 2] > 2 ? found[i + 2] : found[i + 1];
    if (fewest <= 2) continue;
    // A mask leaves fewer terms.
    const bool isMaskedMean = found[i + 3] > 2 && isNear(found[i] * found[i + 3], 1);
    if (!isMaskedMean && found[i] * fewest > 1.01) return false;
    divides = divides || isMaskedMean;
    for (const double count : {found[i + 1], fewest})
      divides = divides || isNear(found[i] * count, 1) || isNear(found[i] * count, 0.5);
  }
  return divides;
}

}  // namespace

std::optional<double> likelihoodScale(const Formula& loss, Objective& objective) {
  const std::vector<bool> isData = readsData(loss);
  const std::vector<bool> varies = dependentsOf(loss.model, loss.parameters);
  const std::vector<bool> isMean = hasMean(loss.model, isData, varies);
  if (!isMean[loss.result])
    return isAveragedByHand(loss, isData, varies, objective) ? std::nullopt : std::optional(1.0);
  Formula formula = loss;
  Editor editor(formula);
  // The factor with which each value enters the loss. For each innermost mean, that of its terms and their number.
  std::map<int, Expression> factors{{loss.result, editor.constant(NDArray::scalar(1.0))}};
  std::vector<int> terms;
  for (auto node = loss.model.nodes.rbegin(); node != loss.model.nodes.rend(); ++node) {
    if (!factors.contains(node->outputs[0])) continue;
    Expression factor = factors.at(node->outputs[0]);
    int inner = node->inputs[0];
    if (isAny(*node, {BuiltIn::reduce_mean}))
      factor = factor * sizeOf(editor[node->outputs[0]]) / sizeOf(editor[inner]);
    if (isAny(*node, {BuiltIn::multiply, BuiltIn::divide})) {
      int other = node->inputs[1];
      if (isMean[other] && (isMean[inner] || isAny(*node, {BuiltIn::divide}))) refuseScale();
      if (isMean[other]) std::swap(inner, other);
      if (loss.model.values[other].shape().length() != 1) refuseScale();
      factor = call(*node->op, {factor, editor[other].as(DataType::DOUBLE).reshape({})});
    }
    const bool hasSeveral = isSignedSum(*node) || isAny(*node, {BuiltIn::concat});
    for (const int input : hasSeveral ? node->inputs : std::vector{inner}) {
      if (isMean[input] && !factors.emplace(input, factor).second) refuseScale();
      if (!isMean[input] && hasSeveral && isData[input] && varies[input]) refuseScale();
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
    if (!onlyMoves(*node) && !isAny(*node, {BuiltIn::multiply, BuiltIn::divide, BuiltIn::select})) continue;
    for (const int input : node->inputs) isOuter[input] = true;
  }
  if (sizes.empty()) return;
  formula.result = editor.joined(sizes).value;
  const Vector found = objective.evaluate(std::move(formula));
  for (Eigen::Index i = 0; i < found.size(); i += 3) {
    if (found[i] > 1 && found[i] == found[i + 1] && found[i + 2] == found[i] * found[i]) {
      refuse("the residuals compare each of ", found[i], " predictions with all ", found[i],
             " targets, as a column less a vector does; reshape one to the other's shape");
    }
  }
}

}  // namespace sd::fitting
