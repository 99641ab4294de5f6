// The forms of branches and loops. What a region takes from outside, ONNX's subgraph reads there by name.
#include "formats/export/Form.h"
#include "ops/declarable/control/Control.h"

namespace sd::exporters {
namespace {

/// A branch need not fit the shapes at which it is not taken. If it does not, it is told only their types.
Subgraph branchOf(const Node& n, const ops::Region& region) {
  std::vector<Expression> captured(n.inputs.begin() + 1, n.inputs.end());
  return n.exporter().subgraph({}, [&](const std::vector<Expression>& /*arguments*/) {
    try {
      region.infer(shapesOf(captured));
    } catch (const Error&) {
      for (Expression& value : captured) {
        if (value.shape().elements() == nullptr)
          value = n.exporter().addNode("Identity", {value}, {}, {PartialShape::unranked(value.dataType())})[0];
      }
    }
    return region.emit(n.exporter(), captured);
  });
}

Outputs branch(const Node& n) {
  if (n[0].shape().elements() != nullptr) return n.formula();
  const schema::Regions& regions = ops::regionsOf(n.parameters, 2);
  const Attributes branches{{"then_branch", branchOf(n, *regions[0])}, {"else_branch", branchOf(n, *regions[1])}};
  return n.exporter().addNode("If", {n[0].as(DataType::BOOL)}, branches, n.results);
}

/// The shapes of the first `count` inputs of the node's body, without any elements.
std::vector<PartialShape> bodyArguments(const Node& n, Long count) {
  const std::vector<PartialShape> inputs = shapesOf(n.inputs);
  std::vector<PartialShape> arguments = ops::regionInputsOf(n.op, {inputs, n.parameters});
  arguments.erase(arguments.begin() + count, arguments.end());
  return arguments;
}

/// ONNX's body also takes the condition, after the turn's number.
Outputs loopWithBody(const Node& n) {
  const Long states = n.as<schema::Control>().states;
  const auto asCondition = [](const Expression& x) { return x.as(DataType::BOOL).reshape({}); };
  std::vector<PartialShape> shapes = bodyArguments(n, 1 + states);
  shapes.insert(shapes.begin() + 1, PartialShape(DataType::BOOL, {}));
  const auto body = n.exporter().subgraph(shapes, [&](std::vector<Expression> arguments) {
    arguments.erase(arguments.begin() + 1);
    arguments.insert(arguments.end(), n.inputs.begin() + 2 + states, n.inputs.end());
    ops::Expressions results = ops::regionsOf(n.parameters, 1)[0]->emit(n.exporter(), arguments);
    results[0] = asCondition(*results[0]);
    return results;
  });
  Inputs inputs{n[0].as(kIndex).reshape({}), asCondition(n[1])};
  inputs.insert(inputs.end(), n.inputs.begin() + 2, n.inputs.begin() + 2 + states);
  return n.exporter().addNode("Loop", inputs, {{"body", body}}, n.results);
}

Outputs scanWithBody(const Node& n) {
  const auto& p = n.as<schema::Control>();
  const Long own = p.states + p.sequences;
  const auto body = n.exporter().subgraph(bodyArguments(n, own), [&](std::vector<Expression> arguments) {
    arguments.insert(arguments.end(), n.inputs.begin() + own, n.inputs.end());
    return ops::regionsOf(n.parameters, 1)[0]->emit(n.exporter(), arguments);
  });
  return n.exporter().addNode("Scan", {n.inputs.begin(), n.inputs.begin() + own},
                              {{"body", body}, {"num_scan_inputs", p.sequences}}, n.results);
}

}  // namespace

Forms controlForms() {
  static constexpr auto kForms = std::to_array<Form>({
      {BuiltIn::if_else, &branch},
      {BuiltIn::loop, &loopWithBody},
      {BuiltIn::scan, &scanWithBody},
  });
  return kForms;
}

}  // namespace sd::exporters
