#include <cmath>
#include <numbers>

#include "graph/passes/Matcher.h"
#include "graph/passes/Passes.h"
#include "libnd4j/Types.h"

namespace sd::graph {
namespace {

class GeluMatcher : public Matcher {
 public:
  using Matcher::Matcher;

  /// x / 2 times 1 + erf(x / sqrt 2), or times 1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3)).
  ops::Expressions match() const {
    // In 16 bits the formula's numbers are too coarse to tell a GELU by.
    if (isNarrowFloat(type) || makerOf(z, BuiltIn::multiply) == nullptr) return {};
    const Factors whole = factorsOf(z);
    if (whole.number != 0.5 || whole.values.size() != 2) return {};
    for (const size_t side : {0, 1}) {
      const int x = whole.values[side];
      const auto [gate, one] = plusNumber(whole.values[1 - side]);
      if (one != 1 || graph[x].type != type) continue;
      if (isMultiple(input(gate, BuiltIn::erf), 1 / std::numbers::sqrt2, x, 1))
        return replacement(BuiltIn::gelu_erf, {x}, {});
      if (input(gate, BuiltIn::tanh) == kNone) continue;
      const Factors inner = factorsOf(input(gate, BuiltIn::tanh));
      if (inner.values.size() == 1 && isNear(inner.number, std::numbers::sqrt2 * std::numbers::inv_sqrtpi) &&
          input(inner.values[0], BuiltIn::add) == x &&
          isMultiple(input(inner.values[0], BuiltIn::add, 1), 0.044715, x, 3))
        return replacement(BuiltIn::gelu_tanh, {x}, {});
    }
    return {};
  }

 private:
  using BuiltIn = ops::BuiltIn;

  /// A value as a number times other values.
  struct Factors {
    double number = 1;
    std::vector<int> values = {};
  };

  Factors factorsOf(int value) const {
    constexpr int kMostSplits = 8;
    Factors factors{1, {value}};
    for (int step = 0, next = 0; step < kMostSplits && next < std::ssize(factors.values); ++step) {
      const int factor = factors.values[next];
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
      factors.number *= own.value_or(1) / divisor.value_or(1);
      factors.values.erase(factors.values.begin() + next);
      factors.values.insert(factors.values.end(), parts.begin(), parts.end());
    }
    return factors;
  }

  /// To within the type's rounding.
  bool isNear(double actual, double expected) const {
    return std::abs(actual - expected) <= std::abs(expected) * (type == DataType::FLOAT32 ? 0x1p-22 : 0x1p-51);
  }

  /// Whether the value is `number` times x to the power `count`.
  bool isMultiple(int value, double number, int x, int count) const {
    if (value == kNone) return false;
    const Factors whole = factorsOf(value);
    return isNear(whole.number, number) && whole.values == std::vector(count, x);
  }
};

}  // namespace

void recognizeGelus(Subgraph& graph) {
  Rewriter::rewrite(graph, [](Rewriter& rewriter, const Node& node) {
    return Matcher::suits(rewriter, node) ? GeluMatcher(rewriter, node).match() : ops::Expressions();
  });
}

}  // namespace sd::graph
