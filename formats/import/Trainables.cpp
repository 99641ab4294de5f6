#include "formats/import/Trainables.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ops/BuiltIns.h"

namespace sd::importers {
namespace {

using ops::BuiltIn;

/// A value's place in the layers that have parameters. Exporters spell a norm out, in one of two orders:
///
///   (x - mean) / sqrt(variance + epsilon) * gain + bias
///   x * scale + (bias - mean * scale), where scale = gain * rsqrt(variance + epsilon)
enum class Part { Other, Variance, Deviation, InverseDeviation, Scale, Normalized, Scaled, WeightedSum };

/// An array to add to scores holds zeros, and numbers that a softmax takes for minus infinity.
bool isAdditiveMask(const NDArray& array) {
  const auto isMasked = [](double element) { return element < -9900; };
  const auto first = array.e<double>(0);
  if (first != 0 && !isMasked(first)) return false;
  // A table of weights, which may be huge, shows what it is within its first rows.
  constexpr Long kMostRead = 1 << 20;
  const NDArray some = array.reshape({-1}).slice(0, 0, std::min(array.lengthOf(), kMostRead));
  const NDArray isZero = some == 0;
  return isZero.any().e<bool>(0) && !isZero.all().e<bool>(0) && isZero.logicalOr(some < -9900).all().e<bool>(0);
}

/// A table of positions, or of a rotary embedding, has the sine or the cosine of each row's number in its first column.
bool isTableOfWaves(const NDArray& array) {
  constexpr std::array<Long, 4> kRows{0, 1, 2, 3};
  const Long width = array.rankOf() < 2 ? 0 : array.sizeAt(-1);
  if (width == 0 || array.lengthOf() < std::ssize(kRows) * width) return false;
  return std::ranges::any_of(std::array{0.0, M_PI_2}, [&](double phase) {
    return std::ranges::all_of(kRows, [&](Long row) {
      return std::abs(array.e<double>(row * width) - std::sin(static_cast<double>(row) + phase)) < 0.01;
    });
  });
}

class ParameterSearch {
 public:
  explicit ParameterSearch(graph::Model& model) : model_(model), facts_(model.values.size()) {
    for (int index = 0; index < std::ssize(model.values); ++index) {
      graph::Value& value = model.values[index];
      if (!isFloat(value.type)) continue;
      Facts& facts = facts_[index];
      facts.isSignal = value.kind == graph::VariableType::Placeholder;
      if (value.kind == graph::VariableType::Variable) {
        value.training = graph::Training::Undecided;
        facts.stored = {index};
      }
      // The readers leave a batch norm's statistics constant.
      if (value.kind == graph::VariableType::Constant && value.array->rankOf() > 0) facts.part = Part::Variance;
    }
    for (const graph::Node& node : model.nodes) {
      Facts facts = factsAfter(node);
      for (const int input : node.inputs) facts.isSignal = facts.isSignal || facts_[input].isSignal;
      for (const int output : node.outputs) {
        if (output != graph::kNone && isFloat(model.values[output].type)) facts_[output] = facts;
      }
    }
  }

 private:
  struct Facts {
    Part part = Part::Other;
    /// The variables whose elements these are, perhaps rearranged, or shifted and scaled by numbers.
    std::vector<int> stored = {};
    /// Whether it follows from a float input or from a parameter, and not only from positions and the like.
    bool isSignal = false;
  };

  static bool is(const graph::Node& node, ListView<BuiltIn> ops) {
    return std::ranges::any_of(ops, [&](BuiltIn op) { return node.op == &ops::builtIn(op); });
  }

  std::optional<double> numberIn(int index) const {
    const graph::Value& value = model_.values[index];
    const bool isNumber = value.kind == graph::VariableType::Constant && value.array->lengthOf() == 1;
    return isNumber ? std::optional(value.array->e<double>(0)) : std::nullopt;
  }

  bool isStored(int value) const { return !facts_[value].stored.empty(); }

  bool isStoredVector(int value) const {
    return isStored(value) && std::ranges::all_of(facts_[value].stored, [&](int index) {
             return std::ranges::count_if(*model_.values[index].extents, [](Long extent) { return extent > 1; }) <= 1;
           });
  }

  bool isBatchOfColumns(int value) const {
    return std::ranges::any_of(facts_[value].stored, [&](int index) {
      const NDArray& array = *model_.values[index].array;
      return array.rankOf() > 2 && array.sizeAt(-1) == 1;
    });
  }

  /// Returns the facts of a result that is `part`.
  Facts train(int value, Part part) {
    for (const int index : facts_[value].stored) model_.values[index].training = graph::Training::Trained;
    return {part, {}, isStored(value)};
  }

  /// Buffers too are looked up, and added to products. The usual ones show in their elements.
  Facts trainUnlessBuffer(int value) {
    const bool isBuffer = std::ranges::any_of(facts_[value].stored, [&](int index) {
      const NDArray& array = *model_.values[index].array;
      return !array.isEmpty() && (isAdditiveMask(array) || isTableOfWaves(array));
    });
    return isBuffer ? Facts() : train(value, Part::Other);
  }

  Facts factsAfter(const graph::Node& node) {
    using enum BuiltIn;
    const std::vector<int>& in = node.inputs;
    const bool picksOneSlice = is(node, {gather}) && (in.size() == 1 || numberIn(in[1]).has_value());
    if (picksOneSlice || is(node, {identity, cast, reshape, permute, transpose, expand_dims, squeeze, broadcast_to,
                                   tile, slice, strided_slice, split, split_v, unstack, dropout_layer}))
      return facts_[in[0]];
    if (is(node, {concat, stack})) return joined(in);
    if (is(node, {gather, gather_elements})) return trainUnlessBuffer(in[0]);
    if (is(node, {prelu, biasadd})) return train(in[1], Part::Other);
    if (is(node, {matmul})) return afterProduct(in[0], in[1]);
    if (is(node, {lstm_layer, gru_layer, rnn_layer})) {
      // The first states are no parameters, but peepholes are.
      for (size_t i = 1; i < in.size(); i = i == 4 ? 8 : i + 1) train(in[i], Part::Other);
      return {Part::Other, {}, true};
    }
    if (is(node, {conv_images})) return train(in[1], Part::WeightedSum);
    if (is(node, {conv, conv_transpose, layer_norm, rms_norm, group_norm, batchnorm, batchnorm_training})) {
      Facts facts{is(node, {conv, conv_transpose}) ? Part::WeightedSum : Part::Other};
      for (const int weight : std::span(in).subspan(is(node, {batchnorm}) ? 3 : 1))
        facts.isSignal = train(weight, Part::Other).isSignal || facts.isSignal;
      return facts;
    }
    if (is(node, {reduce_mean, reduce_variance})) return {Part::Variance};
    if (is(node, {reduce_stdev})) return {Part::Deviation};
    if (is(node, {sqrt, rsqrt, reciprocal, Pow})) {
      const double power = is(node, {Pow})     ? numberIn(in[1]).value_or(0)
                           : is(node, {sqrt})  ? 0.5
                           : is(node, {rsqrt}) ? -0.5
                                               : -1;
      return {raised(facts_[in[0]].part, power)};
    }
    if (!is(node, {add, subtract, multiply, divide, realdiv})) return {};
    if (numberIn(in[0]).has_value() && is(node, {divide, realdiv})) return {raised(facts_[in[1]].part, -1)};
    for (const size_t side : {0, 1}) {
      if (numberIn(in[1 - side]).has_value()) return facts_[in[side]];
    }
    if (is(node, {divide, realdiv})) return afterFactor(raised(facts_[in[1]].part, -1), in[0]);
    const auto after = [&](int known, int other) {
      return is(node, {multiply}) ? afterFactor(facts_[known].part, other) : afterTerm(facts_[known].part, other);
    };
    const Facts first = after(in[1], in[0]);
    // A bias is never subtracted.
    return first.part != Part::Other || is(node, {subtract}) ? first : after(in[0], in[1]);
  }

  static Part raised(Part base, double power) {
    if (base == Part::Variance && std::abs(power) == 0.5) return power > 0 ? Part::Deviation : Part::InverseDeviation;
    return base == Part::Deviation && power == -1 ? Part::InverseDeviation : Part::Other;
  }

  Facts joined(const std::vector<int>& parts) const {
    // Longer lists would take quadratic time along a chain of joins.
    constexpr size_t kMostStored = 64;
    Facts facts;
    for (const int part : parts) {
      if (isFloat(model_.values[part].type) && !isStored(part)) return {};
      facts.stored.insert(facts.stored.end(), facts_[part].stored.begin(), facts_[part].stored.end());
    }
    return facts.stored.size() <= kMostStored ? facts : Facts();
  }

  /// A vector that only multiplies positions, as the frequencies of a rotary embedding do, is no weight.
  Facts afterProduct(int left, int right) {
    Facts facts;
    for (const auto& [factor, other] : {std::pair{left, right}, {right, left}}) {
      const bool isVector = isStoredVector(factor) || isBatchOfColumns(factor);
      if (isStored(factor) && (!isVector || facts_[other].isSignal)) facts = train(factor, Part::WeightedSum);
    }
    return facts;
  }

  Facts afterFactor(Part known, int other) {
    if (known == Part::InverseDeviation) return isStored(other) ? train(other, Part::Scale) : Facts{Part::Normalized};
    if (known == Part::Scale) return {Part::Scaled};
    return known == Part::Normalized ? train(other, Part::Scaled) : Facts();
  }

  Facts afterTerm(Part known, int other) {
    if (known == Part::WeightedSum && facts_[other].part == known) return {known};
    const bool takesBias = known == Part::WeightedSum || known == Part::Scaled || known == Part::Normalized;
    return takesBias && isStoredVector(other) ? trainUnlessBuffer(other) : Facts();
  }

  graph::Model& model_;
  std::vector<Facts> facts_;
};

}  // namespace

void findParameters(graph::Model& model) { static_cast<void>(ParameterSearch(model)); }

}  // namespace sd::importers
