#include "fitting/RowWise.h"

#include "fitting/RowAnalysis.h"
#include "graph/model/Internals.h"

namespace sd::fitting {
namespace {

/// What a value owes to its batch. Each kind includes those before it.
enum class Dependence { None, Layout, OtherRows };

/// Where a dependence enters the formula. That of the layout is on the number of rows, or on a row's position.
struct Cause {
  Dependence dependence = Dependence::None;
  const graph::Node* node = nullptr;
};

/// Follows each dependence on the batch from the node where it enters to the formula's result.
class BatchDependence {
 public:
  BatchDependence(const Formula& formula, const graph::NamedArrays& sample)
      : model_(formula.model),
        few_(formula, {sample, 2}, noArguments()),
        many_(formula, {sample, 65537}, noArguments()),
        causes_(model_.values.size()) {
    for (const graph::Node& node : model_.nodes) {
      const bool mixes = few_.runsAlongRows(model_, node);
      for (const int output : node.outputs) {
        if (output != graph::kNone) causes_[output] = mixes ? Cause{Dependence::OtherRows, &node} : find(node, output);
      }
    }
  }

  const Cause& causeOf(int value) const { return causes_[value]; }

 private:
  static NDArray noArguments() { return {DataType::DOUBLE, {0}}; }

  Cause find(const graph::Node& node, int output) const {
    if (few_.kindOf(output) == RowAnalysis::Kind::Reduced) return {Dependence::OtherRows, &node};
    // A shape such as [rows, 384] also has extents that are the same for every batch.
    const bool isCount = few_.kindOf(output) == RowAnalysis::Kind::Count;
    const bool varies =
        isCount && few_.countOfAll(output).toVector<Long>() != many_.countOfAll(output).toVector<Long>();
    Cause found = varies ? Cause{Dependence::Layout, &node} : Cause{};
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Cause& cause = causes_[node.inputs[i]];
      if (cause.dependence <= found.dependence || node.roleOf(i) == ops::Role::Prototype) continue;
      const bool picksAnExtent = isCount && ShapeInfo(DataType::BOOL, few_.extentsOf(node.inputs[i])).length() > 1;
      if (cause.dependence == Dependence::OtherRows || !(picksAnExtent || onlyArranges(node, i))) found = cause;
    }
    return found;
  }

  /// Whether the input gives a shape, or indexes the rows as in x[range(rows), last].
  bool onlyArranges(const graph::Node& node, size_t input) const {
    using enum ops::BuiltIn;
    if (isAny(node, {gather, gather_elements}) && input == 1)
      return few_.kindOf(node.inputs[0]) == RowAnalysis::Kind::PerRow;
    return node.roleOf(input) == ops::Role::Parameter && isInteger(model_.values[node.inputs[input]].type) &&
           !isAny(node, {range});
  }

  const graph::Model& model_;
  /// The two differ in the number of rows for which they work out the counts.
  RowAnalysis few_;
  RowAnalysis many_;
  std::vector<Cause> causes_;
};

}  // namespace

void requireRowWise(const graph::Variable& output, const graph::NamedArrays& sample) {
  constexpr Long kFewestRows = 3;
  const std::shared_ptr<graph::SharedModel>& shared = graph::Internals::modelOf(output);
  const graph::NamedModel model = copyToFeed(*shared, sample);
  for (const auto& [name, array] : sample) {
    if (array.rankOf() == 0 || array.sizeAt(0) < kFewestRows)
      refuse("the sample for '", name, "' needs at least ", kFewestRows, " rows, not ", array.shape());
  }
  const auto check = [&] {
    const Formula formula(model, graph::Internals::indicesIn(shared, {output}), {}, sample);
    const auto [dependence, node] = BatchDependence(formula, sample).causeOf(formula.result);
    if (dependence == Dependence::None) return;
    formula.model.naming(*node, [&, mixes = dependence == Dependence::OtherRows, op = node->op] {
      refuse(op->name(), " depends on the ", mixes ? "other rows" : "number of rows", " in a batch");
    });
  };
  within(check, "'", output.name(), "' is no score of one row");
}

}  // namespace sd::fitting
