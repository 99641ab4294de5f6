#include "formats/samediff/NodeForms.h"

#include <algorithm>

#include "libnd4j/Types.h"
#include "ops/Registry.h"
#include "ops/declarable/reductions/ReducedAxes.h"
#include "ops/nd4j/Numbers.h"
#include "sd/OpRegistrator.h"

namespace sd::graph::flat {
namespace {

using ops::LegacyFamily;

/// It marks a built-in op that the registry lacks, or whose name a user's op had taken when the file was written.
constexpr const char* kBuiltInMark = "sdopsBuiltIn";

OpType typeOf(LegacyFamily family) {
  constexpr std::array kTypes{OpType::CUSTOM,          OpType::TRANSFORM_SAME, OpType::TRANSFORM_STRICT,
                              OpType::TRANSFORM_FLOAT, OpType::TRANSFORM_BOOL, OpType::REDUCE_SAME,
                              OpType::REDUCE_FLOAT,    OpType::REDUCE_BOOL,    OpType::SCALAR,
                              OpType::SUMMARYSTATS};
  return kTypes.at(static_cast<size_t>(family));
}

bool isReduction(OpType type) {
  return type == OpType::REDUCE_SAME || type == OpType::REDUCE_FLOAT || type == OpType::REDUCE_BOOL ||
         type == OpType::REDUCE_3 || type == OpType::SUMMARYSTATS;
}

/// Null if there is none.
template <class Matches>
const ops::OpDefinition* findBuiltIn(Matches matches) {
  for (const ops::BuiltInEntry& entry : ops::builtIns()) {
    if (entry.selected && matches(*entry.definition)) return entry.definition;
  }
  return nullptr;
}

const FlatPropertiesT* propertyOf(const FlatNodeT& node, std::string_view name) {
  const auto found = std::find_if(node.properties.rbegin(), node.properties.rend(),
                                  [&](const auto& property) { return property->name == name; });
  return found == node.properties.rend() ? nullptr : found->get();
}

const ops::OpDefinition* customOp(const FlatNodeT& node) {
  if (propertyOf(node, kBuiltInMark) != nullptr)
    return findBuiltIn([&](const ops::OpDefinition& op) { return op.descriptor().getHash() == node.opNum; });
  const ops::DeclarableOp* op = ops::OpRegistrator::getInstance().getOperation(node.opNum);
  return op == nullptr ? nullptr : &ops::definitionOf(*op);
}

const ops::OpDefinition* legacyOp(const FlatNodeT& node) {
  // SameDiff writes `identity` by name, but has two numbers for a copy too.
  if ((node.opType == OpType::TRANSFORM_SAME && node.opNum == 15) ||
      (node.opType == OpType::TRANSFORM_ANY && node.opNum == 0))
    return &ops::builtIn(ops::BuiltIn::identity);
  return findBuiltIn([&](const ops::OpDefinition& op) {
    const ops::FileForm form = op.fileForm();
    // A scalar op of two operands has been looked for among the numbered ones.
    return typeOf(form.family) == node.opType && form.number == node.opNum && op.descriptor().getNumberOfInputs() == 1;
  });
}

Arguments customArguments(const FlatNodeT& node) {
  InlineArray<bool, 8> bools(node.extraBools.size());
  std::copy(node.extraBools.begin(), node.extraBools.end(), bools.data());
  std::vector<DataType> types;
  for (const int8_t number : node.extraTypes) types.push_back(DataType{number});
  return {node.extraParams, std::vector<Long>(node.extraInteger.begin(), node.extraInteger.end()),
          std::span(bools.data(), node.extraBools.size()), types};
}

Arguments reductionArguments(const FlatNodeT& node) {
  const auto flag = [&](const char* name, bool otherwise) {
    const FlatPropertiesT* property = propertyOf(node, name);
    return property == nullptr || property->b.empty() ? otherwise : property->b[0] != 0;
  };
  const bool keepDims = flag("keepDims", !node.extraBools.empty() && node.extraBools[0] != 0);
  Arguments arguments{.i = std::vector<Long>(node.dimensions.begin(), node.dimensions.end()), .b = {keepDims}};
  if (node.opType == OpType::SUMMARYSTATS) arguments.b = {keepDims, flag("biasCorrected", true)};
  return arguments;
}

/// The op of a node that names one of two operands by number, or null.
const ops::OpDefinition* numberedOp(const FlatNodeT& node, size_t inputCount) {
  const OpType type = node.opType;
  const bool scalar = type == OpType::SCALAR || type == OpType::SCALAR_BOOL;
  // Java runs a transform that has two inputs as the pairwise op of its number.
  const bool transform = type >= OpType::TRANSFORM_FLOAT && type <= OpType::TRANSFORM_ANY && inputCount == 2;
  // Dimensions would ask for a scalar for each slice.
  const bool perSlice = scalar && !node.dimensions.empty() && node.dimensions[0] != kAllAxes && inputCount > 1;
  if (!scalar && !transform && type != OpType::PAIRWISE && type != OpType::PAIRWISE_BOOL) return nullptr;
  if (perSlice || node.opNum < 0 || node.opNum >= kFirstOwnNumber) return nullptr;
  const auto number = static_cast<int>(node.opNum);
  try {
    const bool isBool = type == OpType::SCALAR_BOOL || type == OpType::PAIRWISE_BOOL || type == OpType::TRANSFORM_BOOL;
    const auto [functor, op] =
        isBool ? numberedBool(number) : numbered(scalar ? Family::Scalar : Family::Pairwise, number);
    return traitsOf(functor).built ? &ops::builtIn(op) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

FlatPropertiesT& addProperty(FlatNodeT& node, const char* name) {
  FlatPropertiesT& property = *node.properties.emplace_back(std::make_unique<FlatPropertiesT>());
  property.name = name;
  return property;
}

void encodeCustom(const Node& node, FlatNodeT& encoded) {
  const Arguments& arguments = node.arguments;
  encoded.opType = OpType::CUSTOM;
  encoded.opNum = node.op->descriptor().getHash();
  encoded.extraParams.assign(arguments.t.begin(), arguments.t.end());
  encoded.extraInteger.assign(arguments.i.begin(), arguments.i.end());
  encoded.extraBools.assign(arguments.b.begin(), arguments.b.end());
  for (const DataType type : arguments.d) encoded.extraTypes.push_back(static_cast<int8_t>(type));
  for (const auto& [name, text] : node.op->properties(arguments)) addProperty(encoded, name).s.push_back(text);
  if (node.op->isBuiltIn() && customOp(encoded) != node.op) addProperty(encoded, kBuiltInMark).b.push_back(1);
}

/// The scalar of SameDiff's form, which is an attribute or a constant second operand; if the node has one.
std::optional<NDArray> scalarOf(const Model& model, const Node& node) {
  if (node.inputs.size() > 1) {
    const Value& y = model.values[node.inputs[1]];
    const bool isScalar = y.kind == VariableType::Constant && y.array->rankOf() == 0 && !y.array->isEmpty();
    return isScalar ? std::optional(*y.array) : std::nullopt;
  }
  const double number = node.arguments.t.empty() ? node.op->fileForm().defaultScalar : node.arguments.t[0];
  const bool isNarrow = computeType(model.values[node.inputs[0]].type) == DataType::FLOAT32;
  return NDArray::scalar(number).cast(isNarrow ? DataType::FLOAT32 : DataType::DOUBLE);
}

std::vector<int> encodeReduction(const Model& model, const Node& node, FlatNodeT& encoded) {
  const bool keepDims = ops::keepsDims(node.arguments);
  encoded.extraBools = {keepDims, true};
  for (const DataType type : node.arguments.d) encoded.extraTypes.push_back(static_cast<int8_t>(type));
  addProperty(encoded, "keepDims").b.push_back(keepDims);
  if (encoded.opType == OpType::SUMMARYSTATS)
    addProperty(encoded, "biasCorrected").b.push_back(ops::correctionOf(node.arguments) != 0);
  const Value& last = model.values[node.inputs.back()];
  if (node.inputs.size() > 1 && last.kind != VariableType::Constant) return node.inputs;
  const std::vector<Long> listed = node.inputs.size() > 1 ? last.array->toVector<Long>() : std::vector<Long>();
  const ListView<Long> axes = node.inputs.size() > 1 ? ListView<Long>(listed) : ListView<Long>(node.arguments.i);
  encoded.dimensions.assign(axes.begin(), axes.end());
  if (axes.empty()) encoded.dimensions = {kAllAxes};
  return {node.inputs[0]};
}

}  // namespace

std::vector<Id> inputsOf(const FlatNodeT& spelt) {
  const FlatNodeT& node = originalOf(spelt);
  std::vector<Id> ids;
  for (const auto& pair : node.inputPaired) ids.emplace_back(pair->first, pair->second);
  for (size_t i = 0; node.inputPaired.empty() && i < node.input.size(); ++i) ids.emplace_back(node.input[i], 0);
  return ids;
}

NodeMeaning meaningOf(const FlatNodeT& node, size_t inputCount) {
  using Kind = NodeMeaning::Kind;
  NodeMeaning meaning;
  if (node.opType == OpType::CUSTOM) {
    const ops::OpDefinition* op = customOp(node);
    if (op == nullptr && node.opNum == ops::hashOpName("identity_n")) return {Kind::IdentityOfEach};
    if (op == nullptr && node.opNum == ops::hashOpName("noop")) return {Kind::True};
    meaning.node = {op, {}, {}, customArguments(node)};
  } else if (const ops::OpDefinition* numbered = numberedOp(node, inputCount)) {
    meaning = {.node = {numbered, {}}, .takesScalar = inputCount < 2};
  } else {
    meaning.node.op = legacyOp(node);
    meaning.takesScalar = node.opType == OpType::SCALAR;
    if (isReduction(node.opType)) {
      meaning.node.arguments = reductionArguments(node);
      meaning.node.arguments.d = customArguments(node).d;
    }
  }
  if (meaning.node.op != nullptr) meaning.kind = Kind::Op;
  if (meaning.node.op == nullptr || meaning.node.op->isBuiltIn()) meaning.foreign = foreignOpOf(node);
  if (meaning.foreign != nullptr) meaning.kind = Kind::Foreign;
  return meaning;
}

std::string describeOp(const FlatNodeT& node) {
  constexpr size_t kShownBytes = 64;
  std::string name = node.opName.substr(0, kShownBytes);
  if (node.opType == OpType::LOGIC)
    return concatenate(name.empty() ? std::to_string(node.opNum) : name, " (control flow)");
  if (node.opType == OpType::CUSTOM && !name.empty()) return name;
  const std::string_view type = EnumNameOpType(node.opType);
  return concatenate(name, name.empty() ? "(" : " (", type.empty() ? "unknown type" : type, ' ', node.opNum, ')');
}

std::vector<int> encodeOp(const Model& model, const Node& node, FlatNodeT& encoded) {
  const auto [family, number, scalarField, defaultScalar] = node.op->fileForm();
  encoded.opName = node.op->name();
  encoded.opType = typeOf(family);
  encoded.opNum = number;
  if (isReduction(encoded.opType)) return encodeReduction(model, node, encoded);
  if (const auto scalar = family == LegacyFamily::Scalar ? scalarOf(model, node) : std::nullopt) {
    encoded.scalar = encode(*scalar);
    if (scalarField != nullptr) addProperty(encoded, scalarField).d.push_back(scalar->e<double>(0));
    return {node.inputs[0]};
  }
  if (family == LegacyFamily::None || family == LegacyFamily::Scalar) encodeCustom(node, encoded);
  return node.inputs;
}

}  // namespace sd::graph::flat
