#include "fitting/RowAnalysis.h"

#include <deque>

#include "graph/model/Feeds.h"
#include "sd/Random.h"

namespace sd::fitting {
namespace {

using graph::kNone;
using ops::Role;

/// One row would broadcast, and so hide much.
constexpr Long kFewRows = 2;

graph::ArraysByValue evaluateAll(const Formula& formula, const graph::NamedArrays& rows, const NDArray& arguments) {
  const graph::Model& model = formula.model;
  graph::ArraysByValue arrays{{formula.arguments, arguments}};
  for (const int index : formula.data)
    arrays.emplace(index, sourceArray(model.values[index], &rows.at(model.values[index].name), nullptr));
  for (const graph::Node& node : model.nodes) {
    std::vector<const NDArray*> inputs;
    for (const int input : node.inputs) {
      if (!arrays.contains(input)) arrays.emplace(input, model.values[input].array->to(Device::host()));
      inputs.push_back(&arrays.at(input));
    }
    model.naming(node, [&] {
      evaluateNode(model, node, inputs, Device::host(),
                   [&](int output, const NDArray& array) { arrays.emplace(output, array); });
    });
  }
  return arrays;
}

}  // namespace

RowAnalysis::RowAnalysis(const Formula& formula, const Data& data, const NDArray& arguments)
    : few_(evaluateAll(formula, data.someRows(0, kFewRows), arguments)),
      more_(evaluateAll(formula, data.someRows(0, kFewRows + 1), arguments)),
      kinds_(formula.model.values.size(), Kind::Constant) {
  kinds_[formula.arguments] = Kind::Shared;
  for (const int index : formula.data) kinds_[index] = Kind::PerRow;
  for (const graph::Node& node : formula.model.nodes) {
    bool counts = false;
    for (const int output : node.outputs) {
      if (output != kNone) kinds_[output] = classify(formula.model, node, output);
      counts = counts || (output != kNone && kinds_[output] == Kind::Count);
    }
    if (counts) count(formula.model, node, data.rows);
  }
}

RowAnalysis::Kind RowAnalysis::classify(const graph::Model& model, const graph::Node& node, int output) const {
  const NDArray& few = few_.at(output);
  const NDArray& more = more_.at(output);
  if (few.extents() != more.extents()) {
    if (few.rankOf() == more.rankOf() && few.lengthOf() * (kFewRows + 1) == more.lengthOf() * kFewRows)
      return Kind::PerRow;
    refuse("'", model.values[output].name, "' has the shape ", more.extents(), " for a batch of ", kFewRows + 1,
           " rows, which is not in proportion to them, so the result would depend on the batches. ",
           more.lengthOf() * kFewRows > few.lengthOf() * (kFewRows + 1)
               ? "If a vector meets a column there, declare the column's placeholder with rank 1, or keep the axis in "
                 "the sum"
               : "Give what counts once as a term of its own");
  }
  bool followsRows = false;
  bool readsOnlyCounts = true;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Kind kind = kinds_[node.inputs[i]];
    const bool isRead = node.roleOf(i) != Role::Prototype;
    if (isRead && kind == Kind::PerRow) return Kind::Reduced;
    followsRows = followsRows || kind == Kind::PerRow || (isRead && kind == Kind::Count);
    readsOnlyCounts = readsOnlyCounts && (!isRead || kind == Kind::Count || kind == Kind::Constant);
  }
  if (!readsOnlyCounts) return Kind::Shared;
  return !followsRows ? Kind::Constant : isFloat(model.values[output].type) ? Kind::Shared : Kind::Count;
}

void RowAnalysis::count(const graph::Model& model, const graph::Node& node, Long rows) {
  std::deque<NDArray> prototypes;
  std::vector<const NDArray*> inputs;
  for (const int input : node.inputs) {
    const NDArray& few = few_.at(input);
    if (kinds_[input] != Kind::PerRow) {
      inputs.push_back(kinds_[input] == Kind::Count ? &counts_.at(input) : &few);
      continue;
    }
    graph::Extents extents(few.extents().begin(), few.extents().end());
    for (int axis = 0; axis < few.rankOf(); ++axis)
      extents[axis] += (more_.at(input).sizeAt(axis) - extents[axis]) * (rows - kFewRows);
    inputs.push_back(&prototypes.emplace_back(NDArray::withoutData(ShapeInfo(few.dataType(), extents))));
  }
  evaluateNode(model, node, inputs, Device::host(),
               [&](int output, const NDArray& array) { counts_.emplace(output, array); });
}

NDArray RowAnalysis::withoutOneRow(int value, const NDArray& array, bool dropsFirst) const {
  NDArray rest = array;
  for (int axis = 0; axis < array.rankOf(); ++axis) {
    const Long kept = few_.at(value).sizeAt(axis);
    rest = rest.slice(axis, dropsFirst ? array.sizeAt(axis) - kept : 0, kept);
  }
  return rest;
}

bool RowAnalysis::runsAlongRows(const graph::Model& model, const graph::Node& node) const {
  const int output = node.outputs[0];
  if (node.inputs.empty() || output == kNone || kindOf(output) != Kind::PerRow) return false;
  // This loss works element by element, and would refuse random targets.
  const ops::OpDefinition& onLabels = ops::builtIn(ops::BuiltIn::binary_cross_entropy);
  if (node.op == &onLabels || node.op == onLabels.gradientOp()) return false;
  const auto keepsShape = [&](const graph::ArraysByValue& all) {
    return all.at(output).extents() == all.at(node.inputs[0]).extents();
  };
  if (!keepsShape(few_) || !keepsShape(more_)) return false;
  Random random(0);
  std::vector<NDArray> whole;
  for (const int input : node.inputs) {
    const NDArray& own = more_.at(input);
    const bool varies = kindOf(input) == Kind::PerRow && node.roleOf(whole.size()) == Role::Operand;
    whole.push_back(varies ? random.uniform(DataType::DOUBLE, own.extents(), 0, 4).cast(own.dataType()) : own);
  }
  const auto run = [&](const std::vector<NDArray>& arrays) {
    std::vector<const NDArray*> inputs;
    for (const NDArray& array : arrays) inputs.push_back(&array);
    std::optional<NDArray> result;
    evaluateNode(model, node, inputs, Device::host(), [&](int value, const NDArray& array) {
      if (value == output) result = array.cast(DataType::DOUBLE);
    });
    return result->where(result->isFinite(), 0);
  };
  const NDArray together = run(whole);
  const double tolerance = (sizeOf(model.values[output].type) == 2 ? 0.02 : 1e-4) * together.abs().max().e<double>(0);
  return std::ranges::any_of(std::array{false, true}, [&](bool dropsFirst) {
    std::vector<NDArray> fewer;
    for (const int input : node.inputs) {
      const NDArray& own = whole[fewer.size()];
      const bool isShape = node.roleOf(fewer.size()) == Role::Parameter;
      fewer.push_back(isShape ? few_.at(input) : withoutOneRow(input, own, dropsFirst));
    }
    return (run(fewer) - withoutOneRow(output, together, dropsFirst)).abs().max().e<double>(0) > tolerance;
  });
}

}  // namespace sd::fitting
