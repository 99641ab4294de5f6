#include <algorithm>
#include <unordered_map>

#include "formats/import/Message.h"
#include "formats/onnx/Functions.h"
#include "formats/onnx/Initializers.h"
#include "formats/onnx/Onnx.h"

namespace sd::importers::onnx {
namespace {

using graph::Value;
using graph::VariableType;

class Reader {
 public:
  explicit Reader(const ModelFile& file) : tensors_(file) {
    const std::string_view model = file.bytes;
    const std::string_view body = bytesIn(model, kGraph);
    if (body.empty()) refuse("it is no ONNX model: it has no graph");
    const Long opset = readOpset(model);
    std::vector<StoredNode> nodes;
    forEachField(body, [&](const Field& field) {
      if (field.number == kNode) {
        if (std::ssize(nodes) == graph::kMaxNodes) refuse("a graph has at most ", graph::kMaxNodes, " nodes");
        nodes.push_back(readStoredNode(field.bytes(), tensors_));
      }
      if (field.number == kInitializer) addInitializer(field.bytes());
      if (field.number == kGraphOutput) graph.outputs.push_back(readDeclared(field.bytes(), VariableType::Array));
      if (field.number == kSparse) {
        const std::string name(TensorReader::nameOf(bytesIn(field.bytes(), kSparseValues)));
        graph.valueLacks[name].insert("sparse initializers");
      }
    });
    Inliner inliner(model, opset, tensors_, graph);
    std::set<std::string_view> inputs;
    forEachField(body, kGraphInput, [&](const Field& input) { inputs.insert(bytesIn(input.bytes(), kValueName)); });
    for (const std::string_view input : inputs) inliner.reserve(input);
    inliner.addAll(std::move(nodes));
    sortOutInitializers(graph, inputs);
    // Before version 4, every initializer had to be listed as an input.
    const bool hasDefaults = integerIn(model, kIrVersion) >= 4;
    forEachField(body, kGraphInput, [&](const Field& input) { addInput(input.bytes(), hasDefaults); });
  }

  ForeignGraph graph;

 private:
  /// 0 if the model imports only other op sets.
  Long readOpset(std::string_view model) {
    bool importsAny = false;
    forEachField(model, kOpsetImport, [&](const Field& /*opset*/) { importsAny = true; });
    if (!importsAny) refuse("it is cut short, or older than ONNX 1.0: it names no opset");
    const std::optional<Long> version = standardOpsetIn(model, kOpsetImport);
    graph.format = version.has_value() ? concatenate("ONNX, opset ", *version) : "ONNX";
    return version.value_or(0);
  }

  /// An input or an output. Its type is INHERIT if it is unsupported or not given.
  Value readDeclared(std::string_view message, VariableType kind) {
    Value value{std::string(bytesIn(message, kValueName)), kind, DataType::INHERIT};
    const std::string_view type = bytesIn(message, kValueType);
    const std::string_view tensor = bytesIn(type, kTensorType);
    const Long number = integerIn(tensor, kElementType);
    graph.attemptFor(value.name, [&] {
      forEachField(type, [&](const Field& field) {
        // The others are a sequence, a map, a sparse tensor and an optional.
        if (field.number == 4 || field.number == 5 || field.number == 8 || field.number == 9)
          throw Lack{"the types that are no dense tensor"};
      });
      if (number != 0 || kind == VariableType::Placeholder) value.type = typeNumbered(number);
    });
    forEachField(tensor, kShape, [&](const Field& shape) {
      value.extents.emplace();
      forEachField(shape.bytes(), kDim, [&](const Field& dim) {
        value.extents->push_back(std::max(integerIn(dim.bytes(), kDimValue, kUnknown), kUnknown));
      });
    });
    return value;
  }

  void addInitializer(std::string_view tensor) {
    const std::string_view name = TensorReader::nameOf(tensor);
    Value value{std::string(name), VariableType::Constant, DataType::INHERIT};
    within([&] { graph.attemptFor(name, [&] { value = storedValue(name, tensors_.read(tensor)); }); }, "initializer '",
           name, "'");
    initializers_.emplace(name, graph.sources.size());
    graph.add(std::move(value));
  }

  /// One that has an initializer need not be fed. A variable may be fed anyway.
  void addInput(std::string_view message, bool hasDefaults) {
    Value input = readDeclared(message, VariableType::Placeholder);
    const auto initializer = initializers_.find(input.name);
    if (initializer == initializers_.end()) return graph.add(std::move(input));
    Value& stored = graph.sources[initializer->second];
    const bool isOpen = input.extents.has_value() && std::ranges::count(*input.extents, kUnknown) > 0;
    if (!hasDefaults || (stored.kind == VariableType::Variable && !isOpen)) return;
    stored.kind = VariableType::Placeholder;
    if (isOpen) stored.extents = input.extents;
  }

  TensorReader tensors_;
  /// Their places among the sources.
  std::unordered_map<std::string_view, size_t> initializers_;
};

}  // namespace

ForeignGraph read(const ModelFile& file) { return std::move(Reader(file).graph); }

}  // namespace sd::importers::onnx
