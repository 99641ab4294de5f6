#include "formats/onnx/NodeReader.h"

#include <algorithm>

#include "formats/import/Message.h"
#include "formats/onnx/Branches.h"
#include "formats/onnx/Onnx.h"

namespace sd::importers::onnx {
namespace {

bool isStandardDomain(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

Attribute valueOfAttribute(std::string_view message, TensorReader& tensors, int depth) try {
  double real = 0;
  std::vector<Long> integers;
  std::vector<std::string_view> texts;
  StoredElements reals;
  forEachField(message, [&](const Field& field) {
    if (field.number == kReal) real = field.real();
    if (field.number == kList) field.appendIntegers(integers);
    if (field.number == kTexts) texts.push_back(field.bytes());
    if (field.number == kReals) field.appendFloats(4, reals.floats);
  });
  switch (integerIn(message, kKind)) {
    case kOfReal:
      return real;
    case kOfInteger:
      return integerIn(message, kInteger);
    case kOfText:
      return bytesIn(message, kText);
    case kOfTensor:
      return std::make_shared<const NDArray>(tensors.read(bytesIn(message, kTensor)));
    case kOfGraph:
      return readBranch(bytesIn(message, kGraphValue), tensors, depth + 1);
    case kOfReals:
      return std::make_shared<const NDArray>(reals.toArray({DataType::FLOAT32, {reals.count(DataType::FLOAT32)}}, {}));
    case kOfIntegers:
      return integers;
    case kOfTexts:
      return texts;
    default:
      return {};
  }
} catch (const Lack& lack) {
  return lack;
}

/// The last but one in a Python list of scopes, such as "['', 'layers.0', 'layers.0.norm', 'layer_norm']".
std::string_view moduleIn(std::string_view scopes) {
  const std::string_view outer = scopes.substr(0, scopes.rfind("', '"));
  return outer.substr(outer.rfind('\'') + 1);
}

}  // namespace

std::string qualifiedName(std::string_view domain, std::string_view op) {
  return isStandardDomain(domain) ? std::string(op) : concatenate(domain, '.', op);
}

std::optional<Long> standardOpsetIn(std::string_view message, uint32_t number) {
  std::optional<Long> version;
  forEachField(message, number, [&](const Field& opset) {
    if (isStandardDomain(bytesIn(opset.bytes(), kOpsetDomain))) version = integerIn(opset.bytes(), kOpsetVersion);
  });
  return version;
}

std::pair<std::string_view, Attribute> readAttribute(std::string_view message, TensorReader& tensors, int depth) {
  const std::string_view key = bytesIn(message, kAttributeName);
  return {key, within([&] { return valueOfAttribute(message, tensors, depth); }, "the attribute ", key)};
}

StoredNode readStoredNode(std::string_view message, TensorReader& tensors, int depth) {
  const std::string_view domain = bytesIn(message, kDomain);
  StoredNode stored{{qualifiedName(domain, bytesIn(message, kOp)), bytesIn(message, kNodeName)},
                    isStandardDomain(domain),
                    bytesIn(message, kOverload)};
  ForeignNode& node = stored.node;
  forEachField(message, [&](const Field& field) {
    if (field.number == kInput) node.inputs.push_back(field.bytes());
    if (field.number == kOutput) node.outputs.push_back(field.bytes());
    if (field.number == kMetadata && bytesIn(field.bytes(), kMetadataKey) == "pkg.torch.onnx.name_scopes")
      node.module = moduleIn(bytesIn(field.bytes(), kMetadataValue));
    if (field.number != kAttribute) return;
    if (const std::string_view reference = bytesIn(field.bytes(), kReference); !reference.empty()) {
      stored.references[bytesIn(field.bytes(), kAttributeName)] = reference;
      return;
    }
    auto [key, value] = within([&] { return readAttribute(field.bytes(), tensors, depth); }, "a node of ", node.op);
    node.attributes[key] = std::move(value);
  });
  if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs[0];
  captureOuterValues(node);
  return stored;
}

ForeignNode finished(StoredNode stored, Long opset) {
  ForeignNode& node = stored.node;
  if (!stored.references.empty()) {
    refuse("node '", node.name, "' takes its attribute ", stored.references.begin()->first,
           " from a call, but is in no function");
  }
  node.opset = static_cast<int>(std::clamp<Long>(opset, kFirstOpset, kLastOpset));
  if (stored.isStandard && opset != node.opset)
    node.lacks.insert(concatenate("the opset ", opset, " (", kFirstOpset, " to ", kLastOpset, " load)"));
  for (auto& entry : node.attributes) {
    Attribute& value = entry.second;
    if (const Lack* lack = std::get_if<Lack>(&value)) node.lacks.insert(lack->what);
    if (!std::holds_alternative<Long>(value)) continue;
    // For these, 0 stands for the usual type.
    const bool isOptional = entry.first == "output_dtype" || entry.first.ends_with("precision");
    if (isOptional && std::get<Long>(value) == 0) {
      value = DataType::INHERIT;
    } else if (isOptional || entry.first == "to" || entry.first == "stash_type" || entry.first == "dtype") {
      attempt(node.lacks, [&] { value = typeNumbered(std::get<Long>(value)); });
    }
  }
  return std::move(node);
}

}  // namespace sd::importers::onnx
