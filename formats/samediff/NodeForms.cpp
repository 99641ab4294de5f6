#include "formats/samediff/NodeForms.h"

#include <algorithm>

#include "libnd4j/Types.h"
#include "ops/BuiltIns.h"
#include "ops/Registry.h"
#include "ops/nd4j/Dialect.h"
#include "ops/nd4j/Numbers.h"
#include "ops/nd4j/formulas/Formulas.h"
#include "sd/OpRegistrator.h"

namespace sd::graph::flat {
namespace {

namespace nd4j = ops::nd4j;
using nd4j::Family;

/// This property marks a built-in op that the registry lacks, or whose name a user's op had taken when the file was
/// written.
constexpr const char* kBuiltInMark = "sdopsBuiltIn";

/// The kinds of numbered node that sdops reads and writes.
constexpr auto kFamilies =
    std::to_array<std::pair<OpType, Family>>({{OpType::TRANSFORM_SAME, Family::TransformSame},
                                              {OpType::TRANSFORM_STRICT, Family::TransformStrict},
                                              {OpType::TRANSFORM_FLOAT, Family::TransformFloat},
                                              {OpType::TRANSFORM_BOOL, Family::TransformBool},
                                              {OpType::TRANSFORM_ANY, Family::TransformAny},
                                              {OpType::SCALAR, Family::Scalar},
                                              {OpType::SCALAR_BOOL, Family::ScalarBool},
                                              {OpType::PAIRWISE, Family::Pairwise},
                                              {OpType::PAIRWISE_BOOL, Family::PairwiseBool},
                                              {OpType::REDUCE_SAME, Family::ReduceSame},
                                              {OpType::REDUCE_FLOAT, Family::ReduceFloat},
                                              {OpType::REDUCE_BOOL, Family::ReduceBool},
                                              {OpType::REDUCE_3, Family::Reduce3},
                                              {OpType::SUMMARYSTATS, Family::SummaryStats}});

OpType typeOf(Family family) { return std::ranges::find(kFamilies, family, &std::pair<OpType, Family>::second)->first; }

bool isReduction(OpType type) {
  return type == OpType::REDUCE_SAME || type == OpType::REDUCE_FLOAT || type == OpType::REDUCE_BOOL ||
         type == OpType::REDUCE_3 || type == OpType::SUMMARYSTATS;
}

const FlatPropertiesT* propertyOf(const FlatNodeT& node, std::string_view name) {
  const auto found = std::find_if(node.properties.rbegin(), node.properties.rend(),
                                  [&](const auto& property) { return property->name == name; });
  return found == node.properties.rend() ? nullptr : found->get();
}

/// Null if there is none.
const ops::OpDefinition* customOp(const FlatNodeT& node) {
  if (propertyOf(node, kBuiltInMark) != nullptr) {
    const auto isIt = [&](const nd4j::Rule& rule) { return rule.selected && rule.descriptor.getHash() == node.opNum; };
    const auto found = std::ranges::find_if(nd4j::rules(), isIt);
    return found == nd4j::rules().end() ? nullptr : found->op;
  }
  const ops::DeclarableOp* op = ops::OpRegistrator::getInstance().getOperation(node.opNum);
  return op == nullptr ? nullptr : &ops::definitionOf(*op);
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
  Arguments arguments{.i = std::vector<Long>(node.dimensions.begin(), node.dimensions.end()),
                      .b = {keepDims},
                      .d = customArguments(node).d};
  if (node.opType == OpType::SUMMARYSTATS) arguments.b = {keepDims, flag("biasCorrected", true)};
  return arguments;
}

bool isBinary(const ops::OpDefinition& op) { return op.descriptor().getNumberOfInputs() == 2; }

/// The op of a node that names it by number, or null.
const ops::OpDefinition* numberedOp(const FlatNodeT& node, size_t inputCount) {
  OpType type = node.opType;
  // Java runs a transform that has two inputs as the pairwise op of its number.
  if (type >= OpType::TRANSFORM_FLOAT && type <= OpType::TRANSFORM_ANY && inputCount == 2)
    type = type == OpType::TRANSFORM_BOOL ? OpType::PAIRWISE_BOOL : OpType::PAIRWISE;
  const auto family = std::ranges::find(kFamilies, type, &std::pair<OpType, Family>::first);
  const ops::OpDefinition* op = family == kFamilies.end() ? nullptr : nd4j::opNumbered({family->second, node.opNum});
  if (op == nullptr || !nd4j::ruleOf(*op)->selected) return nullptr;
  // Dimensions would ask for a scalar for each slice.
  const bool isPerSlice = (type == OpType::SCALAR || type == OpType::SCALAR_BOOL) && isBinary(*op) && inputCount > 1 &&
                          !node.dimensions.empty() && node.dimensions[0] != kAllAxes;
  return isPerSlice ? nullptr : op;
}

FlatPropertiesT& addProperty(FlatNodeT& node, const char* name) {
  FlatPropertiesT& property = *node.properties.emplace_back(std::make_unique<FlatPropertiesT>());
  property.name = name;
  return property;
}

Arguments argumentsOf(const Node& node) {
  return nd4j::encode(*node.op, node.parameters, static_cast<int>(node.inputs.size()));
}

/// Java's name of a type.
const char* javaNameOf(DataType type) {
  static constexpr std::array kNames{"",       "BOOL",   "",       "HALF", "",     "FLOAT",
                                     "DOUBLE", "BYTE",   "SHORT",  "INT",  "LONG", "UBYTE",
                                     "UINT16", "UINT32", "UINT64", "",     "",     "BFLOAT16"};
  return kNames.at(static_cast<size_t>(type));
}

void encodeCustom(const Node& node, FlatNodeT& encoded) {
  const Arguments arguments = argumentsOf(node);
  encoded.opType = OpType::CUSTOM;
  encoded.opNum = node.op->descriptor().getHash();
  // SameDiff has two classes with this hash, and knows neither by libnd4j's name.
  if (node.op->name() == "zeros_as") encoded.opName = "zeroslike";
  encoded.extraParams.assign(arguments.t.begin(), arguments.t.end());
  encoded.extraInteger.assign(arguments.i.begin(), arguments.i.end());
  encoded.extraBools.assign(arguments.b.begin(), arguments.b.end());
  for (const DataType type : arguments.d) encoded.extraTypes.push_back(static_cast<int8_t>(type));
  if (node.op == &builtIn(ops::BuiltIn::cast))
    addProperty(encoded, "typeDst").s.emplace_back(javaNameOf(node.parameters.as<schema::Cast>().type));
  if (node.op->isBuiltIn() && customOp(encoded) != node.op) addProperty(encoded, kBuiltInMark).b.push_back(1);
}

/// The scalar of SameDiff's form, which is an attribute or a constant second operand; if the node has one.
std::optional<NDArray> scalarOf(const Model& model, const Node& node) {
  if (node.inputs.size() > 1) {
    const Value& y = model.values[node.inputs[1]];
    const bool isScalar = y.kind == VariableType::Constant && y.array->rankOf() == 0 && !y.array->isEmpty();
    return isScalar ? std::optional(*y.array) : std::nullopt;
  }
  const double number = argumentsOf(node).t.at(0);
  const bool isNarrow = computeType(model.values[node.inputs[0]].type) == DataType::FLOAT32;
  return NDArray::scalar(number).cast(isNarrow ? DataType::FLOAT32 : DataType::DOUBLE);
}

std::vector<int> encodeReduction(const Model& model, const Node& node, FlatNodeT& encoded) {
  const auto& p = node.parameters.as<schema::Reduction>();
  encoded.extraBools = {p.keepDims, true};
  if (p.resultType != DataType::INHERIT) encoded.extraTypes.push_back(static_cast<int8_t>(p.resultType));
  addProperty(encoded, "keepDims").b.push_back(p.keepDims);
  if (encoded.opType == OpType::SUMMARYSTATS) addProperty(encoded, "biasCorrected").b.push_back(p.corrected);
  const Value& last = model.values[node.inputs.back()];
  if (node.inputs.size() > 1 && last.kind != VariableType::Constant) return node.inputs;
  const std::vector<Long> listed = node.inputs.size() > 1 ? last.array->toVector<Long>() : std::vector<Long>();
  const ListView<Long> axes = node.inputs.size() > 1 ? ListView<Long>(listed) : ListView<Long>(p.axes);
  encoded.dimensions.assign(axes.begin(), axes.end());
  if (axes.empty()) encoded.dimensions = {kAllAxes};
  return {node.inputs[0]};
}

}  // namespace

std::vector<Id> inputsOf(const FlatNodeT& decomposed) {
  const FlatNodeT& node = originalOf(decomposed);
  std::vector<Id> ids;
  for (const auto& pair : node.inputPaired) ids.emplace_back(pair->first, pair->second);
  for (size_t i = 0; node.inputPaired.empty() && i < node.input.size(); ++i) ids.emplace_back(node.input[i], 0);
  return ids;
}

NodeMeaning meaningOf(const FlatNodeT& node, size_t inputCount) {
  using Kind = NodeMeaning::Kind;
  if (node.opType == OpType::CUSTOM) {
    const ops::OpDefinition* op = customOp(node);
    if (op == nullptr && node.opNum == ops::hashOpName("identity_n")) return {Kind::IdentityOfEach};
    if (op == nullptr && node.opNum == ops::hashOpName("noop")) return {Kind::True};
    if (op == &builtIn(ops::BuiltIn::prelu) && !node.extraInteger.empty()) op = &nd4j::formulaNamed("shared_prelu");
    return {op == nullptr ? Kind::Unsupported : Kind::Op, op, customArguments(node)};
  }
  const ops::OpDefinition* op = numberedOp(node, inputCount);
  if (op == nullptr) return {};
  if (isReduction(node.opType)) return {Kind::Op, op, reductionArguments(node)};
  return {.kind = Kind::Op, .op = op, .takesScalar = isBinary(*op) ? inputCount < 2 : node.opType == OpType::SCALAR};
}

bool isScalarOp(const ops::OpDefinition& op) {
  const std::optional<nd4j::Number> number = nd4j::numberInFiles(op);
  return number.has_value() && number->family == Family::Scalar;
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
  const std::optional<nd4j::Number> number = nd4j::numberInFiles(*node.op);
  const std::optional<NDArray> scalar = isScalarOp(*node.op) ? scalarOf(model, node) : std::nullopt;
  encoded.opName = node.op->name();
  if (!number.has_value() || (isScalarOp(*node.op) && !scalar.has_value())) {
    encodeCustom(node, encoded);
    return node.inputs;
  }
  encoded.opType = typeOf(number->family);
  encoded.opNum = number->number;
  if (isReduction(encoded.opType)) return encodeReduction(model, node, encoded);
  if (!scalar.has_value()) return node.inputs;
  encoded.scalar = encode(*scalar);
  // SameDiff's gradient of this op takes the scalar from a field.
  if (node.op == &builtIn(ops::BuiltIn::lrelu)) addProperty(encoded, "alpha").d.push_back(scalar->e<double>(0));
  return {node.inputs[0]};
}

}  // namespace sd::graph::flat
