#include <map>

#include "graph/model/TrainingMode.h"
#include "graph/passes/Passes.h"
#include "graph/passes/Rewriter.h"
#include "ops/declarable/nn/ChannelNorms.h"

namespace sd::graph {

void enterTraining(Subgraph& graph) {
  using ops::BuiltIn;
  using ops::Expression;
  const auto isLayer = [](const Node& node) {
    return node.op == &builtIn(BuiltIn::batchnorm) || node.op == &builtIn(BuiltIn::dropout_layer);
  };
  if (std::ranges::none_of(graph.nodes, isLayer)) return;
  const int step = graph.add({std::string(kStepName), VariableType::Placeholder, DataType::INT64, Extents()});
  // For each statistic, the value that it has after the batch norms so far.
  std::map<int, int> moved;

  Rewriter::rewrite(graph, [&](Rewriter& rewriter, const Node& node) -> ops::Expressions {
    if (!isLayer(node)) return {};
    const std::vector<Expression> inputs = rewriter.expressionsOf(node.inputs);
    const Expression& x = inputs[0];
    const bool trains = graph.inTraining.contains(node.outputs[0]);
    if (node.op == &builtIn(BuiltIn::dropout_layer))
      return trains ? ops::Expressions{call(BuiltIn::seeded_dropout, {x, rewriter.at(step)}, node.parameters)}
                    : ops::Expressions();

    schema::BatchNorm p = node.parameters.as<schema::BatchNorm>();
    if (!trains)
      return std::exchange(p.trains, false) ? ops::Expressions{call(*node.op, inputs, p)} : ops::Expressions();
    const std::vector<Expression> ofBatch = ops::normalizeByBatch(inputs, p);
    const Expression count = ops::samplesOf(x, ofBatch[1], ofBatch[1].dataType());
    const std::array targets{ofBatch[1], ops::correctedVariance(ofBatch[2], count)};
    const std::array arrays = statisticsOf(graph, node);
    for (const size_t i : {0, 1}) {
      if (arrays[i] == kNone) continue;
      int& latest = moved.try_emplace(arrays[i], arrays[i]).first->second;
      const Expression before = rewriter.at(latest);
      const Expression after = before + (call(BuiltIn::reshape, {targets[i], before.shapeOf()}) - before) * p.momentum;
      latest = ops::select(count > 0, after, before).as(before.dataType()).value;
    }
    return {ofBatch[0]};
  });
  for (int& result : graph.results) {
    if (moved.contains(result)) result = moved.at(result);
  }
}

}  // namespace sd::graph
