#include <algorithm>
#include <map>
#include <set>

#include "graph/RunningOrder.h"
#include "graph/flat/NodeForms.h"
#include "libnd4j/Types.h"
#include "ops/BuiltIns.h"

namespace sd::graph::flat {
namespace {

template <class... Parts>
[[noreturn]] void refuseGraph(const Parts&... parts) {
  refuseWith(ND4J_STATUS_BAD_GRAPH, parts...);
}

std::vector<Id> inputsOf(const FlatNodeT& node) {
  std::vector<Id> ids;
  for (const auto& pair : node.inputPaired) ids.emplace_back(pair->first, pair->second);
  for (size_t i = 0; node.inputPaired.empty() && i < node.input.size(); ++i) ids.emplace_back(node.input[i], 0);
  return ids;
}

/// Java writes the same for rank 0 as for an unknown shape.
std::optional<Extents> extentsOf(const FlatVariableT& variable) {
  if (variable.shape.size() > kMaxRank) refuseGraph("its rank is ", variable.shape.size());
  Extents extents;
  for (const Long extent : variable.shape) extents.push_back(std::max(extent, kUnknown));
  return extents.empty() ? std::nullopt : std::optional(extents);
}

class Reader {
 public:
  explicit Reader(ListView<uint8_t> bytes)
      : origin_(std::make_shared<Origin>(Origin{verifiedGraph(bytes), {}, {}})), graph_(origin_->graph) {
    refuseUnsupportedOps();
    index();
    for (size_t place = 0; place < graph_.variables.size(); ++place) {
      const FlatVariableT& variable = *graph_.variables[place];
      if (!nodeById_.contains(variable.id->first))
        within([&] { addSource(static_cast<int>(place)); }, "variable '", variable.name, "'");
    }
    for (const int place : runningOrder()) within([&] { addNode(place); }, "node '", graph_.nodes[place]->name, "'");
    addOutputs();
    for (const std::string& name : graph_.lossVariables)
      model.losses.push_back(within([&] { return model.find(name); }, "a loss"));
    for (const std::string_view name : names_) model.indexByName.emplace(name, kNone);
    model.origin = origin_;
  }

  NamedModel model;

 private:
  void refuseUnsupportedOps() const {
    std::set<std::string> unsupported;
    for (const auto& node : graph_.nodes) {
      if (meaningOf(*node, inputsOf(*node).size()).kind == NodeMeaning::Kind::Unsupported)
        unsupported.insert(describeOp(*node));
    }
    std::string list;
    for (const std::string& op : unsupported) list += (list.empty() ? "" : ", ") + op;
    if (!list.empty()) refuseGraph("the graph has unsupported ops: ", list);
  }

  void index() {
    for (size_t place = 0; place < graph_.nodes.size(); ++place) {
      const int id = graph_.nodes[place]->id;
      if (!nodeById_.emplace(id, place).second) refuseGraph("two nodes have the id ", id);
    }
    for (size_t place = 0; place < graph_.variables.size(); ++place) {
      const FlatVariableT& variable = *graph_.variables[place];
      if (variable.id == nullptr) refuseGraph("variable '", variable.name, "' has no id");
      const Id id{variable.id->first, variable.id->second};
      if (!variableById_.emplace(id, place).second) refuseGraph("two variables have the id ", id.first, ':', id.second);
      if (!variable.name.empty() && !names_.insert(variable.name).second)
        refuseGraph("two variables have the name '", variable.name, "'");
    }
  }

  std::vector<int> runningOrder() const {
    RunningOrder order(graph_.nodes.size());
    for (int place = 0; place < std::ssize(graph_.nodes); ++place) {
      for (const Id& input : inputsOf(*graph_.nodes[place])) {
        if (const auto maker = nodeById_.find(input.first); maker != nodeById_.end())
          order.putAfter(place, maker->second);
      }
    }
    return std::move(order).sorted([&](int place) { return graph_.nodes[place]->name; });
  }

  /// Only running the file as libnd4j does needs them all to be there.
  void addOutputs() {
    for (const auto& pair : graph_.outputs) {
      const auto output = valueById_.find({pair->first, pair->second});
      if (output == valueById_.end()) continue;
      model.outputs.push_back(output->second);
      const int place = origin_->values[output->second].variable;
      if (place != kNone) model.declareExtents(output->second, extentsOf(*graph_.variables[place]));
    }
  }

  /// `wanted`, unless it is empty or the file uses it otherwise.
  std::string freeName(const std::string& wanted) {
    std::string name = wanted;
    while (name.empty() || names_.contains(name) || model.indexByName.contains(name))
      name = concatenate(wanted, '_', ++namesMade_);
    return name;
  }

  int add(Value value, std::optional<Id> id, const std::string& otherwise) {
    const auto variable = id.has_value() ? variableById_.find(*id) : variableById_.end();
    const int place = variable == variableById_.end() ? kNone : variable->second;
    value.name =
        place == kNone || graph_.variables[place]->name.empty() ? freeName(otherwise) : graph_.variables[place]->name;
    const int index = model.addNamed(std::move(value), "");
    origin_->values.push_back({id, place});
    if (id.has_value()) valueById_[*id] = index;
    return index;
  }

  /// A variable with no array, or of a type such as strings, stays in the file alone. A node that reads it is refused.
  void addSource(int place) {
    FlatVariableT& variable = *graph_.variables[place];
    const Id id{variable.id->first, variable.id->second};
    const DataType type{variable.ndarray == nullptr ? variable.dtype : variable.ndarray->dtype};
    const bool isPlaceholder = variable.variabletype == VarType::PLACEHOLDER;
    if (sizeOf(type) == 0 || (variable.ndarray == nullptr && !isPlaceholder)) return;

    Value value{"", VariableType::Placeholder, type};
    if (variable.ndarray != nullptr) {
      value = Value::holding(
          "", variable.variabletype == VarType::VARIABLE ? VariableType::Variable : VariableType::Constant,
          decode(*variable.ndarray));
      variable.ndarray = nullptr;
    }
    if (isPlaceholder) {
      value.kind = VariableType::Placeholder;
      value.extents = extentsOf(variable);
    }
    add(std::move(value), id, "variable");
  }

  int input(Id id) const {
    if (const auto value = valueById_.find(id); value != valueById_.end()) return value->second;
    const auto place = variableById_.find(id);
    if (place == variableById_.end()) refuseGraph("its input ", id.first, ':', id.second, " is missing");
    const FlatVariableT& variable = *graph_.variables[place->second];
    const DataType type{variable.ndarray == nullptr ? variable.dtype : variable.ndarray->dtype};
    if (sizeOf(type) == 0) refuseGraph("its input '", variable.name, "' has the unsupported ", type);
    refuseGraph("its input '", variable.name, "' is missing: it has no array, and no node gives it");
  }

  /// INHERIT if the file does not say.
  DataType declaredType(const FlatNodeT& node, int output) const {
    const auto variable = variableById_.find({node.id, output});
    int8_t number = variable == variableById_.end() ? int8_t{0} : graph_.variables[variable->second]->dtype;
    if (number == 0 && std::cmp_less(output, node.outputTypes.size())) number = node.outputTypes[output];
    return number == 0 ? DataType::INHERIT : dataTypeFromNumber(number);
  }

  void addNode(int place) {
    const FlatNodeT& flat = *graph_.nodes[place];
    std::vector<int> inputs;
    for (const Id& id : inputsOf(flat)) inputs.push_back(input(id));
    NodeMeaning meaning = meaningOf(flat, inputs.size());
    if (meaning.kind == NodeMeaning::Kind::IdentityOfEach) {
      for (size_t i = 0; i < inputs.size(); ++i)
        addOp({&ops::builtIn(ops::BuiltIn::identity), {inputs[i]}}, place, static_cast<int>(i));
      return;
    }
    if (meaning.kind == NodeMeaning::Kind::True) {
      return addOp({&ops::builtIn(ops::BuiltIn::identity), {addOwnConstant(flat, NDArray::scalar(true))}}, place, 0);
    }
    if (meaning.takesScalar) {
      if (flat.scalar == nullptr || inputs.empty()) refuseGraph("it lacks an operand");
      const NDArray scalar = within([&] { return decode(*flat.scalar).reshape({}); }, "its scalar");
      if (meaning.node.op->descriptor().getNumberOfInputs() == 1) {
        meaning.node.arguments.t = {scalar.e<double>(0)};
      } else {
        inputs.push_back(addOwnConstant(flat, scalar));
      }
    }
    meaning.node.inputs = std::move(inputs);
    addOp(std::move(meaning.node), place, 0);
  }

  int addOwnConstant(const FlatNodeT& flat, const NDArray& array) {
    return add(Value::holding("", VariableType::Constant, array), std::nullopt, flat.name + "/scalar");
  }

  /// Release 0.1 saved nodes that no feed can run, since it lost all extents after an unknown one. They still load.
  std::vector<Value> outputsOf(const Node& node, bool followsUnknown) const {
    try {
      return inferOutputs(model, node);
    } catch (const Error&) {
      if (!followsUnknown) throw;
      std::vector<PartialShape> inputs;
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        PartialShape& shape = inputs.emplace_back(model.values[node.inputs[i]].shape());
        if (node.roleOf(i) == ops::Role::Parameter) continue;
        shape.array = nullptr;
        for (int axis = 0; axis < shape.rank(); ++axis) shape.extents[axis] = kUnknown;
      }
      return inferOutputs(node, inputs);
    }
  }

  void addOp(Node node, int place, int firstOutput) {
    const FlatNodeT& flat = *graph_.nodes[place];
    model.requireRoom(0, 1);
    const bool followsUnknown = std::any_of(node.inputs.begin(), node.inputs.end(), [&](int input) {
      return followUnknown_.contains(input) || !model.values[input].shape().isComplete();
    });
    for (Value& value : outputsOf(node, followsUnknown)) {
      const auto own = static_cast<int>(node.outputs.size());
      const int output = firstOutput + own;
      if (const DataType declared = declaredType(flat, output); declared != DataType::INHERIT) value.type = declared;
      const std::string name = std::cmp_less(output, flat.outputNames.size()) ? flat.outputNames[output]
                               : output == 0                                  ? flat.name
                                                                              : concatenate(flat.name, ':', output);
      node.outputs.push_back(
          node.op->wantsOutput(node.arguments, own) ? add(std::move(value), Id{flat.id, output}, name) : kNone);
    }
    if (followsUnknown) followUnknown_.insert(node.outputs.begin(), node.outputs.end());
    model.nodes.push_back(std::move(node));
    ++origin_->nodeCount;
  }

  std::shared_ptr<Origin> origin_;
  FlatGraphT& graph_;
  /// Places in the file's lists.
  std::map<int, int> nodeById_;
  std::map<Id, int> variableById_;
  std::map<Id, int> valueById_;
  std::set<int> followUnknown_;
  std::set<std::string_view> names_;
  Long namesMade_ = 0;
};

}  // namespace

NamedModel read(ListView<uint8_t> bytes) {
  // The format's fields are aligned from the buffer's start.
  const bool aligned = reinterpret_cast<uintptr_t>(bytes.data()) % alignof(Long) == 0;
  return aligned ? std::move(Reader(bytes).model) : read(std::vector(bytes.begin(), bytes.end()));
}

NamedModel readUnsized(const uint8_t* bytes) { return std::move(Reader({bytes, kMaxBytes}).model); }

}  // namespace sd::graph::flat
