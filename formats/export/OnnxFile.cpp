#include "formats/export/OnnxFile.h"

#include <numeric>
#include <protozero/pbf_writer.hpp>

#include "formats/onnx/Proto.h"

namespace sd::exporters {
namespace {

namespace proto = importers::onnx;
using graph::Value;
using protozero::pbf_writer;

/// Smaller arrays stay in the model's file, where tools that infer shapes can read them.
constexpr Long kLeastExternalBytes = 1024;
/// Runtimes map external arrays that start on a page.
constexpr Long kDataAlignment = 4096;
/// A larger constant is an initializer.
constexpr Long kMostBytesInNode = 1 << 20;

/// The bytes of a message. protozero's nested writer would leave an empty one out, such as the shape of a scalar.
template <class Fill>
std::string message(Fill fill) {
  std::string bytes;
  pbf_writer writer(bytes);
  fill(writer);
  return bytes;
}

/// What comes before the contents of a string or a message that has this length.
std::string headOfField(uint32_t field, Long length) {
  std::string bytes;
  protozero::add_varint_to_buffer(&bytes,
                                  field << 3U | static_cast<uint32_t>(protozero::pbf_wire_type::length_delimited));
  protozero::add_varint_to_buffer(&bytes, length);
  return bytes;
}

Long byteCountOf(const NDArray& array) { return array.lengthOf() * sizeOf(array.dataType()); }

void writeElements(const NDArray& given, const ByteSink& sink) {
  if (given.isEmpty()) return;
  const NDArray onHost = given.to(Device::host());
  const NDArray dense = onHost.shape().isDense() && onHost.shape().order() == 'c' ? onHost : onHost.dup('c');
  sink({static_cast<const uint8_t*>(dense.buffer()), static_cast<size_t>(byteCountOf(dense))});
}

/// A TensorProto without its elements.
std::string tensorHead(const Value& value) {
  return message([&](pbf_writer& tensor) {
    if (value.array->isEmpty() && value.array->rankOf() == 0) tensor.add_int64(proto::kDims, 0);
    for (const Long extent : value.array->extents()) tensor.add_int64(proto::kDims, extent);
    tensor.add_int64(proto::kDataType, proto::numberOfType(value.type));
    tensor.add_string(proto::kName, value.name);
  });
}

/// An importer takes an initializer of floats for a weight, and a Constant node for a buffer.
bool isConstantNode(const Value& value) {
  return value.kind == graph::VariableType::Constant && isFloat(value.type) && value.array->rankOf() > 0 &&
         byteCountOf(*value.array) <= kMostBytesInNode;
}

std::string constantNode(const Value& value) {
  std::string tensor = tensorHead(value) + headOfField(proto::kRawData, byteCountOf(*value.array));
  writeElements(*value.array, [&](ListView<uint8_t> bytes) { tensor.append(bytes.begin(), bytes.end()); });
  return message([&](pbf_writer& node) {
    node.add_string(proto::kOutput, value.name);
    node.add_string(proto::kOp, "Constant");
    pbf_writer attribute(node, proto::kAttribute);
    attribute.add_string(proto::kAttributeName, "value");
    attribute.add_message(proto::kTensor, tensor);
    attribute.add_int64(proto::kKind, proto::kOfTensor);
  });
}

/// With `namesOpenExtents`, each open extent is named after its value and axis.
std::string valueInfo(const Value& value, bool namesOpenExtents) {
  const std::string shape = message([&](pbf_writer& dimensions) {
    for (int axis = 0; const Long extent : value.extents.value_or(graph::Extents())) {
      const std::string name = concatenate(value.name, "_axis", axis++);
      dimensions.add_message(proto::kDim, message([&](pbf_writer& dimension) {
                               if (extent != kUnknown) dimension.add_int64(proto::kDimValue, extent);
                               if (extent == kUnknown && namesOpenExtents) dimension.add_string(proto::kDimName, name);
                             }));
    }
  });
  return message([&](pbf_writer& info) {
    info.add_string(proto::kValueName, value.name);
    pbf_writer type(info, proto::kValueType);
    pbf_writer tensor(type, proto::kTensorType);
    tensor.add_int64(proto::kElementType, proto::numberOfType(value.type));
    if (value.extents.has_value()) tensor.add_message(proto::kShape, shape);
  });
}

std::string graphWithoutArrays(const OnnxModel& model, const OnnxGraph& graph);

/// Writes an attribute's value, and returns its kind.
struct AttributeWriter {
  const OnnxModel& model;
  pbf_writer& to;

  Long operator()(Long number) const { return to.add_int64(proto::kInteger, number), proto::kOfInteger; }
  Long operator()(double number) const {
    return to.add_float(proto::kReal, static_cast<float>(number)), proto::kOfReal;
  }
  Long operator()(const std::string& text) const { return to.add_string(proto::kText, text), proto::kOfText; }

  Long operator()(const std::vector<Long>& numbers) const {
    for (const Long number : numbers) to.add_int64(proto::kList, number);
    return proto::kOfIntegers;
  }

  Long operator()(const std::vector<double>& numbers) const {
    for (const double number : numbers) to.add_float(proto::kReals, static_cast<float>(number));
    return proto::kOfReals;
  }

  Long operator()(const std::vector<std::string>& texts) const {
    for (const std::string& text : texts) to.add_string(proto::kTexts, text);
    return proto::kOfTexts;
  }

  Long operator()(const Subgraph& inner) const {
    to.add_message(proto::kGraphValue, graphWithoutArrays(model, *inner.graph));
    return proto::kOfGraph;
  }
};

/// A node is named after its first output.
std::string nodeMessage(const OnnxModel& model, const OnnxNode& node) {
  return message([&](pbf_writer& to) {
    for (const int input : node.inputs)
      to.add_string(proto::kInput, input == graph::kNone ? std::string() : model.values[input].name);
    for (const int output : node.outputs) to.add_string(proto::kOutput, model.values[output].name);
    to.add_string(proto::kNodeName, model.values[node.outputs[0]].name);
    to.add_string(proto::kOp, node.op.data(), node.op.size());
    for (const auto& [name, value] : node.attributes) {
      pbf_writer attribute(to, proto::kAttribute);
      attribute.add_string(proto::kAttributeName, name.data(), name.size());
      attribute.add_int64(proto::kKind, std::visit(AttributeWriter{model, attribute}, value));
    }
  });
}

std::string graphWithoutArrays(const OnnxModel& model, const OnnxGraph& graph) {
  const bool isMain = &graph == &model.graph;
  return message([&](pbf_writer& to) {
    to.add_string(proto::kGraphName, isMain ? "main" : "body");
    for (const OnnxNode& node : graph.nodes) to.add_message(proto::kNode, nodeMessage(model, node));
    for (const int input : graph.inputs) to.add_message(proto::kGraphInput, valueInfo(model.values[input], isMain));
    for (const int output : graph.outputs) to.add_message(proto::kGraphOutput, valueInfo(model.values[output], false));
  });
}

/// The version of the file format that came with the opset, for those that exports have.
Long irVersionOf(int opset) { return opset <= 22 ? 10 : 13; }

}  // namespace

/// A message's fields may come in any order, so the graph is its arrays and then the rest.
OnnxFile::OnnxFile(const OnnxModel& model, std::string_view dataFile) {
  for (const int index : model.stored) {
    const Value& value = model.values[index];
    if (!isConstantNode(value)) {
      addInitializer(value, dataFile);
      continue;
    }
    pieces_.push_back({message([&](pbf_writer& graph) { graph.add_message(proto::kNode, constantNode(value)); })});
  }
  pieces_.push_back({graphWithoutArrays(model, model.graph)});
  const std::string head = message([&](pbf_writer& to) {
    to.add_int64(proto::kIrVersion, irVersionOf(model.opset));
    to.add_string(proto::kProducerName, "sdops");
    to.add_string(proto::kProducerVersion, SD_VERSION);
    pbf_writer(to, proto::kOpsetImport).add_int64(proto::kOpsetVersion, model.opset);
  });
  pieces_.insert(pieces_.begin(), {head + headOfField(proto::kGraph, size())});
}

void OnnxFile::addInitializer(const Value& value, std::string_view dataFile) {
  const Long bytes = byteCountOf(*value.array);
  std::string tensor = tensorHead(value);
  if (dataFile.empty() || bytes < kLeastExternalBytes) {
    tensor += headOfField(proto::kRawData, bytes);
    pieces_.push_back({headOfField(proto::kInitializer, std::ssize(tensor) + bytes) + tensor, value.array});
    return;
  }
  const Long gap = -dataBytes_ & (kDataAlignment - 1);
  data_.push_back({std::string(gap, '\0'), value.array});
  pbf_writer place(tensor);
  for (const auto& [key, text] :
       {std::pair{"location", std::string(dataFile)}, std::pair{"offset", std::to_string(dataBytes_ + gap)},
        std::pair{"length", std::to_string(bytes)}}) {
    pbf_writer entry(place, proto::kExternalData);
    entry.add_string(proto::kKey, key);
    entry.add_string(proto::kValue, text);
  }
  place.add_int64(proto::kDataLocation, 1);
  dataBytes_ += gap + bytes;
  pieces_.push_back({headOfField(proto::kInitializer, std::ssize(tensor)) + tensor});
}

Long OnnxFile::size() const {
  return std::accumulate(pieces_.begin(), pieces_.end(), Long{0}, [](Long sum, const Piece& piece) {
    return sum + std::ssize(piece.bytes) + (piece.array == nullptr ? 0 : byteCountOf(*piece.array));
  });
}

void OnnxFile::writePieces(ListView<Piece> pieces, const ByteSink& sink) {
  for (const auto& [bytes, array] : pieces) {
    sink({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()});
    if (array != nullptr) writeElements(*array, sink);
  }
}

}  // namespace sd::exporters
