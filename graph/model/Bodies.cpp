#include "graph/model/Bodies.h"

#include <set>

#include "graph/model/Internals.h"
#include "graph/model/ModelRegion.h"
#include "ops/declarable/control/Control.h"

namespace sd::graph {
namespace {

int depthOf(const SharedModel& model) { return model.outer == nullptr ? 0 : 1 + depthOf(*model.outer); }

bool liesIn(const SharedModel& inner, const SharedModel& outer) {
  return inner.outer != nullptr && (inner.outer.get() == &outer || liesIn(*inner.outer, outer));
}

Value argumentLike(const PartialShape& shape) {
  Value value = Value::computed(shape);
  value.kind = VariableType::Placeholder;
  return value;
}

/// The value in a body that stands for one in the model around it.
int capture(SharedModel& body, int outerIndex) {
  const std::scoped_lock outerLock(body.outer->mutex);
  const std::scoped_lock lock(body.mutex);
  if (const auto found = body.captured.find(outerIndex); found != body.captured.end()) return found->second;
  const Value& outside = body.outer->model.values[outerIndex];
  const Value inside = outside.kind == VariableType::Constant ? Value::holding("", outside.kind, *outside.array)
                                                              : argumentLike(outside.shape());
  return body.captured[outerIndex] = body.model.addNamed(inside, "outer");
}

std::vector<const Variable*> addressesOf(ListView<Variable> variables) {
  std::vector<const Variable*> addresses;
  for (const Variable& variable : variables) addresses.push_back(&variable);
  return addresses;
}

/// The node without its regions, and the model that it belongs to.
std::pair<Node, std::shared_ptr<SharedModel>> bareNodeOf(const ControlCall& call) {
  const std::shared_ptr<SharedModel> model = innermostOf(Internals::modelOf(call.graph), addressesOf(call.inputs));
  const Long sequences = call.op == ops::BuiltIn::scan ? std::ssize(call.inputs) - call.states : 0;
  Node node{&builtIn(call.op), {}, {}, schema::Control{{}, call.states, sequences}};
  for (const Variable& input : call.inputs) node.inputs.push_back(indexIn(model, input));
  return {std::move(node), model};
}

std::vector<PartialShape> argumentsOf(const Node& node, SharedModel& model) {
  const std::scoped_lock lock(model.mutex);
  return within(
      [&] {
        return ops::regionInputsOf(*node.op, {model.model.shapesOf(node.inputs), node.parameters});
      },
      node.op->name());
}

std::vector<Variable> withBodies(const ControlCall& call, ListView<Body> builders) {
  std::vector<ControlCall::BuiltBody> bodies;
  for (const Body& build : builders) {
    const Graph body = call.newBody();
    bodies.push_back({body, build(body.inputs())});
  }
  return call.finish(bodies);
}

std::vector<Variable> joined(ListView<Variable> first, ListView<Variable> second) {
  std::vector<Variable> all(first.begin(), first.end());
  all.insert(all.end(), second.begin(), second.end());
  return all;
}

}  // namespace

std::shared_ptr<SharedModel> innermostOf(std::shared_ptr<SharedModel> model, ListView<const Variable*> inputs) {
  for (const Variable* input : inputs) {
    if (liesIn(*Internals::modelOf(*input), *model)) model = Internals::modelOf(*input);
  }
  return model;
}

int indexIn(const std::shared_ptr<SharedModel>& model, const Variable& variable) {
  if (Internals::modelOf(variable) == model) return Internals::indexOf(variable);
  if (model->outer == nullptr) refuse("'", variable.name(), "' belongs to another graph");
  return capture(*model, indexIn(model->outer, variable));
}

Graph ControlCall::newBody() const {
  const auto [node, model] = bareNodeOf(*this);
  if (depthOf(*model) == ModelRegion::kMostDepth) refuse("graphs nest at most ", ModelRegion::kMostDepth, " deep");
  const auto body = std::make_shared<SharedModel>();
  body->outer = model;
  for (const PartialShape& shape : argumentsOf(node, *model)) body->model.addNamed(argumentLike(shape), "argument");
  return Internals::graphOf(body);
}

std::vector<Variable> ControlCall::finish(ListView<BuiltBody> bodies) const {
  auto [node, model] = bareNodeOf(*this);
  const auto argumentCount = static_cast<int>(argumentsOf(node, *model).size());
  std::set<int> captured;
  for (const BuiltBody& body : bodies) {
    const std::shared_ptr<SharedModel>& own = Internals::modelOf(body.graph);
    if (own->outer != model || std::ssize(body.graph.variables()) < argumentCount)
      refuse("a body was made for another node");
    if (body.results.empty()) refuse("a body must give a result");
    for (const Variable& result : body.results) indexIn(own, result);
    for (const auto& [outside, inside] : own->captured) captured.insert(outside);
  }
  schema::Control p = node.parameters.as<schema::Control>();
  for (const BuiltBody& body : bodies) {
    const std::shared_ptr<SharedModel>& own = Internals::modelOf(body.graph);
    const auto nameOf = [&](int index) { return Internals::variableAt(own, index).name(); };
    std::vector<std::string> inputNames;
    std::vector<std::string> resultNames;
    for (int argument = 0; argument < argumentCount; ++argument) inputNames.push_back(nameOf(argument));
    for (const int outside : captured) inputNames.push_back(nameOf(capture(*own, outside)));
    for (const Variable& result : body.results) resultNames.push_back(nameOf(indexIn(own, result)));
    const std::scoped_lock lock(own->mutex);
    p.regions.push_back(std::make_shared<ModelRegion>(own->model, std::move(inputNames), std::move(resultNames)));
  }
  node.inputs.insert(node.inputs.end(), captured.begin(), captured.end());
  node.parameters = p;
  const std::scoped_lock lock(model->mutex);
  std::vector<Variable> outputs;
  for (const int output : model->model.addNode(std::move(node)))
    outputs.push_back(Internals::variableAt(model, output));
  return outputs;
}

std::vector<Variable> Graph::ifElse(const Variable& condition, ListView<Variable> operands, const Body& whenTrue,
                                    const Body& whenFalse) {
  return withBodies({*this, ops::BuiltIn::if_else, joined({condition}, operands)}, {whenTrue, whenFalse});
}

std::vector<Variable> Graph::loop(const Variable& turns, const Variable& condition, ListView<Variable> states,
                                  const Body& body) {
  return withBodies({*this, ops::BuiltIn::loop, joined({turns, condition}, states), std::ssize(states)}, {body});
}

std::vector<Variable> Graph::scan(ListView<Variable> states, ListView<Variable> sequences, const Body& body) {
  return withBodies({*this, ops::BuiltIn::scan, joined(states, sequences), std::ssize(states)}, {body});
}

}  // namespace sd::graph
