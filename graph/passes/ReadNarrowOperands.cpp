// Quantisers put a quantise and a dequantise around each float op, and leave it to the runtime to multiply integers.
#include "graph/passes/Passes.h"
#include "graph/passes/Rewriter.h"
#include "libnd4j/Types.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::graph {
namespace {

using ops::BuiltIn;
using ops::Expression;
using ops::Expressions;

/// A float32 value that is (bytes - zeroPoint) * scale.
struct Dequantized {
  Expression bytes;
  Expression scale;
  Expression zeroPoint;
  /// Along which the scale or the zero point varies, counted from the start.
  std::optional<int> axis;

  bool variesAtMostAlong(int other) const { return axis.value_or(other) == other; }
  Expression flatScale() const { return axis.has_value() ? scale : scale.reshape({}); }
};

/// Whether int32 holds any sum of a product with these weights, whose outputs lie along that axis. Floats would not
/// wrap.
bool hasShortSums(const PartialShape& weights, int outputAxis) {
  constexpr Long kMostTerms = std::numeric_limits<int32_t>::max() / (255 * 255);
  return weights.isComplete() && weights.length() <= kMostTerms * weights.extents[outputAxis];
}

class NarrowReader {
 public:
  NarrowReader(Rewriter& rewriter, const Node& node, const std::vector<int>& readCounts, bool wantsGradients)
      : graph_(rewriter), node_(node), readCounts_(readCounts), wantsGradients_(wantsGradients) {}

  Expressions match() const {
    if (is(BuiltIn::conv)) return convolution();
    if (is(BuiltIn::matmul)) return product();
    if (is(BuiltIn::gather)) return gather();
    return is(BuiltIn::matmul_integer) ? quantizingProduct() : Expressions();
  }

 private:
  bool is(BuiltIn op) const { return node_.op == &builtIn(op); }
  DataType typeOf(size_t input) const { return graph_[node_.inputs[input]].type; }

  std::optional<Dequantized> dequantized(size_t input) const {
    const Node* maker = graph_.makerOf(node_.inputs[input], BuiltIn::dequantize);
    if (maker == nullptr || typeOf(input) != DataType::FLOAT32) return std::nullopt;
    const auto& p = maker->parameters.as<schema::Quantization>();
    Dequantized found{graph_.at(maker->inputs[0]), graph_.at(maker->inputs[1]), graph_.at(maker->inputs[2]), {}};
    const PartialShape shape = found.bytes.shape();
    if (!isByte(shape.type) || shape.type != found.zeroPoint.dataType() || p.blockSize != 0) return std::nullopt;
    if (found.scale.shape().length() == 1 && found.zeroPoint.shape().length() == 1) return found;
    if (!shape.ranked) return std::nullopt;
    found.axis = normalizeAxis(p.axis, shape.rank());
    return found;
  }

  /// The 16-bit floats that a float32 input is a cast of.
  std::optional<Expression> widened(size_t input) const {
    const Node* cast = graph_.makerOf(node_.inputs[input], BuiltIn::cast);
    const bool is =
        cast != nullptr && typeOf(input) == DataType::FLOAT32 && isNarrowFloat(graph_[cast->inputs[0]].type);
    return is ? std::optional(graph_.at(cast->inputs[0])) : std::nullopt;
  }

  /// A depthwise convolution has too few terms to gain.
  Expressions convolution() const {
    const auto& p = node_.parameters.as<schema::Convolution>();
    const std::optional<Dequantized> x = dequantized(0);
    const std::optional<Dequantized> w = dequantized(1);
    if (!x.has_value() || !w.has_value() || x->axis.has_value() || !w->variesAtMostAlong(0)) return {};
    const PartialShape weights = w->bytes.shape();
    if (!hasShortSums(weights, 0) || (p.groups != 1 && weights.extents[1] == 1)) return {};
    const Expression sums = call(BuiltIn::conv_integer, {x->bytes, w->bytes, x->zeroPoint, w->zeroPoint}, p);
    const auto alongChannels = [&](const Expression& vector) {
      return ops::alongAxis(vector, sums, p.channelsLast ? -1 : 1);
    };
    const Expression z = sums.cast(DataType::FLOAT32) * alongChannels(x->flatScale() * w->scale);
    return {node_.inputs.size() > 2 ? z + alongChannels(graph_.at(node_.inputs[2])) : z};
  }

  Expressions product() const {
    const auto& p = node_.parameters.as<schema::MatMul>();
    const Expression left = graph_.at(node_.inputs[0]);
    if (typeOf(0) != DataType::FLOAT32) return {};
    if (const std::optional<Expression> y = widened(1)) return {call(BuiltIn::matmul, {left, *y}, p)};
    const std::optional<Dequantized> y = dequantized(1);
    if (!y.has_value() || p.transposeResult || !y->bytes.shape().ranked || y->bytes.shape().rank() != 2 ||
        !y->variesAtMostAlong(p.transposeY ? 0 : 1))
      return {};
    const Expression scale = p.alpha == 1 ? y->flatScale() : y->flatScale() * p.alpha;
    if (const std::optional<Dequantized> x = dequantized(0); x.has_value() && !x->axis.has_value() && !p.transposeX &&
                                                             hasShortSums(y->bytes.shape(), p.transposeY ? 0 : 1)) {
      const std::vector inputs{x->bytes, y->bytes, x->zeroPoint, y->zeroPoint};
      return {call(BuiltIn::matmul_integer, inputs, schema::IntegerMatMul{p.transposeY}).cast(DataType::FLOAT32) *
              (x->flatScale() * scale)};
    }
    const NDArray* zeros = y->zeroPoint.shape().elements();
    if (y->bytes.dataType() != DataType::INT8 || zeros == nullptr || zeros->any().e<bool>(0)) return {};
    return {call(BuiltIn::matmul, {left, y->bytes}, schema::MatMul{p.transposeX, p.transposeY}) * scale};
  }

  /// A product that alone reads a quantised array makes each block of it when it needs that.
  Expressions quantizingProduct() const {
    std::vector<Expression> inputs = graph_.expressionsOf(node_.inputs);
    const int bytes = inputs[0].value;
    const Node* dynamic = graph_.makerOf(bytes, BuiltIn::dynamic_quantize);
    const Node* maker = dynamic != nullptr ? dynamic : graph_.makerOf(bytes, BuiltIn::quantize);
    if (maker == nullptr || inputs.size() > 4 || maker->outputs[0] != bytes || bytes >= std::ssize(readCounts_) ||
        readCounts_[bytes] != 1)
      return {};
    const std::vector<int>& own = dynamic != nullptr ? maker->outputs : maker->inputs;
    inputs[0] = graph_.at(maker->inputs[0]);
    const Expression& scale = inputs.emplace_back(graph_.at(own[1]));
    if (own[2] != inputs[2].value || !scale.shape().isScalar() || scale.dataType() != DataType::FLOAT32 ||
        inputs[0].dataType() != DataType::FLOAT32 || inputs[2].shape().length() != 1)
      return {};
    return {call(BuiltIn::matmul_integer, inputs, node_.parameters)};
  }

  /// Only the rows that are picked are widened.
  Expressions gather() const {
    std::vector<Expression> inputs = graph_.expressionsOf(node_.inputs);
    const auto picked = [&](const Expression& array) {
      inputs[0] = array;
      return call(BuiltIn::gather, inputs, node_.parameters);
    };
    // The gradient of a 16-bit table would add up in another way.
    if (const std::optional<Expression> table = widened(0); table.has_value() && !wantsGradients_)
      return {picked(*table).cast(DataType::FLOAT32)};
    const std::optional<Dequantized> table = dequantized(0);
    const bool picksRows = node_.inputs.size() == 2 && node_.parameters.as<schema::Gather>().axis == 0;
    if (!table.has_value() || (table->axis.has_value() && (!picksRows || table->bytes.shape().rank() != 2))) return {};
    const auto aligned = [&](const Expression& numbers) {
      if (numbers.shape().length() == 1) return numbers.reshape({});
      return table->axis == 0 ? picked(numbers).expandDims(-1) : numbers;
    };
    const Expression steps = picked(table->bytes) - aligned(table->zeroPoint).cast(DataType::FLOAT32);
    return {steps * aligned(table->scale)};
  }

  Rewriter& graph_;
  const Node& node_;
  const std::vector<int>& readCounts_;
  bool wantsGradients_;
};

}  // namespace

void readNarrowOperands(Subgraph& graph) {
  if (!graph.fuses) return;
  const std::vector<int> readCounts = graph.readCounts();
  Rewriter::rewrite(graph, [&](Rewriter& rewriter, const Node& node) {
    return NarrowReader(rewriter, node, readCounts, !graph.wanted.empty()).match();
  });
}

}  // namespace sd::graph
