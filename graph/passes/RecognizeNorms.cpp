#include <algorithm>

#include "graph/passes/Matcher.h"
#include "graph/passes/Passes.h"
#include "libnd4j/Types.h"

namespace sd::graph {
namespace {

class NormMatcher : public Matcher {
 public:
  using Matcher::Matcher;

  ops::Expressions match() const {
    for (const auto find : {&NormMatcher::plainNorm, &NormMatcher::shiftedNorm, &NormMatcher::weightedNorm}) {
      if (const std::optional<Norm> norm = (this->*find)())
        return replacement(norm->op, norm->inputs, norm->parameters);
    }
    return {};
  }

 private:
  using BuiltIn = ops::BuiltIn;

  /// A call of standardize, layer_norm or rms_norm.
  struct Norm {
    BuiltIn op;
    std::vector<int> inputs;
    schema::Norm parameters;
  };

  /// The base, if the value is a power with this exponent.
  int raised(int value, double exponent) const {
    return numberIn(input(value, BuiltIn::Pow, 1), 1) == exponent ? input(value, BuiltIn::Pow) : kNone;
  }

  int rootOf(int value) const { return either(input(value, BuiltIn::sqrt), raised(value, 0.5)); }

  /// v, if the value is 1 / sqrt(v).
  int inverseRootOf(int value) const {
    const int divisor = numberIn(input(value, BuiltIn::divide), 1) == 1 ? input(value, BuiltIn::divide, 1) : kNone;
    return either(either(input(value, BuiltIn::rsqrt), raised(value, -0.5)),
                  rootOf(either(input(value, BuiltIn::reciprocal), divisor)));
  }

  /// An array that is reduced along some axes, which are counted from the end if its rank is known.
  struct Reduction {
    int x = kNone;
    std::vector<Long> axes = {};

    bool operator==(const Reduction&) const = default;
  };

  /// What the value reduces by `op`, if that names its axes and keeps them.
  Reduction reductionIn(int value, BuiltIn op) const {
    const Node* node = makerOf(value, op);
    if (node == nullptr) return {};
    const auto& p = node->parameters.as<schema::Reduction>();
    if (!p.keepDims || p.corrected) return {};
    const PartialShape x = graph[node->inputs[0]].shape();
    std::vector inputs{x};
    if (node->inputs.size() > 1) inputs.push_back(graph[node->inputs[1]].shape());
    const std::optional<AxisValues> given = ops::Call{inputs, node->parameters}.integers(1, p.axes, "the axes");
    if (!given.has_value() || given->size() == 0 || (*given)[0] == kAllAxes) return {};
    std::vector<Long> axes;
    for (const Long axis : *given) axes.push_back(axis >= 0 && x.ranked ? axis - x.rank() : axis);
    std::ranges::sort(axes);
    return {node->inputs[0], axes};
  }

  /// x and the axes, if the node of `op` that computes the value takes x and x's mean.
  Reduction centringIn(int value, BuiltIn op = BuiltIn::subtract) const {
    int centre = input(value, op, 1);
    // TensorFlow's variance stops the gradient into its mean, which is 0 anyway.
    if (op == BuiltIn::squaredsubtract) centre = either(input(centre, BuiltIn::stop_gradient), centre);
    const Reduction mean = reductionIn(centre, BuiltIn::reduce_mean);
    return mean.x == input(value, op) ? mean : Reduction();
  }

  int squared(int value) const {
    const int left = input(value, BuiltIn::multiply);
    return either(either(raised(value, 2), input(value, BuiltIn::square)),
                  left == input(value, BuiltIn::multiply, 1) ? left : kNone);
  }

  /// The norm that d / sqrt(sum) is, where sum is mean(d^2) + epsilon. `centring` is what d is, if that is x - mean(x).
  std::optional<Norm> normOf(int d, const Reduction& centring, int sum) const {
    const auto [term, epsilon] = plusNumber(sum, 1);
    const int meanSquare = either(term, sum);
    // With no epsilon a flat row is NaN, and its norm 0. But in 16 bits a small epsilon is rounded to 0, and an
    // exporter may then drop it.
    if (sum == kNone || !(epsilon > 0 || (epsilon == 0 && isNarrowFloat(type)))) return std::nullopt;
    const Reduction mean = reductionIn(meanSquare, BuiltIn::reduce_mean);
    const int base = squared(mean.x);
    const bool averagesSquares =
        mean.axes == centring.axes &&
        (centringIn(base) == centring || centringIn(mean.x, BuiltIn::squaredsubtract) == centring);
    if (centring.x != kNone && (averagesSquares || reductionIn(meanSquare, BuiltIn::reduce_variance) == centring))
      return Norm{BuiltIn::standardize, {centring.x}, {centring.axes, epsilon}};
    if (d == kNone || base != d || graph[d].shape().isScalar()) return std::nullopt;
    return Norm{BuiltIn::rms_norm, {d}, {mean.axes, epsilon}};
  }

  std::optional<Norm> normOf(int d, int sum) const { return normOf(d, centringIn(d), sum); }

  /// x s + (bias - mean(x) s), where s is gain / sqrt(sum), as `tf.nn.batch_normalization` writes it.
  std::optional<Norm> shiftedNorm() const {
    const int scaled = input(z, BuiltIn::add);
    const int shift = input(z, BuiltIn::add, 1);
    const int scale = input(scaled, BuiltIn::multiply, 1);
    const int scaledMean = input(shift, BuiltIn::subtract, 1);
    const Reduction mean = reductionIn(input(scaledMean, BuiltIn::multiply), BuiltIn::reduce_mean);
    if (mean.x != input(scaled, BuiltIn::multiply) || input(scaledMean, BuiltIn::multiply, 1) != scale)
      return std::nullopt;
    const int sum = inverseRootOf(input(scale, BuiltIn::multiply));
    return withWeight(withWeight(normOf(kNone, mean, sum), input(scale, BuiltIn::multiply, 1)),
                      input(shift, BuiltIn::subtract));
  }

  /// The norm of d, or of one of d's two factors if the other is its gain.
  std::optional<Norm> normWithAnyGain(int d, int sum) const {
    std::optional<Norm> norm = normOf(d, sum);
    for (size_t side = 0; side < 2 && !norm.has_value(); ++side)
      norm = withWeight(normOf(input(d, BuiltIn::multiply, side), sum), input(d, BuiltIn::multiply, 1 - side));
    return norm;
  }

  /// The norm with its next weight: a gain, and then a bias.
  std::optional<Norm> withWeight(std::optional<Norm> norm, int weight) const {
    if (!norm.has_value() || !runsAlongRows(weight, *norm)) return std::nullopt;
    if (norm->op == BuiltIn::standardize) norm->op = BuiltIn::layer_norm;
    norm->inputs.push_back(weight);
    return norm;
  }

  /// A quotient by a root, or a product with an inverse root. A gain may have been multiplied into either side.
  std::optional<Norm> plainNorm() const {
    std::optional<Norm> norm = normWithAnyGain(input(z, BuiltIn::divide), rootOf(input(z, BuiltIn::divide, 1)));
    for (size_t side = 0; side < 2 && !norm.has_value(); ++side) {
      const int d = input(z, BuiltIn::multiply, 1 - side);
      const int scale = input(z, BuiltIn::multiply, side);
      norm = normWithAnyGain(d, inverseRootOf(scale));
      for (size_t inner = 0; inner < 2 && !norm.has_value(); ++inner) {
        norm = withWeight(normOf(d, inverseRootOf(input(scale, BuiltIn::multiply, inner))),
                          input(scale, BuiltIn::multiply, 1 - inner));
      }
    }
    return norm;
  }

  /// A norm along the last axis times a gain, and a layer norm plus a bias.
  std::optional<Norm> weightedNorm() const {
    struct Merge {
      BuiltIn outer;
      BuiltIn inner;
      size_t inputs;
    };
    constexpr std::array<Merge, 3> kMerges{{{BuiltIn::multiply, BuiltIn::standardize, 1},
                                            {BuiltIn::multiply, BuiltIn::rms_norm, 1},
                                            {BuiltIn::add, BuiltIn::layer_norm, 2}}};
    for (const auto& [outer, inner, inputs] : kMerges) {
      for (const size_t side : {0, 1}) {
        const Node* node = makerOf(input(z, outer, side), inner);
        if (node == nullptr || node->inputs.size() != inputs) continue;
        const auto& p = node->parameters.as<schema::Norm>();
        if (inputs > 1 && p.channelsFirst) continue;
        const Norm norm{inner, node->inputs, {p.axes, p.epsilon}};
        if (std::optional<Norm> weighted = withWeight(norm, input(z, outer, 1 - side))) return weighted;
      }
    }
    return std::nullopt;
  }

  /// Whether a weight has an element for each one in a row of a norm along the last axis, whose length must be known.
  bool runsAlongRows(int weight, const Norm& norm) const {
    if (norm.parameters.axes != ListView<Long>({-1})) return false;
    const std::optional<Extents>& own = graph[weight].extents;
    const std::optional<Extents>& rows = graph[norm.inputs[0]].extents;
    return own.has_value() && own->size() == 1 && own->back() != kUnknown && rows.has_value() && !rows->empty() &&
           rows->back() == own->back();
  }
};

}  // namespace

void recognizeNorms(Subgraph& graph) {
  Rewriter::rewrite(graph, [](Rewriter& rewriter, const Node& node) {
    return Matcher::suits(rewriter, node) ? NormMatcher(rewriter, node).match() : ops::Expressions();
  });
}

}  // namespace sd::graph
