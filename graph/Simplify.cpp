#include "graph/Simplify.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/BuiltIns.h"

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
      if (type_ == DataType::FLOAT32 || type_ == DataType::DOUBLE) replace(node, z);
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
    for (const auto find : {&Simplifier::normIn, &Simplifier::weightedNormIn, &Simplifier::geluIn}) {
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

  std::optional<double> numberIn(int value) const {
    if (value == kNone || wanted_[value]) return std::nullopt;
    const Value& own = model_.values[value];
    const bool isNumber = own.kind == VariableType::Constant && own.array->rankOf() == 0 && !own.array->isEmpty();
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
  std::pair<int, double> plusNumber(int value) const {
    for (const size_t side : {0, 1}) {
      if (const std::optional<double> number = numberIn(input(value, BuiltIn::add, side)))
        return {input(value, BuiltIn::add, 1 - side), *number};
    }
    return {kNone, 0};
  }

  int squared(int value) const {
    if (numberIn(input(value, BuiltIn::Pow, 1)) == 2) return input(value, BuiltIn::Pow);
    const int left = input(value, BuiltIn::multiply);
    return left != kNone && left == input(value, BuiltIn::multiply, 1) ? left : input(value, BuiltIn::square);
  }

  /// What the value is the mean of, along the last axis, which it keeps.
  int averaged(int value) const {
    const Node* mean = makerOf(value, BuiltIn::reduce_mean);
    if (mean == nullptr || mean->arguments.b.empty() || !mean->arguments.b[0]) return kNone;
    const PartialShape x = model_.values[mean->inputs[0]].shape();
    std::vector inputs{x};
    if (mean->inputs.size() > 1) inputs.push_back(model_.values[mean->inputs[1]].shape());
    const std::optional<AxisValues> axes =
        ops::Call{inputs, mean->arguments}.integers(1, mean->arguments.i, "the axes");
    const bool isLast = axes.has_value() && axes->size() == 1 && ((*axes)[0] == -1 || (*axes)[0] == x.rank() - 1);
    return isLast ? mean->inputs[0] : kNone;
  }

  /// d / sqrt(mean(d^2) + epsilon), where d may be x - mean(x). With no epsilon, a flat row would be NaN.
  std::optional<Node> normIn(int z) const {
    for (const size_t side : {0, 1}) {
      const int factor = input(z, BuiltIn::multiply, side);
      const int root = either(input(factor, BuiltIn::reciprocal), input(z, BuiltIn::divide, 1));
      const int d = either(input(z, BuiltIn::multiply, 1 - side), input(z, BuiltIn::divide));
      const auto [square, epsilon] = plusNumber(either(input(root, BuiltIn::sqrt), input(factor, BuiltIn::rsqrt)));
      if (d == kNone || squared(averaged(square)) != d || !(epsilon > 0)) continue;
      const int x = input(d, BuiltIn::subtract);
      const bool centres = x != kNone && averaged(input(d, BuiltIn::subtract, 1)) == x;
      return Node{&builtIn(centres ? BuiltIn::standardize : BuiltIn::rms_norm),
                  {centres ? x : d},
                  {},
                  {.t = {epsilon}, .i = {-1}, .b = {false}}};
    }
    return std::nullopt;
  }

  /// A norm along the last axis times a gain, and a layer norm plus a bias.
  std::optional<Node> weightedNormIn(int z) const {
    struct Step {
      BuiltIn outer;
      BuiltIn inner;
      size_t inputs;
      BuiltIn whole;
    };
    constexpr std::array<Step, 3> kSteps{{{BuiltIn::multiply, BuiltIn::standardize, 1, BuiltIn::layer_norm},
                                          {BuiltIn::multiply, BuiltIn::rms_norm, 1, BuiltIn::rms_norm},
                                          {BuiltIn::add, BuiltIn::layer_norm, 2, BuiltIn::layer_norm}}};
    for (const auto& [outer, inner, inputs, whole] : kSteps) {
      for (const size_t side : {0, 1}) {
        const Node* norm = makerOf(input(z, outer, side), inner);
        if (norm == nullptr || norm->inputs.size() != inputs || norm->arguments.i != ListView<Long>({-1})) continue;
        const int weight = input(z, outer, 1 - side);
        const bool alignsLast = inputs == 1 || norm->arguments.b == ListView<bool>({false});
        if (!alignsLast || !runsAlongRows(weight, norm->inputs[0])) continue;
        Node weighted{&builtIn(whole), norm->inputs, {}, {.t = norm->arguments.t, .i = {-1}, .b = {false}}};
        weighted.inputs.push_back(weight);
        return weighted;
      }
    }
    return std::nullopt;
  }

  /// A weight must not stretch the rows. So their length must be known.
  bool runsAlongRows(int weight, int x) const {
    const std::optional<Extents>& own = model_.values[weight].extents;
    const std::optional<Extents>& rows = model_.values[x].extents;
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
    if (makerOf(z, BuiltIn::multiply) == nullptr) return std::nullopt;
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
