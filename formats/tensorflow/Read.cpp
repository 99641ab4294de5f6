#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "formats/import/Message.h"
#include "formats/import/Tensors.h"
#include "formats/tensorflow/TensorFlow.h"

namespace sd::importers::tensorflow {
namespace {

using graph::Value;
using graph::VariableType;

// The fields' numbers in graph.proto and the files that it imports.
enum GraphField : uint32_t { kNode = 1, kVersions = 4, kProducer = 1 };
enum NodeField : uint32_t { kName = 1, kOp = 2, kInput = 3, kAttribute = 5, kKey = 1, kValue = 2 };
enum ValueField : uint32_t {
  kList = 1,
  kText = 2,
  kInteger = 3,
  kReal = 4,
  kFlag = 5,
  kType = 6,
  kShape = 7,
  kTensor = 8
};
enum ShapeField : uint32_t { kDim = 2, kSize = 1, kUnknownRank = 3 };
enum TensorField : uint32_t { kTensorType = 1, kTensorShape = 2, kContent = 4, kFloats = 5, kDoubles = 6 };
/// Of int32 and narrower, int64, bool, the 16-bit floats, uint32 and uint64.
constexpr std::array kIntegerFields{7U, 10U, 11U, 13U, 16U, 17U};

DataType typeNumbered(Long number) {
  using enum DataType;
  // clang-format off
  static constexpr auto kTypes = std::to_array<ForeignType>({
      {1, FLOAT32}, {2, DOUBLE}, {3, INT32}, {4, UINT8}, {5, INT16}, {6, INT8}, {9, INT64}, {10, BOOL}, {14, BFLOAT16},
      {17, UINT16}, {19, HALF}, {22, UINT32}, {23, UINT64},
      {7, ANY, "string"}, {8, ANY, "complex64"}, {11, ANY, "qint8"}, {12, ANY, "quint8"}, {13, ANY, "qint32"},
      {15, ANY, "qint16"}, {16, ANY, "quint16"}, {18, ANY, "complex128"}, {20, ANY, "resource"}, {21, ANY, "variant"}});
  // clang-format on
  return importers::typeNumbered(number, kTypes);
}

std::optional<graph::Extents> extentsIn(std::string_view shape) {
  if (integerIn(shape, kUnknownRank) != 0) return std::nullopt;
  graph::Extents extents;
  forEachField(shape, kDim,
               [&](const Field& dim) { extents.push_back(std::max(integerIn(dim.bytes(), kSize), kUnknown)); });
  return extents;
}

class Reader {
 public:
  explicit Reader(const ModelFile& file)
      : file_(file), producer_(integerIn(bytesIn(file.bytes, kVersions), kProducer)) {
    graph.format = "TensorFlow";
    graph.numbersOutputs = true;
    allowance_.addFile(std::ssize(file.bytes));
    forEachField(file.bytes, kNode, [&](const Field& node) {
      const std::string_view name = bytesIn(node.bytes(), kName);
      within([&] { readNode(name, node.bytes()); }, "node '", name, "'");
    });
    if (names_.empty()) refuse("it is no frozen TensorFlow graph: it has no nodes");
    giveDefaults();
    keepStatisticsConstant(graph);
    for (const std::string_view name : names_) {
      if (!used_.contains(name)) graph.outputs.push_back({std::string(name), VariableType::Array, DataType::INHERIT});
    }
  }

  ForeignGraph graph;

 private:
  void readNode(std::string_view name, std::string_view message) {
    ForeignNode node{std::string(bytesIn(message, kOp)), name};
    forEachField(message, kInput, [&](const Field& field) {
      std::string_view input = field.bytes();
      // A control input orders effects. The supported ops have none, but an unsupported one may.
      const bool isControl = input.starts_with('^');
      used_.insert(input.substr(isControl ? 1 : 0, input.find(':')));
      if (input.ends_with(":0")) input.remove_suffix(2);
      (isControl ? node.controlInputs : node.inputs).push_back(input.substr(isControl ? 1 : 0));
    });
    std::map<std::string_view, std::string_view> values;
    forEachField(message, kAttribute,
                 [&](const Field& entry) { values[bytesIn(entry.bytes(), kKey)] = bytesIn(entry.bytes(), kValue); });
    names_.push_back(name);
    if (node.op == "Placeholder" || node.op == "NoOp") used_.insert(name);
    if (node.op == "Const" || node.op == "Placeholder") return graph.add(readSource(node, values));
    if (node.op == "PlaceholderWithDefault") defaulted_.emplace(name, readSource(node, values));
    for (const auto& entry : values) {
      if (!entry.first.starts_with('_')) attempt(node.lacks, [&] { addAttribute(node, entry); });
    }
    graph.add(std::move(node));
  }

  /// The inputs have their types and their number, so the attributes that repeat those are only checked.
  static void addAttribute(ForeignNode& node, std::pair<std::string_view, std::string_view> entry) {
    const std::string_view key = entry.first;
    Attribute value;
    forEachField(entry.second, [&](const Field& field) {
      if (field.number == kText) value = field.bytes();
      if (field.number == kInteger || field.number == kFlag) value = field.integer();
      if (field.number == kReal) value = double{field.real()};
      if (field.number == kType) value = typeNumbered(field.integer());
      if (field.number != kList) return;
      auto& integers = value.emplace<std::vector<Long>>();
      forEachField(field.bytes(), kInteger, [&](const Field& part) { part.appendIntegers(integers); });
    });
    const bool isResultType = key == "DstT" || key.starts_with("out") || (key == "index_type" && node.op == "TopKV2");
    const bool isInputType = std::holds_alternative<DataType>(value) && !isResultType;
    if (!isInputType && key != "T" && key != "N") node.attributes[key] = std::move(value);
  }

  /// Its type is INHERIT if that is unsupported.
  Value readSource(const ForeignNode& node, std::map<std::string_view, std::string_view>& values) {
    Value source{std::string(node.name), VariableType::Placeholder, DataType::INHERIT};
    if (node.op == "Const") {
      source.kind = VariableType::Constant;
      graph.attemptFor(node.name,
                       [&] { source = storedValue(node.name, readTensor(bytesIn(values["value"], kTensor))); });
      return source;
    }
    graph.attemptFor(node.name, [&] { source.type = typeNumbered(integerIn(values["dtype"], kType)); });
    if (values.contains("shape")) source.extents = extentsIn(bytesIn(values["shape"], kShape));
    // Up to this version, rank 0 stood for any shape.
    if (producer_ <= 21 && source.extents == graph::Extents()) source.extents.reset();
    return source;
  }

  NDArray readTensor(std::string_view tensor) {
    const DataType type = typeNumbered(integerIn(tensor, kTensorType));
    const std::optional<graph::Extents> extents = extentsIn(bytesIn(tensor, kTensorShape));
    if (!extents.has_value()) refuse("its value has no rank");
    const ShapeInfo shape(type, *extents);
    StoredElements elements;
    forEachField(tensor, [&](const Field& field) {
      if (field.number == kContent) elements.raw = field.bytes();
      if (field.number == kFloats && type == DataType::FLOAT32) field.appendFloats(4, elements.floats);
      if (field.number == kDoubles && type == DataType::DOUBLE) field.appendFloats(8, elements.floats);
      if (std::ranges::count(kIntegerFields, field.number) > 0) field.appendIntegers(elements.integers);
    });
    if (!elements.raw.empty() && elements.count(type) != shape.length())
      refuse("it has ", elements.count(type), " elements, but is ", shape);
    allowance_.take(bytesOf(shape));
    return elements.toArray(shape, file_);
  }

  /// A PlaceholderWithDefault on a constant becomes a placeholder. On any other value it stays a node.
  void giveDefaults() {
    std::unordered_map<std::string, std::shared_ptr<const NDArray>> arrays;
    for (const Value& source : graph.sources) arrays.emplace(source.name, source.array);
    std::unordered_set<std::string_view> defaults;
    std::erase_if(graph.nodes, [&](const ForeignNode& node) {
      if (!defaulted_.contains(node.name) || node.inputs.size() != 1) return false;
      Value& placeholder = defaulted_.at(node.name);
      placeholder.array = arrays[std::string(node.inputs[0])];
      if (placeholder.array == nullptr) return false;
      graph.add(placeholder);
      defaults.insert(node.inputs[0]);
      return true;
    });
    for (Value& source : graph.sources) {
      if (defaults.contains(source.name) && source.kind == VariableType::Variable) source.kind = VariableType::Constant;
    }
  }

  const ModelFile& file_;
  Long producer_;
  Allowance allowance_;
  /// All nodes, and those that are no output of the graph.
  std::vector<std::string_view> names_;
  std::unordered_set<std::string_view> used_;
  std::unordered_map<std::string_view, Value> defaulted_;
};

}  // namespace

ForeignGraph read(const ModelFile& file) { return std::move(Reader(file).graph); }

}  // namespace sd::importers::tensorflow
