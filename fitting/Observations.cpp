#include "fitting/Observations.h"

namespace sd::fitting {
namespace {

using ops::BuiltIn;
using ops::Expression;

bool keepsZeros(const graph::Node& node) { return onlyMoves(node) || isAny(node, {BuiltIn::abs}); }

/// Whether a node multiplies or masks the one operand that depends on the parameters.
bool isWeighting(const graph::Node& node, const std::vector<bool>& varies) {
  const std::vector<int>& in = node.inputs;
  if (isAny(node, {BuiltIn::multiply})) return varies[in[0]] != varies[in[1]];
  if (isAny(node, {BuiltIn::divide})) return !varies[in[1]];
  return isAny(node, {BuiltIn::select}) && !varies[in[0]] && varies[in[1]] != varies[in[2]];
}

}  // namespace

Formula weigh(Formula& formula, bool squared) {
  const int given = formula.terms.back();
  formula.terms.pop_back();
  if (dependentsOf(formula.model, formula.parameters)[given])
    refuse("the weights must not depend on a variable that is fitted");
  Editor editor(formula);
  const Expression weights = editor[given].as(DataType::DOUBLE);
  for (int& term : formula.terms) {
    if (const auto& extents = formula.model.values[term].extents; extents.has_value() && extents->empty())
      refuse("weights need a term for each row, so give the loss before its sum() or mean()");
    const Expression each = call(BuiltIn::broadcast_to, {weights, editor[term].shapeOf()});
    // If the shapes do not fit, the refusal gives this name.
    formula.model.values[each.value].name = "a weight for each term";
    term = select(each > 0, editor[term] * (squared ? each.sqrt() : each), 0).value;
  }
  formula.result = editor.joined(formula.terms).value;
  const int bad =
      editor.joined({(weights < 0 || weights.isFinite().logicalNot()).as(DataType::DOUBLE).sum().value}).value;
  Formula check = formula;
  check.result = bad;
  formula.prune();
  return check;
}

/// The residuals are replaced by ones, and weighted as before. Those that then are not 0 count.
double observationCount(const Formula& formula, Objective& objective) {
  const std::vector<bool> varies = dependentsOf(formula.model, formula.parameters);
  std::vector<bool> isOuter(varies.size());
  isOuter[formula.result] = true;
  std::vector<const graph::Node*> outer;
  for (auto node = formula.model.nodes.rbegin(); node != formula.model.nodes.rend(); ++node) {
    if (!formula.model.computesAny(*node, isOuter) || !(keepsZeros(*node) || isWeighting(*node, varies))) continue;
    outer.push_back(&*node);
    for (const int input : node->inputs) isOuter[input] = varies[input];
  }
  if (std::ranges::all_of(outer, [](const graph::Node* node) { return keepsZeros(*node); }))
    return objective.termCount();
  Formula counting = formula;
  Editor editor(counting);
  std::map<int, Expression> weights;
  for (auto node = outer.rbegin(); node != outer.rend(); ++node) {
    std::vector<Expression> inputs;
    for (const int input : (*node)->inputs)
      inputs.push_back(weights.contains(input) ? weights.at(input)
                       : varies[input]         ? editor[input].filledWith(1)
                                               : editor[input]);
    weights.emplace((*node)->outputs[0], call(*(*node)->op, inputs, (*node)->parameters));
  }
  counting.result = editor.joined({(weights.at(formula.result) != 0).as(DataType::DOUBLE).sum().value}).value;
  return objective.evaluate(std::move(counting))[0];
}

void requireRows(const Formula& formula, const Data& data) {
  std::vector<const NDArray*> arrays;
  for (const auto& [name, array] : data.arrays) arrays.push_back(&array);
  const std::vector<bool> needed = formula.model.neededFor({formula.result});
  for (size_t index = 0; index < needed.size() && data.arrays.empty(); ++index) {
    const graph::Value& value = formula.model.values[index];
    if (needed[index] && value.array != nullptr && isFloat(value.type)) arrays.push_back(value.array.get());
  }
  std::erase_if(arrays, [](const NDArray* array) { return array->rankOf() == 0 && !array->isEmpty(); });
  if (!arrays.empty() && std::ranges::all_of(arrays, &NDArray::isEmpty)) refuse("the data has no rows");
}

}  // namespace sd::fitting
