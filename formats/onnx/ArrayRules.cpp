// The rules for bits, scatters, distinct elements and linear algebra.

#include "formats/import/Idioms.h"
#include "formats/onnx/Choices.h"
#include "formats/onnx/Onnx.h"

namespace sd::importers::onnx {
namespace {

Long combinationIn(const Node& n) { return n.choice("reduction", kCombinations); }

/// The condition may be shorter than the axis.
Outputs compressed(const Node& n) {
  extentsOfRank(n[1].shape(), 1, "for the condition");
  const std::optional<Long> axis = n.find<Long>("axis");
  return (axis.has_value() ? n[0] : n[0].reshape({-1})).gather(placesOf(n[1]), axis.value_or(0));
}

Outputs distinct(const Node& n) {
  schema::Unique p{n.flag("sorted", true)};
  if (const std::optional<Long> axis = n.find<Long>("axis")) p.axes = {*axis};
  std::vector<Expression> all = callForAll(builtIn(n.op), {n[0]}, p);
  all[2] = all[2].reshape({-1});
  return all;
}

Outputs onesOnDiagonal(const Node& n) {
  extentsOfRank(n[0].shape(), 2, "of a matrix");
  return (distancesFromDiagonal(n[0]) == integerBeside(n[0], n.integer("k", 0)))
      .as(n.get<DataType>("dtype", n[0].dataType()));
}

// clang-format off
constexpr auto kArrayRules = std::to_array<Rule>({
    {"BitShift", partly(BuiltIn::shift_bits), "2@11-", "direction=LEFT|RIGHT",
     SD_RULE(call(n.get<std::string_view>("direction") == "LEFT" ? BuiltIn::shift_bits : BuiltIn::rshift_bits, n.inputs()))},
    {"BitwiseAnd", BuiltIn::bitwise_and, "2@18-"},
    {"BitwiseNot", BuiltIn::toggle_bits, "1@18-"},
    {"BitwiseOr", BuiltIn::bitwise_or, "2@18-"},
    {"BitwiseXor", BuiltIn::bitwise_xor, "2@18-"},
    {"Compress", partly(BuiltIn::gather), "2@9-", "axis", &compressed},
    {"CumProd", BuiltIn::cumprod, "2@26-", "exclusive reverse", &runningTotals},
    {"Det", BuiltIn::matrix_determinant, "1@11-", "", &sameOp, Rounding::Once},
    {"Einsum", BuiltIn::einsum, "1-@12-", "equation", &sumOfProducts},
    {"EyeLike", partly(BuiltIn::equals), "1@9-", "dtype k", &onesOnDiagonal},
    {"Scatter", BuiltIn::scatter_elements, "3@9-10", "axis", SD_RULE(n[0].scatterElements(n[1], n[2], n.integer("axis", 0)))},
    {"ScatterElements", BuiltIn::scatter_elements, "3@11-", "axis reduction=none|add|mul|min|max@16-",
     SD_RULE(call(n.op, n.inputs(), schema::Scatter{combinationIn(n), n.integer("axis", 0)}))},
    {"ScatterND", BuiltIn::scatter_tuples, "3@11-", "reduction=none|add|mul|min|max@16-", SD_RULE(call(n.op, n.inputs(), schema::ScatterNd{combinationIn(n)}))},
    {"Unique", BuiltIn::unique_all, "1@11-", "axis sorted", &distinct},
});
// clang-format on

}  // namespace

Rules arrayRules() { return kArrayRules; }

}  // namespace sd::importers::onnx
