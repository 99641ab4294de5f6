#include "graph/flat/NodeForms.h"

#include <algorithm>

#include "libnd4j/Shapes.h"
#include "ops/Numbers.h"
#include "ops/RowOps.h"
#include "ops/declarable/Reductions.h"
#include "sd/BroadcastOpsTuple.h"
#include "sd/OpRegistrator.h"

namespace sd::graph::flat {
namespace {

struct LegacyForm {
  std::string_view op;
  OpType type;
  Long number;
  /// SameDiff writes `identity` as CUSTOM.
  bool written = true;
};

constexpr std::array<LegacyForm, 13> kLegacyForms{{
    {"abs", OpType::TRANSFORM_SAME, 0},
    {"neg", OpType::TRANSFORM_SAME, 3},
    {"square", OpType::TRANSFORM_SAME, 12},
    {"identity", OpType::TRANSFORM_SAME, 15, false},
    {"identity", OpType::TRANSFORM_ANY, 0, false},
    {"exp", OpType::TRANSFORM_STRICT, 23},
    {"log", OpType::TRANSFORM_STRICT, 24},
    {"sigmoid", OpType::TRANSFORM_STRICT, 26},
    {"log1p", OpType::TRANSFORM_STRICT, 44},
    {"expm1", OpType::TRANSFORM_STRICT, 51},
    {"sqrt", OpType::TRANSFORM_FLOAT, 1},
    {"reduce_sum", OpType::REDUCE_SAME, 0},
    {"reduce_mean", OpType::REDUCE_FLOAT, 0},
}};

/// Java's names, by the type's number.
constexpr std::array<std::string_view, 18> kJavaTypeNames{"",       "BOOL",   "",       "HALF", "",     "FLOAT",
                                                          "DOUBLE", "BYTE",   "SHORT",  "INT",  "LONG", "UBYTE",
                                                          "UINT16", "UINT32", "UINT64", "",     "",     "BFLOAT16"};

bool isReduction(OpType type) { return type == OpType::REDUCE_SAME || type == OpType::REDUCE_FLOAT; }

OwnedArguments customArguments(const FlatNodeT& node) {
  OwnedArguments arguments{.t = node.extraParams, .i = {node.extraInteger.begin(), node.extraInteger.end()}};
  arguments.b.resize(node.extraBools.size());
  std::copy(node.extraBools.begin(), node.extraBools.end(), std::begin(arguments.b));
  for (const int8_t number : node.extraTypes) arguments.d.push_back(DataType{number});
  return arguments;
}

OwnedArguments reductionArguments(const FlatNodeT& node) {
  bool keepDims = !node.extraBools.empty() && node.extraBools[0] != 0;
  for (const auto& property : node.properties) {
    if (property->name == "keepDims" && !property->b.empty()) keepDims = property->b[0] != 0;
  }
  return {.i = {node.dimensions.begin(), node.dimensions.end()}, .b = {keepDims}};
}

/// The row of a node that names a two-operand op by number.
std::optional<FunctorId> numberedRow(const FlatNodeT& node, size_t inputCount) {
  const OpType type = node.opType;
  const bool scalar = type == OpType::SCALAR || type == OpType::SCALAR_BOOL;
  // Java runs a transform that has two inputs as the pairwise op of its number.
  const bool transform = type >= OpType::TRANSFORM_FLOAT && type <= OpType::TRANSFORM_ANY && inputCount == 2;
  // Dimensions would ask for a scalar for each slice.
  const bool perSlice = scalar && !node.dimensions.empty() && node.dimensions[0] != kAllAxes && inputCount > 1;
  if (!scalar && !transform && type != OpType::PAIRWISE && type != OpType::PAIRWISE_BOOL) return std::nullopt;
  if (perSlice || node.opNum < 0 || node.opNum >= kFirstOwnNumber) return std::nullopt;
  const auto number = static_cast<int>(node.opNum);
  try {
    const bool isBool = type == OpType::SCALAR_BOOL || type == OpType::PAIRWISE_BOOL || type == OpType::TRANSFORM_BOOL;
    const FunctorId row =
        isBool ? rowOfBoolNumber(number) : rowOfNumber(scalar ? Family::Scalar : Family::Pairwise, number);
    ops::opOf(row);
    return row;
  } catch (const Error&) {
    return std::nullopt;
  }
}

FlatPropertiesT& addProperty(FlatNodeT& node, const char* name) {
  FlatPropertiesT& property = *node.properties.emplace_back(std::make_unique<FlatPropertiesT>());
  property.name = name;
  return property;
}

}  // namespace

NodeMeaning meaningOf(const FlatNodeT& node, size_t inputCount) {
  using Kind = NodeMeaning::Kind;
  const ops::OpRegistrator& registry = ops::OpRegistrator::getInstance();
  NodeMeaning meaning;
  if (node.opType == OpType::CUSTOM) {
    if (node.opNum == ops::hashOpName("identity_n")) return {Kind::IdentityOfEach};
    if (node.opNum == ops::hashOpName("noop")) return {Kind::True};
    meaning.node = {registry.getOperation(node.opNum), {}, {}, customArguments(node)};
  } else if (const std::optional<FunctorId> row = numberedRow(node, inputCount)) {
    const auto [op, swapsOperands] = ops::opOf(*row);
    meaning = {.node = {op, {}}, .takesScalar = inputCount < 2, .swapsOperands = swapsOperands};
    // With a fixed divisor, every remainder has the slope 1.
    if (meaning.takesScalar && (row == FunctorId::FMod || row == FunctorId::Remainder))
      meaning.node.gradientOp = registry.getOperation("mod_bp");
  } else {
    for (const LegacyForm& form : kLegacyForms) {
      if (form.type == node.opType && form.number == node.opNum) meaning.node.op = registry.getOperation(form.op);
    }
    if (isReduction(node.opType)) meaning.node.arguments = reductionArguments(node);
  }
  if (meaning.node.op != nullptr) meaning.kind = Kind::Op;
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
  const OwnedArguments& arguments = node.arguments;
  const auto* form = std::find_if(kLegacyForms.begin(), kLegacyForms.end(),
                                  [&](const LegacyForm& one) { return one.written && one.op == node.op->name(); });
  encoded.opName = node.op->name();
  encoded.opType = form == kLegacyForms.end() ? OpType::CUSTOM : form->type;
  encoded.opNum = form == kLegacyForms.end() ? node.op->getOpHash() : form->number;
  if (encoded.opType == OpType::CUSTOM) {
    encoded.extraParams = arguments.t;
    encoded.extraInteger.assign(arguments.i.begin(), arguments.i.end());
    encoded.extraBools.assign(std::begin(arguments.b), std::end(arguments.b));
    for (const DataType type : arguments.d) encoded.extraTypes.push_back(static_cast<int8_t>(type));
    if (encoded.opName == "cast") addProperty(encoded, "typeDst").s.emplace_back(kJavaTypeNames.at(arguments.i.at(0)));
  }
  const Value& last = model.values[node.inputs.back()];
  const bool lastIsConstant = last.kind == VariableType::Constant;
  // SameDiff has this op only with a scalar.
  if (encoded.opName == "PowDerivative" && lastIsConstant && last.array->rankOf() == 0 && !last.array->isEmpty()) {
    encoded.opType = OpType::SCALAR;
    encoded.opNum = scalar::PowDerivative;
    encoded.scalar = encode(*last.array);
    return {node.inputs[0]};
  }
  if (!isReduction(encoded.opType)) return node.inputs;

  const bool keepDims = ops::keepsDims(arguments.view());
  encoded.extraBools = {keepDims, true};
  addProperty(encoded, "keepDims").b.push_back(keepDims);
  if (node.inputs.size() > 1 && !lastIsConstant) return node.inputs;
  const std::vector<Long> axes = node.inputs.size() > 1 ? last.array->toVector<Long>() : arguments.i;
  encoded.dimensions.assign(axes.begin(), axes.end());
  if (axes.empty()) encoded.dimensions = {kAllAxes};
  return {node.inputs[0]};
}

}  // namespace sd::graph::flat
