#include "support/Models.h"

#include <fstream>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace sd::test {
namespace {

Long numberOf(DataType type, bool onnx) {
  using enum DataType;
  static const std::map<DataType, std::pair<Long, Long>> kNumbers{
      {FLOAT32, {1, 1}},  {UINT8, {2, 4}},    {INT8, {3, 6}},       {UINT16, {4, 17}}, {INT16, {5, 5}},
      {INT32, {6, 3}},    {INT64, {7, 9}},    {BOOL, {9, 10}},      {HALF, {10, 19}},  {DOUBLE, {11, 2}},
      {UINT32, {12, 22}}, {UINT64, {13, 23}}, {BFLOAT16, {16, 14}}, {ANY, {8, 7}}};
  return onnx ? kNumbers.at(type).first : kNumbers.at(type).second;
}

std::string floatField(int number, double value) {
  std::string field;
  protozero::pbf_writer(field).add_float(number, static_cast<float>(value));
  return field;
}

std::string repeated(int number, const Extents& values) {
  std::string fields;
  for (const Long value : values) fields += integerField(number, value);
  return fields;
}

std::string shapeOf(const std::optional<Extents>& extents, bool onnx) {
  std::string shape = extents.has_value() ? "" : integerField(3, 1);
  for (const Long extent : extents.value_or(Extents()))
    shape += bytesField(onnx ? 1 : 2, onnx && extent < 0 ? bytesField(2, "open") : integerField(1, extent));
  return shape;
}

std::string tensorOf(const std::string& text, bool onnx) {
  const NDArray array = parse(text);
  const Long type = numberOf(array.dataType(), onnx);
  if (onnx) return repeated(1, extentsOf(array)) + integerField(2, type) + bytesField(9, bytesOf(array));
  return integerField(1, type) + bytesField(2, shapeOf(extentsOf(array), false)) + bytesField(4, bytesOf(array));
}

std::string onnxAttribute(const Attribute& value) {
  const auto ofKind = [](Long kind, const std::string& fields) { return fields + integerField(20, kind); };
  if (const auto* real = std::get_if<double>(&value)) return ofKind(1, floatField(2, *real));
  if (const auto* integer = std::get_if<Long>(&value)) return ofKind(2, integerField(3, *integer));
  if (const auto* type = std::get_if<DataType>(&value)) return ofKind(2, integerField(3, numberOf(*type, true)));
  if (const auto* text = std::get_if<std::string>(&value)) return ofKind(3, bytesField(4, *text));
  if (const auto* list = std::get_if<Extents>(&value)) return ofKind(7, repeated(8, *list));
  if (const auto* texts = std::get_if<Names>(&value)) {
    std::string fields;
    for (const std::string& text : *texts) fields += bytesField(9, text);
    return ofKind(8, fields);
  }
  if (const auto* inner = std::get_if<Inner>(&value)) return ofKind(5, bytesField(6, inner->body));
  if (const auto* reference = std::get_if<Reference>(&value)) return bytesField(21, reference->name);
  return ofKind(4, bytesField(5, tensorOf(std::get<Tensor>(value).text, true)));
}

std::string tensorFlowAttribute(const std::string& key, const Attribute& value) {
  if (const auto* real = std::get_if<double>(&value)) return floatField(4, *real);
  if (const auto* integer = std::get_if<Long>(&value)) return integerField(3, *integer);
  if (const auto* type = std::get_if<DataType>(&value)) return integerField(6, numberOf(*type, false));
  if (const auto* text = std::get_if<std::string>(&value)) return bytesField(2, *text);
  if (const auto* list = std::get_if<Extents>(&value))
    return key == "shape" ? bytesField(7, shapeOf(*list, false)) : bytesField(1, repeated(3, *list));
  return bytesField(8, tensorOf(std::get<Tensor>(value).text, false));
}

/// The three parts of "domain.op:overload", as the fields of these numbers.
std::string opFields(const std::string& text, int domain, int op, int overload) {
  const size_t start = text.rfind('.') + 1;
  const size_t end = text.find(':');
  return (start == 0 ? "" : bytesField(domain, text.substr(0, start - 1))) +
         bytesField(op, text.substr(start, end - start)) +
         (end == std::string::npos ? "" : bytesField(overload, text.substr(end + 1)));
}

std::string declared(const std::string& name, Long type, const std::optional<Extents>& extents) {
  const std::string shape = extents.has_value() ? bytesField(2, shapeOf(extents, true)) : "";
  return bytesField(1, name) + bytesField(2, bytesField(1, integerField(1, type) + shape));
}

}  // namespace

std::string integerField(int number, Long value) {
  std::string field;
  protozero::pbf_writer(field).add_int64(number, value);
  return field;
}

std::string bytesField(int number, const std::string& bytes) {
  std::string field;
  protozero::pbf_writer(field).add_bytes(number, bytes);
  return field;
}

Model& Model::input(const std::string& name, DataType type, const std::optional<Extents>& extents) {
  if (isOnnx()) return with(bytesField(11, declared(name, numberOf(type, true), extents)));
  Attributes attributes{{"dtype", type}};
  if (extents.has_value()) attributes["shape"] = *extents;
  return node("Placeholder", {}, {name}, attributes);
}

Model& Model::stored(const std::string& name, const std::string& array) {
  if (isOnnx()) return with(bytesField(5, bytesField(8, name) + tensorOf(array, true)));
  return node("Const", {}, {name}, {{"value", Tensor{array}}});
}

Model& Model::node(const std::string& op, const Names& inputs, const Names& outputs, const Attributes& attributes) {
  std::string fields = isOnnx() ? opFields(op, 7, 4, 8) : bytesField(1, outputs.at(0)) + bytesField(2, op);
  for (const std::string& input : inputs) fields += bytesField(isOnnx() ? 1 : 3, input);
  for (const std::string& output : isOnnx() ? outputs : Names()) fields += bytesField(2, output);
  for (const auto& [key, value] : attributes) {
    const std::string contents = isOnnx() ? onnxAttribute(value) : bytesField(2, tensorFlowAttribute(key, value));
    fields += bytesField(5, bytesField(1, key) + contents);
  }
  return with(bytesField(1, fields));
}

Model& Model::output(const std::string& name, const std::optional<Extents>& extents) {
  return with(isOnnx() ? bytesField(12, declared(name, 0, extents)) : "");
}

Model& Model::with(const std::string& fields) {
  body += fields;
  return *this;
}

Model& Model::function(const std::string& name, const Names& inputs, const Names& outputs, const Model& definition,
                       const Attributes& defaults) {
  std::string fields = opFields(name, 10, 1, 13) + bytesField(9, integerField(2, definition.opset));
  for (const std::string& local : inputs) fields += bytesField(4, local);
  for (const std::string& local : outputs) fields += bytesField(5, local);
  for (protozero::pbf_reader nodes(definition.body); nodes.next(1);) fields += bytesField(7, nodes.get_bytes());
  for (const auto& [key, value] : defaults) fields += bytesField(11, bytesField(1, key) + onnxAttribute(value));
  functions += bytesField(25, fields);
  return *this;
}

std::string Model::bytes() const {
  if (isOnnx()) return integerField(1, 10) + bytesField(7, body) + functions + bytesField(8, integerField(2, opset));
  return body + bytesField(4, integerField(1, 1000));
}

graph::Graph Model::load() const { return graphOf(bytes(), format); }

graph::Graph graphOf(const std::string& bytes, graph::FileFormat format) {
  return graph::Graph::fromBytes(std::vector<uint8_t>(bytes.begin(), bytes.end()), format);
}

Names namesOf(const std::vector<graph::Variable>& variables, std::optional<graph::VariableType> kind) {
  Names names;
  for (const graph::Variable& variable : variables) {
    if (!kind.has_value() || variable.variableType() == kind) names.push_back(variable.name());
  }
  return names;
}

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "sdops-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path = name;
}

std::filesystem::path Folder::write(const std::string& name, const std::string& bytes) const {
  std::filesystem::create_directories((path / name).parent_path());
  std::ofstream(path / name, std::ios::binary) << bytes;
  return path / name;
}

std::string contentsOf(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string bytesOf(const NDArray& array) {
  const NDArray dense = array.dup();
  const auto* first = static_cast<const char*>(dense.buffer());
  return {first, first + dense.lengthOf() * sizeOf(dense.dataType())};
}

}  // namespace sd::test
