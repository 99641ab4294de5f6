#include "ops/nd4j/Sequences.h"

#include <cmath>

#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops::nd4j {
namespace {

/// A part of x's shape.
Expression extentsBetween(const Expression& x, Long begin, Long end) {
  return x.shapeOf().stridedSlice({begin}, {end}, {1});
}

/// Reshapes x so that `count` axes from `first` on become one.
Expression withMergedAxes(const Expression& x, int first, int count) {
  const Expression merged = extentsBetween(x, first, first + count).prod({}, true);
  const Expression rest = extentsBetween(x, first + count, x.shape().rank());
  return call(BuiltIn::reshape, {x, extentsBetween(x, 0, first).concat(0, {merged, rest})});
}

Expression matrixTransposed(const Expression& x) {
  return x.shape().rank() == 4 ? x.permute({0, 1, 3, 2}) : x.permute({0, 2, 1});
}

// The padding goes before the sequence. Its mode is im2col's.
SD_DETAIL_SCHEMA(Conv1dParameters, (Long, kernel, 1), (Long, stride, 1), (Long, padding, 0), (Long, dilation, 1),
                 (Long, paddingMode, 0), (bool, channelsLast, false))

/// im2col and a product.
class Conv1d final : public CompositeDefinition {
 public:
  Conv1d() : CompositeDefinition("conv1d", schemaOf<Conv1dParameters>(), {.inputs = 2, .optionalInputs = 1}) {}

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<Conv1dParameters>();
    const Expression x = p.channelsLast ? matrixTransposed(inputs[0]) : inputs[0];
    const schema::Im2Col windows{{1, p.kernel}, {1, p.stride}, {0, p.padding}, {1, p.dilation}, p.paddingMode};
    // With the weights on the right, the batch's products become one: [batch, windows, kernel * in] times those.
    const Expression columns = call(BuiltIn::im2col, {x.expandDims(2)}, windows).permute({0, 5, 2, 4, 3, 1});
    Expression result = withMergedAxes(columns, 2, 4).matmul(withMergedAxes(inputs[1], 0, 2));
    if (inputs.size() > 2) result = result + inputs[2].reshape({-1});
    return {p.channelsLast ? result : matrixTransposed(result)};
  }
};

// The scores are divided by the divisor.
SD_DETAIL_SCHEMA(AttentionParameters, (double, divisor, 1))

class Attention final : public CompositeDefinition {
 public:
  Attention(std::string_view name, bool projects)
      : CompositeDefinition(name, schemaOf<AttentionParameters>(), {.inputs = projects ? 7 : 3, .optionalInputs = 1}),
        projects_(projects) {}

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    // What ND4J takes off a masked score.
    constexpr double kMasked = 1e9;
    const Expression queries = operand(inputs, 0);
    Expression scores =
        queries.matmul(matrixTransposed(operand(inputs, 1))) / parameters.as<AttentionParameters>().divisor;
    if (inputs.size() > operandCount()) {
      const Expression offsets = ((inputs.back() - 1) * kMasked).expandDims(1);
      scores = scores + (queries.shape().rank() == 4 ? offsets.expandDims(1) : offsets);
    }
    const Expression weights = scores.softmax();
    const Expression mixed = weights.matmul(operand(inputs, 2));
    return {matrixTransposed(projects_ ? withMergedAxes(mixed.permute({0, 2, 1, 3}), 2, 2).matmul(inputs[6]) : mixed)};
  }

  std::optional<BoundComposite> boundTo(ListView<const NDArray*> inputs, ListView<Long> integers) const {
    if (inputs.size() < operandCount() || inputs.size() > operandCount() + 1 || integers.empty() || integers.size() > 2)
      return std::nullopt;
    const int rank = inputs[0]->rankOf();
    if (!(rank == 3 || (rank == 4 && !projects_)) || !shareLeadingAxes(inputs.first(3), rank)) return std::nullopt;
    if (projects_ && !(shareLeadingAxes(inputs.subspan(3, 3), 3) && inputs[6]->rankOf() == 2)) return std::nullopt;
    const NDArray& keys = *inputs[1];
    if (inputs.size() > operandCount() && inputs.back()->extents() != ListView<Long>{keys.sizeAt(0), keys.sizeAt(-1)})
      return std::nullopt;
    const Long size = projects_ ? inputs[4]->sizeAt(1) : keys.sizeAt(-2);
    return BoundComposite{*this, AttentionParameters{integers[0] == 0 ? 1 : std::sqrt(static_cast<double>(size))}};
  }

 private:
  size_t operandCount() const { return descriptor().getNumberOfInputs(); }

  /// Whether the arrays have the rank, and agree before their last two axes, where a product would broadcast.
  static bool shareLeadingAxes(ListView<const NDArray*> arrays, int rank) {
    return std::ranges::all_of(arrays, [&](const NDArray* array) {
      return array->rankOf() == rank &&
             std::ranges::equal(array->extents().first(rank - 2), arrays[0]->extents().first(rank - 2));
    });
  }

  /// The queries, keys or values after their projection, with time before the features.
  Expression operand(ListView<Expression> inputs, int index) const {
    const Expression x = matrixTransposed(inputs[index]);
    if (!projects_) return x;
    // With the weights on the right, the products of all sequences and heads become one.
    const Expression& weights = inputs[3 + index];
    const Expression projected = x.matmul(withMergedAxes(weights, 0, 2).transpose());
    const Expression shape = extentsBetween(x, 0, 2).concat(0, {extentsBetween(weights, 0, 2)});
    return call(BuiltIn::reshape, {projected, shape}).permute({0, 2, 1, 3});
  }

  bool projects_;
};

}  // namespace

// The definitions are never freed, so that other threads can still call ops while the process exits.

std::optional<BoundComposite> conv1dFor(ListView<const NDArray*> inputs, ListView<Long> integers) {
  static const auto& op = *new Conv1d;
  enum : Long { kSame = 1, kCausal = 2 };
  if (inputs.size() < 2 || inputs.size() > 3 || integers.size() < 5) return std::nullopt;
  Conv1dParameters p{integers[0], integers[1], integers[2],
                     integers[3], integers[4], integers.size() > 5 && integers[5] != 0};
  const bool hasOtherWeightFormat = integers.size() > 6 && integers[6] != 0;
  const NDArray& x = *inputs[0];
  const NDArray& weights = *inputs[1];
  Long reach = 0;
  if (hasOtherWeightFormat || p.stride < 1 || p.dilation < 1 || x.rankOf() != 3 || weights.rankOf() != 3 ||
      weights.sizeAt(0) != p.kernel || (inputs.size() > 2 && inputs[2]->lengthOf() != weights.sizeAt(2)) ||
      __builtin_mul_overflow(p.kernel - 1, p.dilation, &reach)) {
    return std::nullopt;
  }
  const Long pastLastStride = (x.sizeAt(p.channelsLast ? 1 : 2) - 1) % p.stride;
  if (p.paddingMode == kSame) p.padding = (reach - pastLastStride) / 2;
  if (p.paddingMode == kCausal) p.padding = reach;
  return BoundComposite{op, p};
}

std::optional<BoundComposite> attentionFor(ListView<const NDArray*> inputs, ListView<Long> integers) {
  static const auto& op = *new Attention("dot_product_attention", false);
  return op.boundTo(inputs, integers);
}

std::optional<BoundComposite> multiHeadAttentionFor(ListView<const NDArray*> inputs, ListView<Long> integers) {
  static const auto& op = *new Attention("multi_head_dot_product_attention", true);
  return op.boundTo(inputs, integers);
}

}  // namespace sd::ops::nd4j
