#include "sd/Graph.h"

#include "graph/model/Bodies.h"
#include "graph/model/Feeds.h"
#include "graph/model/Internals.h"
#include "graph/model/Training.h"
#include "libnd4j/Types.h"
#include "ops/MethodBodies.h"

namespace sd::graph {
namespace {

/// The model, locked until the end of the expression or of this object's life.
class Locked {
 public:
  explicit Locked(const std::shared_ptr<SharedModel>& shared) : lock_(shared->mutex), model_(shared->model) {}

  NamedModel* operator->() const { return &model_; }
  NamedModel& operator*() const { return model_; }

 private:
  std::scoped_lock<Mutex> lock_;
  NamedModel& model_;
};

Value copyOf(std::string_view name, VariableType kind, const NDArray& array) {
  return Value::holding(std::string(name), kind, array.detach().dup());
}

using Dispatch = sd::detail::Dispatch<Variable>;

}  // namespace
}  // namespace sd::graph

namespace sd {

template <>
struct detail::Dispatch<graph::Variable> {
  using Variable = graph::Variable;

  static std::vector<Variable> addNode(const std::shared_ptr<graph::SharedModel>& model, const ops::OpDefinition& op,
                                       ListView<const Variable*> inputs, const ops::Parameters& parameters) {
    graph::Node node{&op.inGraphs(static_cast<int>(inputs.size())), {}, {}, parameters};
    const std::shared_ptr<graph::SharedModel> own = graph::innermostOf(model, inputs);
    for (const Variable* input : inputs)
      node.inputs.push_back(within([&] { return graph::indexIn(own, *input); }, op.name()));
    std::vector<Variable> outputs;
    for (const int output : graph::Locked(own)->addNode(std::move(node))) outputs.push_back({own, output});
    return outputs;
  }

  static Variable apply(const ops::OpDefinition& op, ListView<const Variable*> inputs,
                        const ops::Parameters& parameters) {
    const std::vector<Variable> outputs = addNode(inputs[0]->model_, op, inputs, parameters);
    if (outputs.empty()) refuse(op.name(), " gives no output");
    return outputs[0];
  }

  static std::vector<Variable> applyForAll(const ops::OpDefinition& op, ListView<const Variable*> inputs,
                                           const ops::Parameters& parameters) {
    return addNode(inputs[0]->model_, op, inputs, parameters);
  }

  static Variable combine(const ops::OpDefinition& op, const graph::Term& x, const graph::Term& y,
                          const ops::Parameters& parameters = {}) {
    if (x.variable_ == nullptr && y.variable_ == nullptr) refuse("one of an op's two operands must be a variable");
    if (x.variable_ != nullptr && y.variable_ != nullptr) return apply(op, {x.variable_, y.variable_}, parameters);
    const bool numberFirst = x.variable_ == nullptr;
    const Variable& variable = numberFirst ? *y.variable_ : *x.variable_;
    const DataType type = variable.dataType();
    const NDArray sample = NDArray::withoutData(ShapeInfo(type, {}));
    const NDArray constant = arrayFor((numberFirst ? x : y).number_, sample, op.isArithmetic());
    const Variable result{variable.model_, addWithConstant(op, parameters, variable, constant, numberFirst ? 0 : 1)};
    // A number that went in as float32 must not widen a result of rank 0.
    const bool widened = isNarrowFloat(type) && constant.dataType() != type && result.dataType() != type;
    return widened ? result.cast(type) : result;
  }

 private:
  /// If the node is refused, the constant goes too.
  static int addWithConstant(const ops::OpDefinition& op, const ops::Parameters& parameters, const Variable& variable,
                             const NDArray& constant, int input) {
    const graph::Locked model(variable.model_);
    graph::Node node{&op, {variable.index_, variable.index_}, {}, parameters};
    node.inputs[input] = model->addNamed(graph::copyOf("", graph::VariableType::Constant, constant), "constant");
    try {
      return model->addNode(std::move(node)).at(0);
    } catch (const Error&) {
      model->indexByName.erase(model->values.back().name);
      model->values.pop_back();
      throw;
    }
  }
};

template class Methods<graph::Variable, graph::Term>;

}  // namespace sd

namespace sd::graph {

std::vector<Variable> Internals::addNode(const ops::OpDefinition& op, ListView<const Variable*> inputs,
                                         const ops::Parameters& parameters) {
  return Dispatch::applyForAll(op, inputs, parameters);
}

Graph::Graph() : model_(std::make_shared<SharedModel>()) {}

Variable Graph::placeholder(std::string_view name, DataType type, std::optional<ListView<Long>> extents) {
  Value value{std::string(name), VariableType::Placeholder, type};
  if (extents.has_value()) value.extents.emplace(extents->begin(), extents->end());
  value.requirePossibleShape();
  return {model_, Locked(model_)->addNamed(std::move(value), "placeholder")};
}

Variable Graph::variable(std::string_view name, const NDArray& value) {
  Value copy = copyOf(name, VariableType::Variable, device().isHost() ? value : value.detach().to(device()));
  return {model_, Locked(model_)->addNamed(std::move(copy), "variable")};
}

Variable Graph::constant(std::string_view name, const NDArray& value) {
  Value copy = copyOf(name, VariableType::Constant, value.detach().to(Device::host()));
  return {model_, Locked(model_)->addNamed(std::move(copy), "constant")};
}

std::vector<Variable> Graph::apply(std::string_view op, ListView<Variable> inputs, const Arguments& arguments) {
  std::vector<const Variable*> pointers;
  for (const Variable& input : inputs) pointers.push_back(&input);
  const ops::OpDefinition& named = ops::opNamed(op);
  return Dispatch::addNode(model_, named, pointers,
                           ops::nd4j::decodeNamed(named, arguments, static_cast<int>(inputs.size())));
}

Variable Graph::operator[](std::string_view name) const { return {model_, Locked(model_)->find(name)}; }

std::vector<Variable> Graph::variables() const {
  std::vector<Variable> all;
  const auto count = static_cast<int>(Locked(model_)->values.size());
  all.reserve(count);
  for (int index = 0; index < count; ++index) all.push_back({model_, index});
  return all;
}

std::vector<Variable> Graph::inputs() const {
  const Locked model(model_);
  std::vector<Variable> all;
  for (int index = 0; index < std::ssize(model->values); ++index) {
    const Value& value = model->values[index];
    if (value.kind == VariableType::Placeholder && value.array == nullptr) all.push_back({model_, index});
  }
  return all;
}

std::vector<Variable> Graph::outputs() const {
  const Locked model(model_);
  for (const std::string& name : model->omissions.outputs) model->omissions.requireKept(name);
  std::vector<Variable> all;
  for (const int index : model->outputsOrEnds()) all.push_back({model_, index});
  return all;
}

void Graph::setOutputs(const std::vector<std::string>& names) {
  if (names.empty()) refuse("a graph needs at least one output");
  const Locked model(model_);
  std::vector<int> outputs = model->findAll(names);
  for (const int output : outputs) {
    if (std::ranges::count(outputs, output) > 1) refuse("the output '", model->values[output].name, "' is named twice");
  }
  model->outputs = std::move(outputs);
  model->hasSetOutputs = true;
  model->omissions.outputs.clear();
}

bool Graph::has(std::string_view name) const {
  const Locked model(model_);
  const auto found = model->indexByName.find(std::string(name));
  return found != model->indexByName.end() && found->second != kNone;
}

void Graph::setTrainable(std::string_view nameOrPattern, bool trainable) {
  graph::setTrainable(*Locked(model_), nameOrPattern, trainable);
}

void Graph::setLoopLimit(Long turns) {
  if (turns < 0) refuse("a limit on turns cannot be ", turns);
  Locked(model_)->settings.loopLimit = turns;
}

void Graph::setBFloat16Products(bool allowed) { Locked(model_)->settings.allowsBFloat16 = allowed; }

void Graph::setTrainingMode(bool training) { Locked(model_)->trainingMode = training; }

/// Constants stay on the host, since shapes depend on some. Plans copy those that they need.
Graph& Graph::to(Device device) {
  // A graph without variables must be refused too, if there is no such device.
  NDArray::uninitialized(ShapeInfo(DataType::BOOL, {0}), device);
  const Locked model(model_);
  std::vector<std::pair<Value*, std::shared_ptr<const NDArray>>> moved;
  for (Value& value : model->values) {
    if (value.array == nullptr || value.kind == VariableType::Constant || value.array->device() == device) continue;
    moved.emplace_back(&value, std::make_shared<const NDArray>(value.elements().to(device)));
  }
  for (auto& [value, array] : moved) {
    value->array = std::move(array);
    value->weight = nullptr;
    value->handedOut = value->sharesArray = false;
  }
  model->device = device;
  return *this;
}

Device Graph::device() const { return Locked(model_)->device; }

void Graph::setLosses(const std::vector<std::string>& names) {
  const Locked model(model_);
  model->losses = model->findAll(names);
}

std::vector<std::string> Graph::losses() const {
  const Locked model(model_);
  std::vector<std::string> names;
  for (const int loss : model->losses) names.push_back(model->values[loss].name);
  return names;
}

std::string Variable::name() const { return Locked(model_)->values[index_].name; }
VariableType Variable::variableType() const { return Locked(model_)->values[index_].kind; }
Training Variable::training() const { return trainingOf(Locked(model_)->values[index_]); }
DataType Variable::dataType() const { return Locked(model_)->values[index_].type; }
std::optional<std::vector<Long>> Variable::extents() const { return Locked(model_)->reportedExtents(index_); }

Variable Variable::rename(std::string_view name) const {
  const Locked model(model_);
  if (index_ < model->loadedValues)
    refuse("'", model->values[index_].name, "' keeps its name, which its file may use elsewhere");
  model->rename(index_, std::string(name));
  return *this;
}

NDArray Variable::value() const {
  const Locked model(model_);
  Value& own = model->values[index_];
  if (own.array == nullptr) refuse("'", own.name, "' has a value only when the graph runs");
  if (own.weight != nullptr || own.sharesArray)
    own.array = std::make_shared<const NDArray>(own.sharesArray ? own.elements().dup() : own.elements());
  own.weight = nullptr;
  own.sharesArray = false;
  own.handedOut = true;
  return own.kind == VariableType::Variable ? *own.array : own.array->dup();
}

void Variable::setValue(const NDArray& value) const {
  const Locked model(model_);
  Value& own = model->values[index_];
  if (own.kind != VariableType::Variable) refuse("'", own.name, "' is not a variable, so it cannot be set");
  const NDArray given = sourceArray(own, &value, nullptr);
  const bool moves = !model->device.isHost() && given.device() != model->device;
  own.array = std::make_shared<const NDArray>(moves ? given.to(model->device) : given.dup());
  own.weight = nullptr;
  own.handedOut = own.sharesArray = false;
}

Variable Term::combine(std::string_view op, const Term& x, const Term& y) {
  const ops::OpDefinition& named = ops::opNamed(op);
  return Dispatch::combine(named, x, y, ops::nd4j::decodeNamed(named, {}, 2));
}

#define SD_OPERATOR(SYMBOL, OP) \
  Variable operator SYMBOL(const Term& x, const Term& y) { return Dispatch::combine(builtIn(ops::BuiltIn::OP), x, y); }
SD_OPERATOR(+, add)
SD_OPERATOR(-, subtract)
SD_OPERATOR(*, multiply)
SD_OPERATOR(/, divide)
SD_OPERATOR(<, less)
SD_OPERATOR(<=, less_equal)
SD_OPERATOR(>, greater)
SD_OPERATOR(>=, greater_equal)
#undef SD_OPERATOR

}  // namespace sd::graph
