#include <algorithm>
#include <map>
#include <set>

#include "formats/samediff/NodeForms.h"
#include "formats/samediff/Unsupported.h"
#include "graph/model/ModelRegion.h"
#include "graph/model/RunningOrder.h"
#include "libnd4j/Types.h"
#include "ops/BuiltIns.h"
#include "ops/nd4j/Dialect.h"

namespace sd::graph::flat {
namespace {

template <class... Parts>
[[noreturn]] void refuseGraph(const Parts&... parts) {
  refuseWith(ND4J_STATUS_BAD_GRAPH, parts...);
}

/// Java writes the same for rank 0 as for an unknown shape. Only sdops marks the difference.
std::optional<Extents> extentsOf(const FlatVariableT& variable) {
  if (variable.shape.size() > kMaxRank) refuseGraph("its rank is ", variable.shape.size());
  Extents extents;
  for (const Long extent : variable.shape) extents.push_back(std::max(extent, kUnknown));
  return extents.empty() && variable.isScalar == 0 ? std::nullopt : std::optional(extents);
}

class Reader {
 public:
  /// `depth` counts the regions around the graph.
  Reader(ListView<uint8_t> bytes, const AppendedArrays& appended, NamedModel& target, int depth = 0)
      : model_(target),
        depth_(depth),
        regionRoom_(std::ssize(bytes)),
        appended_(appended),
        origin_(std::make_shared<Origin>(Origin{verifiedGraph(bytes), {}, {}})),
        graph_(origin_->graph) {
    for (const auto& node : graph_.nodes) helpers_.insert(node->helpers.begin(), node->helpers.end());
    index();
    leaveOut(unsupportedPartOf(graph_, helpers_));
    for (size_t place = 0; place < graph_.variables.size(); ++place) {
      const FlatVariableT& variable = *graph_.variables[place];
      if (!nodeById_.contains(variable.id->first) && !helpers_.contains(variable.id->first))
        within([&] { addSource(static_cast<int>(place)); }, "variable '", variable.name, "'");
    }
    for (const int place : runningOrder()) {
      node_ = graph_.nodes[place].get();
      if (!helpers_.contains(node_->id) && !leftOut_.contains(node_->id))
        within([&] { readNode(); }, "node '", node_->name, "'");
    }
    origin_->nodeCount = model_.nodes.size();
    addOutputs();
    for (const std::string& name : graph_.lossVariables)
      model_.losses.push_back(within([&] { return model_.find(name); }, "a loss"));
    for (const std::string_view name : names_) model_.indexByName.emplace(name, kNone);
    model_.reserveOmittedNames();
    model_.origin = origin_;
  }

 private:
  void leaveOut(UnsupportedPart part) {
    model_.omissions = std::move(part.omissions);
    leftOut_ = std::move(part.nodes);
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
      // A loop's nodes are a cycle.
      if (leftOut_.contains(graph_.nodes[place]->id)) continue;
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
      model_.outputs.push_back(output->second);
      const int place = origin_->values[output->second].variable;
      if (place != kNone) model_.declareExtents(output->second, extentsOf(*graph_.variables[place]));
    }
  }

  /// `wanted`, unless it is empty or the file uses it otherwise.
  std::string freeName(const std::string& wanted) {
    std::string name = wanted;
    while (name.empty() || names_.contains(name) || model_.indexByName.contains(name))
      name = concatenate(wanted, '_', ++namesMade_);
    return name;
  }

  int add(Value value, std::optional<Id> id, const std::string& otherwise) {
    const auto variable = id.has_value() ? variableById_.find(*id) : variableById_.end();
    const int place = variable == variableById_.end() ? kNone : variable->second;
    value.name =
        place == kNone || graph_.variables[place]->name.empty() ? freeName(otherwise) : graph_.variables[place]->name;
    if (place != kNone && graph_.variables[place]->trainingMode != 0)
      value.trainedInSteps = graph_.variables[place]->trainingMode == 2;
    const int index = model_.addNamed(std::move(value), "");
    origin_->values.push_back({id, place, node_ == nullptr ? 0 : node_->id});
    if (id.has_value()) valueById_[*id] = index;
    return index;
  }

  /// A variable with no array, or of a type such as strings, stays in the file alone.
  void addSource(int place) {
    FlatVariableT& variable = *graph_.variables[place];
    const Id id{variable.id->first, variable.id->second};
    const DataType type{variable.ndarray == nullptr ? variable.dtype : variable.ndarray->dtype};
    const bool isPlaceholder = variable.variabletype == VarType::PLACEHOLDER;
    if (sizeOf(type) == 0 || (variable.ndarray == nullptr && !isPlaceholder)) return;

    Value value{"", VariableType::Placeholder, type};
    if (variable.ndarray != nullptr) {
      const bool isVariable = variable.variabletype == VarType::VARIABLE || variable.isVariable != 0;
      value = Value::holding("", isVariable ? VariableType::Variable : VariableType::Constant,
                             decode(*variable.ndarray, appended_));
      if (variable.training > static_cast<uint8_t>(Training::Undecided)) refuseGraph("its training is damaged");
      value.training = Training{variable.training};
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
    refuseGraph("its input '", variable.name, "' is missing: it has no array, and no node gives it");
  }

  /// INHERIT if the file does not say.
  DataType declaredType(const FlatNodeT& node, int output) const {
    const auto variable = variableById_.find({node.id, output});
    int8_t number = variable == variableById_.end() ? int8_t{0} : graph_.variables[variable->second]->dtype;
    if (number == 0 && std::cmp_less(output, node.outputTypes.size())) number = node.outputTypes[output];
    return number == 0 ? DataType::INHERIT : dataTypeFromNumber(number);
  }

  void readNode() {
    using Kind = NodeMeaning::Kind;
    const FlatNodeT& flat = originalOf(*node_);
    std::vector<int> inputs;
    for (const Id& id : inputsOf(*node_)) inputs.push_back(input(id));
    NodeMeaning meaning = meaningOf(flat, inputs.size());
    if (meaning.kind == Kind::IdentityOfEach) {
      for (size_t i = 0; i < inputs.size(); ++i) addCopy(inputs[i], static_cast<int>(i));
      return;
    }
    if (meaning.kind == Kind::True) return addCopy(addOwnConstant(NDArray::scalar(true)), 0);
    if (meaning.takesScalar) {
      if (flat.scalar == nullptr || inputs.empty()) refuseGraph("it lacks an operand");
      const NDArray scalar = within([&] { return decode(*flat.scalar).reshape({}); }, "its scalar");
      if (meaning.op->descriptor().getNumberOfInputs() == 1) {
        meaning.arguments.t = {scalar.e<double>(0)};
      } else {
        inputs.push_back(addOwnConstant(scalar));
      }
    }
    ops::Parameters parameters =
        ops::nd4j::decodeNamed(*meaning.op, meaning.arguments, static_cast<int>(inputs.size()));
    if (&meaning.op->schema() == &ops::schemaOf<schema::Control>())
      parameters = withRegionsOf(flat, parameters.as<schema::Control>());
    addOp({meaning.op, std::move(inputs), {}, parameters}, 0);
  }

  ops::Parameters withRegionsOf(const FlatNodeT& node, schema::Control all) {
    if (depth_ == ModelRegion::kMostDepth) refuseGraph("its graphs nest more than ", depth_, " deep");
    for (const auto& region : node.regions) {
      regionRoom_ -= std::ssize(region->graph);
      if (regionRoom_ < 0) refuseGraph("its regions share their bytes");
      NamedModel inner;
      static_cast<void>(Reader(region->graph, {}, inner, depth_ + 1));
      all.regions.push_back(std::make_shared<ModelRegion>(std::move(inner), region->inputs, region->results));
    }
    return all;
  }

  int addOwnConstant(const NDArray& array) {
    Value value = Value::holding("", VariableType::Constant, array);
    value.isInNode = true;
    return add(std::move(value), std::nullopt, node_->name + "/scalar");
  }

  void addCopy(int value, int output) { addOp({&ops::builtIn(ops::BuiltIn::identity), {value}}, output); }

  /// Release 0.1 saved nodes that no feed can run, since it lost all extents after an unknown one. They still load.
  std::vector<Value> outputsOf(const Node& node, bool followsUnknown) const {
    try {
      return inferOutputs(model_, node);
    } catch (const Error&) {
      if (!followsUnknown) throw;
      std::vector<PartialShape> inputs;
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        PartialShape& shape = inputs.emplace_back(model_.values[node.inputs[i]].shape());
        if (node.roleOf(i) == ops::Role::Parameter) continue;
        shape.array = nullptr;
        for (int axis = 0; axis < shape.rank(); ++axis) shape.extents[axis] = kUnknown;
      }
      return inferOutputs(node, inputs);
    }
  }

  void addOp(Node node, int firstOutput) {
    const FlatNodeT& flat = *node_;
    const bool followsUnknown = std::any_of(node.inputs.begin(), node.inputs.end(), [&](int input) {
      return followUnknown_.contains(input) || !model_.values[input].shape().isComplete();
    });
    for (Value& value : outputsOf(node, followsUnknown)) {
      const auto own = static_cast<int>(node.outputs.size());
      const int output = firstOutput + own;
      if (const DataType declared = declaredType(flat, output); declared != DataType::INHERIT) value.type = declared;
      const std::string name = std::cmp_less(output, flat.outputNames.size()) ? flat.outputNames[output]
                               : output == 0                                  ? flat.name
                                                                              : concatenate(flat.name, ':', output);
      node.outputs.push_back(
          node.op->wantsOutput(node.parameters, own) ? add(std::move(value), Id{flat.id, output}, name) : kNone);
    }
    if (followsUnknown) followUnknown_.insert(node.outputs.begin(), node.outputs.end());
    model_.requireRoom(0, 1);
    model_.nodes.push_back(std::move(node));
  }

  NamedModel& model_;
  int depth_;
  /// The bytes that further regions may have. Regions that shared theirs could take exponential time to read.
  Long regionRoom_;
  const AppendedArrays& appended_;
  std::shared_ptr<Origin> origin_;
  FlatGraphT& graph_;
  /// The one in hand.
  const FlatNodeT* node_ = nullptr;
  std::set<int> helpers_;
  std::set<int> leftOut_;
  /// Places in the file's lists.
  std::map<int, int> nodeById_;
  std::map<Id, int> variableById_;
  std::map<Id, int> valueById_;
  std::set<int> followUnknown_;
  std::set<std::string_view> names_;
  Long namesMade_ = 0;
};

NamedModel readAligned(ListView<uint8_t> bytes, const AppendedArrays& appended) {
  NamedModel model;
  static_cast<void>(Reader(bytes, appended, model));
  return model;
}

}  // namespace

NamedModel read(ListView<uint8_t> bytes, const AppendedArrays& appended) {
  // The format's fields are aligned from the buffer's start.
  const bool aligned = reinterpret_cast<uintptr_t>(bytes.data()) % alignof(Long) == 0;
  return aligned ? readAligned(bytes, appended) : read(std::vector(bytes.begin(), bytes.end()), appended);
}

NamedModel readUnsized(const uint8_t* bytes) { return readAligned({bytes, kMaxBytes}, {}); }

}  // namespace sd::graph::flat
