#include "fitting/RowSums.h"

#include <algorithm>

#include "fitting/RowAnalysis.h"
#include "ops/declarable/reductions/ReducedAxes.h"

namespace sd::fitting {
namespace {

using graph::kNone;
using graph::Node;
using ops::BuiltIn;
using ops::Expression;
using Kind = RowAnalysis::Kind;

/// A `_bp` sums over the axes along which its operand was broadcast.
bool addsUp(const Node& node) {
  using enum BuiltIn;
  const auto hasIt = [&](const ops::BuiltInEntry& entry) { return entry.definition->gradientOp() == node.op; };
  return isAny(node, {reduce_sum, reduce_sqnorm, reduce_norm1, matmul, scatter_add}) ||
         std::ranges::any_of(ops::builtIns(), hasIt);
}

/// A mean, a Euclidean norm, a variance or a deviation, in float64.
Expression fromSums(const Node& node, Editor& editor) {
  using enum BuiltIn;
  const auto sum = [&](const Expression& terms, bool keepDims) {
    std::vector<Expression> inputs{terms};
    if (node.inputs.size() > 1) inputs.push_back(editor[node.inputs[1]]);
    return call(reduce_sum, inputs, schema::Reduction{node.parameters.as<schema::Reduction>().axes, keepDims});
  };
  const bool keepDims = node.parameters.as<schema::Reduction>().keepDims;
  const Expression x = editor[node.inputs[0]].as(DataType::DOUBLE);
  if (isAny(node, {reduce_norm2})) return sum(x.square(), keepDims).sqrt();
  const Expression total = sum(x, keepDims || !isAny(node, {reduce_mean}));
  const Expression count = (x.elementCount() / total.elementCount()).as(DataType::DOUBLE);
  if (isAny(node, {reduce_mean})) return total / count;
  const Expression variance =
      sum((x - total / count).square(), keepDims) / (count - ops::correctionOf(node.parameters));
  return isAny(node, {reduce_variance}) ? variance : variance.sqrt();
}

/// When a value can be computed: after that many passes that read the arguments, or else after that many that do not.
struct Turn {
  bool readsArguments = false;
  int passes = 0;

  auto operator<=>(const Turn&) const = default;
};

}  // namespace

void reduceOnlyBySums(Formula& formula, const Data& data, const NDArray& arguments) {
  const RowAnalysis rows(formula, data, arguments);
  Editor editor(formula);
  for (Node& node : editor.takeNodes()) {
    if (rows.runsAlongRows(formula.model, node)) {
      refuse("'", formula.model.values[node.outputs[0]].name, "' takes ", node.op->name(),
             " along the rows, so the fit would depend on the batches");
    }
    const auto reduced = std::ranges::find_if(
        node.outputs, [&](int output) { return output != kNone && rows.kindOf(output) == Kind::Reduced; });
    if (reduced == node.outputs.end() || addsUp(node)) {
      editor.putBack(std::move(node));
      continue;
    }
    using enum BuiltIn;
    const graph::Value output = formula.model.values[*reduced];
    if (!isAny(node, {reduce_mean, reduce_norm2, reduce_variance, reduce_stdev})) {
      refuse("'", output.name, "' takes ", node.op->name(),
             " over the rows, which batches cannot share. Only sums, "
             "means, norms, variances and matrix products can run over them");
    }
    editor.replace(*reduced, fromSums(node, editor).as(output.type));
  }
  formula.result = editor[formula.result].value;
}

RowSums::RowSums(Formula formula, const Data& data, const NDArray& arguments) : data_(data) {
  formula.prune();
  const RowAnalysis rows(formula, data, arguments);
  Editor editor(formula);
  std::vector<Turn> turns(formula.model.values.size());
  turns[formula.arguments].readsArguments = true;
  std::map<Turn, std::pair<Stage, std::vector<int>>> stages;
  for (Node& node : editor.takeNodes()) {
    const std::vector<int> outputs = node.outputs;
    const bool counts = outputs[0] != kNone && rows.kindOf(outputs[0]) == Kind::Count;
    Turn turn;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const ops::Role role = node.roleOf(i);
      int& input = node.inputs[i];
      if (role != ops::Role::Prototype) turn = std::max(turn, turns[input]);
      // Shapes go by the batch's rows, and arithmetic by all.
      if (!counts && rows.kindOf(input) == Kind::Count && (role == ops::Role::Operand || role == ops::Role::Condition))
        input = editor.constant(rows.countOfAll(input)).value;
    }
    editor.putBack(std::move(node));
    for (const int output : outputs) {
      if (output == kNone) continue;
      turns[output] = turn;
      if (rows.kindOf(output) != Kind::Reduced) continue;
      auto& [stage, sums] = stages[turn];
      const Long first = formula.argumentCount;
      editor.replace(output, editor.newArgument(formula.model.values[output].type, rows.extentsOf(output)));
      stage.readsArguments = turn.readsArguments;
      stage.totals.push_back({formula.model.values[output].name, first, formula.argumentCount - first});
      stage.length += stage.totals.back().length;
      sums.push_back(output);
      ++turns[output].passes;
    }
  }
  std::vector<int> results{editor[formula.result].value};
  for (const auto& [turn, stage] : stages) results.push_back(Editor(formula).joined(stage.second).value);
  std::vector<std::string> names;
  std::tie(graph_, names) = formula.toGraph(results);
  input_ = names[0];
  ending_ = graph_.prepare({.outputs = {names[1]}});
  for (const auto& [turn, stage] : stages) {
    stages_.push_back(stage.first);
    stages_.back().output = names[stages_.size() + 1];
  }
  stateLength_ = formula.argumentCount;
  file_ = graph_.toBytes();
}

void RowSums::Stage::store(const NDArray& sums, const NDArray& states) const {
  for (Long at = 0; const Total& total : totals)
    states.slice(-1, total.first, total.length)
        .assign(sums.slice(-1, std::exchange(at, at + total.length), total.length));
}

NDArray RowSums::statesFor(const NDArray& arguments) const {
  NDArray states(DataType::DOUBLE, {arguments.sizeAt(0), stateLength_});
  if (fixed_.has_value()) states.assign(*fixed_);
  states.slice(1, 0, arguments.sizeAt(1)).assign(arguments);
  return states;
}

void RowSums::runStages(bool readingArguments, const NDArray& states) const {
  for (const Stage& stage : stages_) {
    if (stage.readsArguments != readingArguments) continue;
    const NDArray sums(DataType::DOUBLE, {states.sizeAt(0), stage.length});
    data_.sum({file_, input_, stage.output, states, sums});
    stage.store(sums, states);
  }
}

NDArray RowSums::evaluate(const graph::PreparedGraph& prepared, const NDArray& state, Long firstRow, Long rows) const {
  graph::NamedArrays feeds = data_.someRows(firstRow, rows);
  feeds.emplace(input_, state);
  return prepared.run(feeds).outputs.begin()->second;
}

NDArray RowSums::run(const NDArray& arguments) {
  if (!fixed_.has_value()) {
    const NDArray state = statesFor(arguments.slice(0, 0, 1));
    runStages(false, state);
    fixed_ = state;
  }
  const NDArray states = statesFor(arguments);
  runStages(true, states);
  std::vector<NDArray> results;
  for (Long i = 0; i < states.sizeAt(0); ++i)
    results.push_back(evaluate(*ending_, states.slice(0, i, 1).reshape({-1}), 0, 2));
  return results[0].stack(0, std::span(results).subspan(1));
}

void RowSums::requireIndependentRows(const NDArray& arguments, double tolerance) const {
  const Long rows = data_.arrays.begin()->second.sizeAt(0);
  const NDArray state = statesFor(arguments).reshape({-1});
  for (const Stage& stage : stages_) {
    const graph::PreparedGraph prepared = graph_.prepare({.outputs = {stage.output}});
    const NDArray whole = evaluate(prepared, state, 0, rows);
    NDArray error = whole.dup();
    NDArray size = whole.abs();
    for (const auto& [first, end] : {std::pair<Long, Long>{0, 1}, {1, 3}, {3, rows / 2 + 1}, {rows / 2 + 1, rows}}) {
      const NDArray piece = evaluate(prepared, state, first, end - first);
      error -= piece;
      size += piece.abs();
    }
    for (Long at = 0; const auto& [name, first, length] : stage.totals) {
      const auto largest = [&, count = length](const NDArray& all) {
        return all.slice(0, at, count).abs().max().e<double>(0);
      };
      if (largest(error) > tolerance * largest(size)) {
        refuse("the sum", name.empty() ? "" : " '" + name + "'",
               " changes when a batch is split, so the fit would depend "
               "on the batches. Each of its terms must read just one row, and sums or means over all");
      }
      at += length;
    }
    stage.store(whole * (static_cast<double>(data_.rows) / static_cast<double>(rows)), state);
  }
}

}  // namespace sd::fitting
