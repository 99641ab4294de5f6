#include "ops/nd4j/Sequences.h"

#include <cmath>

#include "ops/declarable/BuiltInDefinition.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops::nd4j {
namespace {

/// Reshapes x so that `count` axes from `first` on become one.
Expression withMergedAxes(const Expression& x, int first, int count) {
  const Expression merged = lengthBetween(x, first, first + count);
  const Expression rest = extentsBetween(x, first + count, x.shape().rank());
  return call(BuiltIn::reshape, {x, extentsBetween(x, 0, first).concat(0, {merged, rest})});
}

Expression matrixTransposed(const Expression& x) {
  return x.shape().rank() == 4 ? x.permute({0, 1, 3, 2}) : x.permute({0, 2, 1});
}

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

std::optional<BoundComposite> attentionFor(ListView<const NDArray*> inputs, ListView<Long> integers) {
  static const auto& op = *new Attention("dot_product_attention", false);
  return op.boundTo(inputs, integers);
}

std::optional<BoundComposite> multiHeadAttentionFor(ListView<const NDArray*> inputs, ListView<Long> integers) {
  static const auto& op = *new Attention("multi_head_dot_product_attention", true);
  return op.boundTo(inputs, integers);
}

}  // namespace sd::ops::nd4j
