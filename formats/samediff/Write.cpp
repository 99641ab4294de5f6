#include <algorithm>
#include <set>

#include "formats/samediff/Decompositions.h"
#include "formats/samediff/LargeFiles.h"
#include "formats/samediff/NodeForms.h"
#include "graph/model/ModelRegion.h"
#include "graph/model/TrainingMode.h"

namespace sd::graph::flat {
namespace {

/// As Java writes it.
Origin emptyFile() {
  Origin origin;
  origin.graph.configuration = std::make_unique<FlatConfigurationT>();
  origin.graph.configuration->id = -1;
  origin.graph.configuration->outputMode = OutputMode::VARIABLE_SPACE;
  origin.graph.configuration->timestats = true;
  return origin;
}

/// Adds to the file that the model came from all that the model has gained since.
class Writer {
 public:
  explicit Writer(const NamedModel& model)
      : model_(model),
        values_{model.values, {}},
        file_(model.origin == nullptr ? emptyFile() : *model.origin),
        graph_(file_.graph) {
    const size_t loadedValues = file_.values.size();
    file_.values.resize(model.values.size());
    for (const auto& variable : graph_.variables) takenIds_.insert(variable->id->first);
    for (const auto& node : graph_.nodes) {
      takenIds_.insert(node->id);
      nodeNames_.insert(node->name);
    }
    // SameDiff would take a new variable that is named like a node for that node's output.
    for (const auto& node : graph_.nodes) {
      const auto namesake = model.indexByName.find(node->name);
      if (namesake != model.indexByName.end() && std::cmp_greater_equal(namesake->second, loadedValues))
        node->name = nodeName(node->name);
    }

    for (size_t index = 0; index < model.values.size(); ++index) {
      const Value& value = model.values[index];
      const bool isNew = index >= loadedValues && value.kind != VariableType::Array;
      if (!isNew && file_.values[index].variable == kNone) continue;
      const int place = variableOf(static_cast<int>(index));
      // Graph::setTrainable may have changed a loaded one.
      if (value.kind == VariableType::Variable) encodeKind(value, *graph_.variables[place]);
      if (value.kind == VariableType::Variable && !isNew) std::erase(graph_.placeholders, value.name);
    }
    for (const Node& node : std::span(model.nodes).subspan(file_.nodeCount))
      model.naming(node, [&] { addDecomposed(node); });
    for (const Node& node : model.nodes) {
      if (const std::optional<bool> trains = trainsInSteps(model, node))
        graph_.variables[variableOf(node.outputs[0])]->trainingMode = *trains ? 2 : 1;
    }
    if (model.origin == nullptr || model.hasSetOutputs) {
      graph_.outputs.clear();
      if (graph_.omissions != nullptr) graph_.omissions->outputs.clear();
      for (const int output : model.outputs) addOutput(output);
    }
    graph_.lossVariables.clear();
    for (const int loss : model.losses) graph_.lossVariables.push_back(graph_.variables[variableOf(loss)]->name);
    if (model.origin == nullptr && !model.omissions.unsupported.empty()) addOmissions(model.omissions);
    for (size_t index = 0; index < model.values.size(); ++index) {
      const int place = file_.values[index].variable;
      if (place != kNone && model.values[index].array != nullptr && graph_.variables[place]->ndarray == nullptr)
        arrays_.emplace_back(graph_.variables[place].get(), model.values[index].elements());
    }
  }

  /// One FlatBuffer, with the arrays in it.
  std::vector<uint8_t> bytes() {
    requireRoomFor(arrayBytes());
    for (const auto& [variable, array] : arrays_) variable->ndarray = encode(array);
    return toBytes(graph_);
  }

  FileContents contents() {
    FileContents large;
    for (Long offset = 0; const auto& [variable, array] : arrays_) {
      variable->ndarray = encode(appendedShapeOf(array));
      variable->ndarray->offset = std::exchange(offset, offset + bytesIn(array));
      large.appended.push_back(array);
    }
    large.flatBuffer = toBytes(graph_);
    // In the FlatBuffer, an array takes a length, an offset and some padding in place of its `offset`.
    constexpr Long kBytesPerArray = 16;
    const Long whole = std::ssize(large.flatBuffer) + arrayBytes() + kBytesPerArray * std::ssize(arrays_);
    if (whole > kMaxBytes) return large;
    return {bytes()};
  }

 private:
  static Long bytesIn(const NDArray& array) { return array.lengthOf() * sizeOf(array.dataType()); }

  Long arrayBytes() const {
    Long total = 0;
    for (const auto& entry : arrays_) total += bytesIn(entry.second);
    return total;
  }

  void addOmissions(const Omissions& omissions) {
    graph_.omissions = std::make_unique<FlatOmissionsT>();
    graph_.omissions->unsupported = omissions.unsupported;
    graph_.omissions->outputs = omissions.outputs;
    for (const Omissions::Group& group : omissions.groups) {
      FlatOmittedGroupT& encoded = *graph_.omissions->groups.emplace_back(std::make_unique<FlatOmittedGroupT>());
      encoded.needs = group.needs;
      encoded.names = group.names;
    }
  }

  int newId() {
    do ++lastId_;
    while (takenIds_.contains(lastId_));
    return lastId_;
  }

  /// `wanted`, if no node has that name yet.
  std::string nodeName(const std::string& wanted) {
    std::string name = wanted;
    while (nodeNames_.contains(name) || (name != wanted && model_.indexByName.contains(name)))
      name = concatenate(wanted, '_', ++namesMade_);
    return *nodeNames_.insert(name).first;
  }

  /// The value's place among the file's variables, where it is entered if it is not yet there.
  int variableOf(int index) {
    Origin::ValueRecord& record = file_.values[index];
    const Value& value = values_.values[index];
    if (record.variable == kNone) {
      if (!record.id.has_value()) record.id = {newId(), 0};
      record.variable = static_cast<int>(graph_.variables.size());
      graph_.variables.push_back(encode(value, *record.id));
      // The model's own arrays are added last, inside the FlatBuffer or after it.
      if (value.array != nullptr && index >= std::ssize(model_.values))
        graph_.variables.back()->ndarray = encode(value.elements());
      if (value.kind == VariableType::Placeholder) graph_.placeholders.push_back(value.name);
    }
    graph_.variables[record.variable]->name = value.name;
    return record.variable;
  }

  void addOutput(int index) {
    FlatVariableT& variable = *graph_.variables[variableOf(index)];
    const std::optional<Extents> extents = model_.reportedExtents(index);
    if (extents.has_value()) variable.shape.assign(extents->begin(), extents->end());
    graph_.outputs.push_back(encode(*file_.values[index].id));
  }

  void addDecomposed(const Node& node) {
    const size_t firstHelper = values_.values.size();
    const std::vector<Node> steps = decompose(values_, node);
    file_.values.resize(values_.values.size());
    if (steps.empty()) return addNode(node);
    for (Value& helper : std::span(values_.values).subspan(firstHelper)) {
      do helper.name = concatenate("sdops/step_", ++namesMade_);
      while (model_.indexByName.contains(helper.name) || nodeNames_.contains(helper.name));
    }
    for (const Node& step : steps) addNode(step);
    FlatNodeT& last = *graph_.nodes.back();
    last.original = opAndInputsOf(node);
    for (const Origin::ValueRecord& helper : std::span(file_.values).subspan(firstHelper)) {
      if (helper.id.has_value()) last.helpers.push_back(helper.id->first);
    }
  }

  std::unique_ptr<FlatNodeT> opAndInputsOf(const Node& node) {
    auto encoded = std::make_unique<FlatNodeT>();
    for (const int input : encodeOp(values_, node, *encoded)) {
      variableOf(input);
      encoded->inputPaired.push_back(encode(*file_.values[input].id));
    }
    if (node.parameters.schema() != &ops::schemaOf<schema::Control>()) return encoded;
    for (const auto& branch : node.parameters.as<schema::Control>().regions) {
      const auto& region = dynamic_cast<const ModelRegion&>(*branch);
      FlatRegionT& own = *encoded->regions.emplace_back(std::make_unique<FlatRegionT>());
      own.graph = write(region.model());
      own.inputs = region.inputNames();
      own.results = region.resultNames();
    }
    return encoded;
  }

  void addNode(const Node& node) {
    const int id = newId();
    std::unique_ptr<FlatNodeT> encoded = opAndInputsOf(node);
    if (isMisread(values_, node)) {
      encoded->original = opAndInputsOf(node);
      encoded->opType = OpType::CUSTOM;
      encoded->opName += " (only for sdops)";
      encoded->opNum = ops::hashOpName(encoded->opName);
    }
    encoded->id = id;
    encoded->device = -1;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const int output = node.outputs[i];
      if (output == kNone) continue;
      file_.values[output].id = {id, static_cast<int>(i)};
      encoded->output.push_back(variableOf(output));
      encoded->outputNames.push_back(values_.values[output].name);
      encoded->outputTypes.push_back(static_cast<int8_t>(values_.values[output].type));
    }
    encoded->name = nodeName(encoded->outputNames[0]);
    graph_.nodes.push_back(std::move(encoded));
  }

  const NamedModel& model_;
  /// The model's, and then those of the nodes that are decomposed.
  Model values_;
  Origin file_;
  FlatGraphT& graph_;
  /// The model's arrays, and their variables in the file.
  std::vector<std::pair<FlatVariableT*, NDArray>> arrays_;
  std::set<int> takenIds_;
  int lastId_ = 0;
  std::set<std::string> nodeNames_;
  Long namesMade_ = 0;
};

}  // namespace

std::vector<uint8_t> write(const NamedModel& model) { return Writer(model).bytes(); }

FileContents contentsOf(const NamedModel& model) { return Writer(model).contents(); }

}  // namespace sd::graph::flat
