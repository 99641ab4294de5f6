#include "graph/passes/Simplify.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "libnd4j/Types.h"
#include "ops/BuiltIns.h"
#include "ops/declarable/reductions/ReducedAxes.h"

namespace sd::graph {
namespace {

using ops::BuiltIn;

bool isSelected(const ops::OpDefinition& op) {
  return std::ranges::find(ops::builtIns(), &op, &ops::BuiltInEntry::definition)->selected;
}

int either(int one, int other) { return one == kNone ? other : one; }

/// Each matcher takes a value, which may be kNone, and gives what it finds there, or kNone.
class Simplifier {
 public:
  Simplifier(Model& model, ListView<int> wanted)
      : model_(model), makers_(model.values.size()), wanted_(model.values.size()) {
    for (const int value : wanted) wanted_[value] = true;
    for (Node& node : model.nodes) {
      for (int& input : node.inputs) input = pastCopy(input);
      if (node.outputs.size() != 1 || node.outputs[0] == kNone) continue;
      const int z = node.outputs[0];
      type_ = model.values[z].type;
      // The node may be replaced whole, even if its own gradient is wanted.
      makers_[z] = &node;
      if (isFloat(type_)) replace(node, z);
      if (wanted_[z]) makers_[z] = nullptr;
    }
  }

 private:
  int pastCopy(int value) const {
    const Node* maker = makers_[value];
    const bool copies = maker != nullptr && maker->op == &builtIn(BuiltIn::identity);
    return copies && model_.values[maker->inputs[0]].type == model_.values[value].type ? maker->inputs[0] : value;
  }

  void replace(Node& node, int z) const {
    for (const auto find :
         {&Simplifier::normIn, &Simplifier::shiftedNormIn, &Simplifier::weightedNormIn, &Simplifier::geluIn}) {
      std::optional<Node> found = (this->*find)(z);
      if (!found.has_value() || !isSelected(*found->op)) continue;
      found->outputs = {z};
      node = *std::move(found);
      return;
    }
  }

  /// The node that computes the value by `op`, all in the one type.
  const Node* makerOf(int value, BuiltIn op) const {
    const Node* node = value == kNone ? nullptr : makers_[value];
    if (node == nullptr || node->op != &builtIn(op) || model_.values[value].type != type_) return nullptr;
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      const bool isSimple = node->roleOf(i) == ops::Role::Parameter || model_.values[node->inputs[i]].type == type_;
      if (!isSimple && !numberIn(node->inputs[i]).has_value()) return nullptr;
    }
    return node;
  }

  int input(int value, BuiltIn op, size_t index = 0) const {
    const Node* node = makerOf(value, op);
    return node == nullptr || index >= node->inputs.size() ? kNone : node->inputs[index];
  }

  /// A vector of one element may count too, beside an array that is known to have an axis.
  std::optional<double> numberIn(int value, int highestRank = 0) const {
    if (value == kNone || wanted_[value]) return std::nullopt;
    const Value& own = model_.values[value];
    const bool isNumber =
        own.kind == VariableType::Constant && own.array->rankOf() <= highestRank && own.array->lengthOf() == 1;
    return isNumber ? std::optional(own.array->e<double>(0)) : std::nullopt;
  }

  /// To within the type's rounding.
  bool isNear(double actual, double expected) const {
    return std::abs(actual - expected) <= std::abs(expected) * (type_ == DataType::FLOAT32 ? 0x1p-22 : 0x1p-51);
  }

  /// A value as a number times other values.
  struct Product {
    double number = 1;
    std::vector<int> factors = {};
  };

  Product productIn(int value) const {
    constexpr int kMostSteps = 8;
    Product product{1, {value}};
    for (int step = 0, next = 0; step < kMostSteps && next < std::ssize(product.factors); ++step) {
      const int factor = product.factors[next];
      const std::optional<double> divisor = numberIn(input(factor, BuiltIn::divide, 1));
      const std::optional<double> power = numberIn(input(factor, BuiltIn::Pow, 1));
      std::vector<int> parts;
      if (const Node* node = makerOf(factor, BuiltIn::multiply)) parts = node->inputs;
      if (const int base = input(factor, BuiltIn::square); base != kNone) parts = {base, base};
      if (power == 2 || power == 3) parts.assign(static_cast<size_t>(*power), input(factor, BuiltIn::Pow));
      if (divisor.has_value()) parts = {input(factor, BuiltIn::divide)};
      const std::optional<double> own = numberIn(factor);
      if (parts.empty() && !own.has_value()) {
        ++next;
        continue;
      }
      product.number *= own.value_or(1) / divisor.value_or(1);
      product.factors.erase(product.factors.begin() + next);
      product.factors.insert(product.factors.end(), parts.begin(), parts.end());
    }
    return product;
  }

  /// The other side of a sum with a number.
  std::pair<int, double> plusNumber(int value, int highestRank = 0) const {
    for (const size_t side : {0, 1}) {
      if (const std::optional<double> number = numberIn(input(value, BuiltIn::add, side), highestRank))
        return {input(value, BuiltIn::add, 1 - side), *number};
    }
    return {kNone, 0};
  }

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
    if (node == nullptr || !ops::keepsDims(node->arguments) || ops::correctionOf(node->arguments) != 0) return {};
    const PartialShape x = model_.values[node->inputs[0]].shape();
    std::vector inputs{x};
    if (node->inputs.size() > 1) inputs.push_back(model_.values[node->inputs[1]].shape());
    const std::optional<AxisValues> given =
        ops::Call{inputs, node->arguments}.integers(1, node->arguments.i, "the axes");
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
  std::optional<Node> normOf(int d, const Reduction& centring, int sum) const {
    const auto [term, epsilon] = plusNumber(sum, 1);
    const int meanSquare = either(term, sum);
    // With no epsilon a flat row is NaN, and its norm 0. But in 16 bits a small epsilon is rounded to 0, and an
    // exporter may then drop it.
    if (sum == kNone || !(epsilon > 0 || (epsilon == 0 && isNarrowFloat(type_)))) return std::nullopt;
    const Reduction mean = reductionIn(meanSquare, BuiltIn::reduce_mean);
    const int base = squared(mean.x);
    const bool averagesSquares =
        mean.axes == centring.axes &&
        (centringIn(base) == centring || centringIn(mean.x, BuiltIn::squaredsubtract) == centring);
    if (centring.x != kNone && (averagesSquares || reductionIn(meanSquare, BuiltIn::reduce_variance) == centring))
      return Node{&builtIn(BuiltIn::standardize), {centring.x}, {}, {.t = {epsilon}, .i = centring.axes, .b = {false}}};
    if (d == kNone || base != d || model_.values[d].shape().isScalar()) return std::nullopt;
    return Node{&builtIn(BuiltIn::rms_norm), {d}, {}, {.t = {epsilon}, .i = mean.axes, .b = {false}}};
  }

  std::optional<Node> normOf(int d, int sum) const { return normOf(d, centringIn(d), sum); }

  /// x s + (bias - mean(x) s), where s is gain / sqrt(sum), as `tf.nn.batch_normalization` writes it.
  std::optional<Node> shiftedNormIn(int z) const {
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
  std::optional<Node> normWithAnyGain(int d, int sum) const {
    std::optional<Node> norm = normOf(d, sum);
    for (size_t side = 0; side < 2 && !norm.has_value(); ++side)
      norm = withWeight(normOf(input(d, BuiltIn::multiply, side), sum), input(d, BuiltIn::multiply, 1 - side));
    return norm;
  }

  /// The norm with its next weight: a gain, and then a bias.
  std::optional<Node> withWeight(std::optional<Node> norm, int weight) const {
    if (!norm.has_value() || !runsAlongRows(weight, *norm)) return std::nullopt;
    if (norm->op == &builtIn(BuiltIn::standardize)) norm->op = &builtIn(BuiltIn::layer_norm);
    norm->inputs.push_back(weight);
    return norm;
  }

  /// A quotient by a root, or a product with an inverse root. A gain may have been multiplied into either side.
  std::optional<Node> normIn(int z) const {
    std::optional<Node> norm = normWithAnyGain(input(z, BuiltIn::divide), rootOf(input(z, BuiltIn::divide, 1)));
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
  std::optional<Node> weightedNormIn(int z) const {
    struct Merge {
      BuiltIn outer;
      BuiltIn inner;
      size_t inputs;
      BuiltIn whole;
    };
    constexpr std::array<Merge, 3> kMerges{{{BuiltIn::multiply, BuiltIn::standardize, 1, BuiltIn::layer_norm},
                                          {BuiltIn::multiply, BuiltIn::rms_norm, 1, BuiltIn::rms_norm},
                                          {BuiltIn::add, BuiltIn::layer_norm, 2, BuiltIn::layer_norm}}};
    for (const auto& [outer, inner, inputs, whole] : kMerges) {
      for (const size_t side : {0, 1}) {
        const Node* norm = makerOf(input(z, outer, side), inner);
        if (norm == nullptr || norm->inputs.size() != inputs) continue;
        const int weight = input(z, outer, 1 - side);
        const bool alignsLast = inputs == 1 || norm->arguments.b == ListView<bool>({false});
        if (!alignsLast || !runsAlongRows(weight, *norm)) continue;
        Node weighted{&builtIn(whole), norm->inputs, {}, {.t = norm->arguments.t, .i = {-1}, .b = {false}}};
        weighted.inputs.push_back(weight);
        return weighted;
      }
    }
    return std::nullopt;
  }

  /// Whether a weight has an element for each one in a row of a norm along the last axis, whose length must be known.
  bool runsAlongRows(int weight, const Node& norm) const {
    if (norm.arguments.i != ListView<Long>({-1})) return false;
    const std::optional<Extents>& own = model_.values[weight].extents;
    const std::optional<Extents>& rows = model_.values[norm.inputs[0]].extents;
    return own.has_value() && own->size() == 1 && own->back() != kUnknown && rows.has_value() && !rows->empty() &&
           rows->back() == own->back();
  }

  /// Whether the value is `number` times x to the power `count`.
  bool isMultiple(int value, double number, int x, int count) const {
    if (value == kNone) return false;
    const Product whole = productIn(value);
    return isNear(whole.number, number) && whole.factors == std::vector(count, x);
  }

  /// x / 2 times 1 + erf(x / sqrt 2), or times 1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3)).
  std::optional<Node> geluIn(int z) const {
    // In 16 bits the formula's numbers are too coarse to tell a GELU by.
    if (isNarrowFloat(type_) || makerOf(z, BuiltIn::multiply) == nullptr) return std::nullopt;
    const Product whole = productIn(z);
    if (whole.number != 0.5 || whole.factors.size() != 2) return std::nullopt;
    for (const size_t side : {0, 1}) {
      const int x = whole.factors[side];
      const auto [gate, one] = plusNumber(whole.factors[1 - side]);
      if (one != 1 || model_.values[x].type != type_) continue;
      if (isMultiple(input(gate, BuiltIn::erf), 1 / std::numbers::sqrt2, x, 1))
        return Node{&builtIn(BuiltIn::gelu_erf), {x}};
      if (input(gate, BuiltIn::tanh) == kNone) continue;
      const Product inner = productIn(input(gate, BuiltIn::tanh));
      if (inner.factors.size() == 1 && isNear(inner.number, std::numbers::sqrt2 * std::numbers::inv_sqrtpi) &&
          input(inner.factors[0], BuiltIn::add) == x &&
          isMultiple(input(inner.factors[0], BuiltIn::add, 1), 0.044715, x, 3))
        return Node{&builtIn(BuiltIn::gelu_tanh), {x}};
    }
    return std::nullopt;
  }

  Model& model_;
  /// Null for a value that may not be looked through.
  std::vector<const Node*> makers_;
  std::vector<bool> wanted_;
  /// Of the value in hand.
  DataType type_ = DataType::INHERIT;
};

}  // namespace

void simplify(Model& model, ListView<int> wanted) { static_cast<void>(Simplifier(model, wanted)); }

}  // namespace sd::graph
