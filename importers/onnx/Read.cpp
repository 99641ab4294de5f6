#include <algorithm>
#include <unordered_map>

#include "importers/Message.h"
#include "importers/onnx/Onnx.h"
#include "importers/onnx/TensorReader.h"

namespace sd::importers::onnx {
namespace {

using graph::Value;
using graph::VariableType;

// The fields' numbers in onnx.proto.
enum ModelField : uint32_t { kIrVersion = 1, kGraph = 7, kOpsetImport = 8 };
enum OpsetField : uint32_t { kOpsetDomain = 1, kOpsetVersion = 2 };
enum GraphField : uint32_t { kNode = 1, kInitializer = 5, kGraphInput = 11, kGraphOutput = 12, kSparse = 15 };
enum NodeField : uint32_t { kInput = 1, kOutput = 2, kNodeName = 3, kOp = 4, kAttribute = 5, kDomain = 7 };
enum AttributeField : uint32_t {
  kAttributeName = 1,
  kReal = 2,
  kInteger = 3,
  kText = 4,
  kTensor = 5,
  kReals = 7,
  kList = 8,
  kKind = 20
};
enum AttributeKind : Long { kOfReal = 1, kOfInteger = 2, kOfText = 3, kOfTensor = 4, kOfReals = 6, kOfIntegers = 7 };
enum ValueField : uint32_t { kValueName = 1, kValueType = 2 };
enum TypeField : uint32_t { kTensorType = 1, kElementType = 1, kShape = 2, kDim = 1, kDimValue = 1 };

bool isStandard(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

class Reader {
 public:
  explicit Reader(const ModelFile& file) : tensors_(file) {
    const std::string_view model = file.bytes;
    const std::string_view body = bytesIn(model, kGraph);
    if (body.empty()) refuse("it is no ONNX model: it has no graph");
    readOpset(model);
    forEachField(body, [&](const Field& field) {
      if (field.number == kNode) graph.add(readNode(field.bytes()));
      if (field.number == kInitializer) addInitializer(field.bytes());
      if (field.number == kGraphOutput) graph.outputs.push_back(readDeclared(field.bytes(), VariableType::Array));
      if (field.number == kSparse) graph.unsupported.insert("sparse initializers");
    });
    keepStatisticsConstant();
    // Before version 4, every initializer had to be listed as an input.
    const bool hasDefaults = integerIn(model, kIrVersion) >= 4;
    forEachField(body, kGraphInput, [&](const Field& input) { addInput(input.bytes(), hasDefaults); });
  }

  ForeignGraph graph;

 private:
  void readOpset(std::string_view model) {
    std::optional<Long> version;
    bool importsAny = false;
    forEachField(model, kOpsetImport, [&](const Field& opset) {
      importsAny = true;
      if (isStandard(bytesIn(opset.bytes(), kOpsetDomain))) version = integerIn(opset.bytes(), kOpsetVersion);
    });
    if (!importsAny) refuse("it is cut short, or older than ONNX 1.0: it names no opset");
    graph.format = version.has_value() ? concatenate("ONNX, opset ", *version) : "ONNX";
    const Long given = version.value_or(0);
    graph.opset = static_cast<int>(std::clamp<Long>(given, kFirstOpset, kLastOpset));
    if (given != graph.opset)
      graph.unsupported.insert(concatenate("the opset ", given, " (", kFirstOpset, " to ", kLastOpset, " load)"));
  }

  ForeignNode readNode(std::string_view message) {
    const std::string_view domain = bytesIn(message, kDomain);
    ForeignNode node{isStandard(domain) ? "" : concatenate(domain, '.'), bytesIn(message, kNodeName)};
    node.op += bytesIn(message, kOp);
    forEachField(message, [&](const Field& field) {
      if (field.number == kInput) node.inputs.push_back(field.bytes());
      if (field.number == kOutput) node.outputs.push_back(field.bytes());
      if (field.number != kAttribute) return;
      const std::string_view key = bytesIn(field.bytes(), kAttributeName);
      const auto read = [&] { node.attributes[key] = readAttribute(key, field.bytes()); };
      node.unreadable |= !within([&] { return graph.attempt(read); }, "the attribute ", key, " of ", node.op);
    });
    if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs[0];
    return node;
  }

  Attribute readAttribute(std::string_view key, std::string_view message) {
    double real = 0;
    std::vector<Long> integers;
    StoredElements reals;
    forEachField(message, [&](const Field& field) {
      if (field.number == kReal) real = field.real();
      if (field.number == kList) field.appendIntegers(integers);
      if (field.number == kReals) field.appendFloats(4, reals.floats);
    });
    switch (integerIn(message, kKind)) {
      case kOfReal:
        return real;
      case kOfInteger:
        if (key == "to" || key == "stash_type") return typeNumbered(integerIn(message, kInteger));
        return integerIn(message, kInteger);
      case kOfText:
        return bytesIn(message, kText);
      case kOfTensor:
        return std::make_shared<const NDArray>(tensors_.read(bytesIn(message, kTensor)));
      case kOfReals:
        return std::make_shared<const NDArray>(
            reals.toArray({DataType::FLOAT32, {reals.count(DataType::FLOAT32)}}, {}));
      case kOfIntegers:
        return integers;
      default:
        return {};
    }
  }

  /// An input or an output. Its type is INHERIT if it is unsupported or not given.
  Value readDeclared(std::string_view message, VariableType kind) {
    Value value{std::string(bytesIn(message, kValueName)), kind, DataType::INHERIT};
    const std::string_view type = bytesIn(message, kValueType);
    const std::string_view tensor = bytesIn(type, kTensorType);
    const Long number = integerIn(tensor, kElementType);
    graph.attempt([&] {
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
    within([&] { graph.attempt([&] { value = storedValue(name, tensors_.read(tensor)); }); }, "initializer '", name,
           "'");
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

  /// Those that only batch norms read, as their mean or variance, perhaps in another type or shape.
  void keepStatisticsConstant() {
    std::unordered_map<std::string_view, bool> onlyStatistic;
    for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
      const bool passesOn = passesElementsOn(node->op) && !node->outputs.empty() && onlyStatistic[node->outputs[0]];
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        const bool isStatistic = (passesOn && i == 0) || (node->op == "BatchNormalization" && i >= 3);
        onlyStatistic.try_emplace(node->inputs[i], true).first->second &= isStatistic;
      }
    }
    for (Value& source : graph.sources) {
      const auto found = onlyStatistic.find(source.name);
      if (found != onlyStatistic.end() && found->second) source.kind = VariableType::Constant;
    }
  }

  TensorReader tensors_;
  /// Their places among the sources.
  std::unordered_map<std::string_view, size_t> initializers_;
};

}  // namespace

ForeignGraph read(const ModelFile& file) { return std::move(Reader(file).graph); }

}  // namespace sd::importers::onnx
