#include "graph/runtime/Prepare.h"

#include "graph/model/ModelRegion.h"
#include "graph/passes/Passes.h"
#include "graph/runtime/Executor.h"
#include "libnd4j/Placement.h"
#include "ops/declarable/control/Control.h"

namespace sd::graph {
namespace {

class PreparedRegion final : public ops::Region {
 public:
  PreparedRegion(Subgraph graph, std::vector<int> inputs) : inputs_(std::move(inputs)), executor_(std::move(graph)) {
    for (const int source : executor_.sources())
      places_.push_back(std::ranges::find(inputs_, source) - inputs_.begin());
  }

  ops::Expressions emit(ops::Builder& builder, ListView<ops::Expression> inputs) const override {
    return emitModel(executor_.graph(), inputs_, executor_.graph().results, builder, inputs);
  }

  std::vector<NDArray> run(ListView<NDArray> inputs, Device device) const override {
    RunArrays arrays = executor_.newArrays();
    for (const Long place : places_) arrays.push_back({placed(inputs[place], device)});
    return executor_.run(std::move(arrays), device);
  }

  int resultCount() const override { return static_cast<int>(executor_.graph().results.size()); }
  bool takesAnyRank(int input) const override { return !executor_.graph().values[inputs_[input]].extents.has_value(); }

 private:
  std::vector<int> inputs_;
  mutable Executor executor_;
  /// For each of the executor's sources, its place among the inputs.
  std::vector<Long> places_;
};

/// A branch need not fit the shapes at which it is not taken. It then stays as it is, and is refused if it is taken.
std::shared_ptr<const ops::Region> preparedRegion(const std::shared_ptr<const ops::Region>& region,
                                                  ListView<PartialShape> shapes, const Subgraph& outer) try {
  const auto& own = dynamic_cast<const ModelRegion&>(*region);
  Subgraph graph{static_cast<const Model&>(own.model()), own.model().findAll(own.resultNames())};
  graph.fuses = outer.fuses;
  graph.allowsBFloat16 = outer.allowsBFloat16;
  const std::vector<int> inputs = own.model().findAll(own.inputNames());
  if (inputs.size() != shapes.size()) return region;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Value& input = graph.values[inputs[i]];
    if (shapes[i].type != input.type) return region;
    input.extents = Value::computed(shapes[i]).extents;
    if (shapes[i].elements() != nullptr) input = Value::holding(input.name, VariableType::Constant, *shapes[i].array);
  }
  for (Value& value : graph.values) {
    if (value.kind == VariableType::Variable) value.kind = VariableType::Constant;
  }
  graph.removeNodesNotNeededFor(graph.results);
  for (const Node& node : graph.nodes) {
    const std::vector<Value> outputs = inferOutputs(graph, node);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] != kNone) graph.values[node.outputs[i]].extents = outputs.at(i).extents;
    }
  }
  return std::make_shared<PreparedRegion>(prepared(std::move(graph)), inputs);
} catch (const Error&) {
  return region;
}

/// The op of control flow that a node is, or is the `_bp` of; or null.
const ops::OpDefinition* controlOf(const Node& node) {
  for (const ops::BuiltIn id : {ops::BuiltIn::if_else, ops::BuiltIn::loop, ops::BuiltIn::scan}) {
    if (node.op == &builtIn(id) || node.op == builtIn(id).gradientOp()) return &builtIn(id);
  }
  return nullptr;
}

}  // namespace

Subgraph prepared(Subgraph graph) {
  for (const auto pass : kPasses) pass(graph);
  for (Node& node : graph.nodes) {
    const ops::OpDefinition* control = controlOf(node);
    if (control == nullptr) continue;
    schema::Control p = node.parameters.as<schema::Control>();
    const size_t gradients = node.op == control ? 0 : p.regions[0]->resultCount();
    const std::vector<PartialShape> shapes =
        graph.shapesOf(std::span(node.inputs).first(node.inputs.size() - gradients));
    const std::vector<PartialShape> inputs = ops::regionInputsOf(*control, {shapes, node.parameters});
    for (auto& region : p.regions) region = preparedRegion(region, inputs, graph);
    node.parameters = p;
  }
  return graph;
}

}  // namespace sd::graph
