#include <cmath>

#include "graph/passes/Matcher.h"
#include "graph/passes/Passes.h"
#include "libnd4j/Types.h"

namespace sd::graph {
namespace {

class SwishMatcher : public Matcher {
 public:
  using Matcher::Matcher;

  /// x times sigmoid(x), or times clip(x + 3, 0, 6) / 6 with the division anywhere.
  ops::Expressions match() const {
    if (isNarrowFloat(type)) return {};
    const auto [product, outer] = timesNumber(z);
    for (const size_t side : {0, 1}) {
      const auto [x, ofX] = timesNumber(input(product, BuiltIn::multiply, side));
      const auto [gate, ofGate] = timesNumber(input(product, BuiltIn::multiply, 1 - side));
      // A number beside x may belong to whatever made x.
      for (const auto& [own, number] :
           {std::pair{input(product, BuiltIn::multiply, side), outer * ofGate}, {x, outer * ofGate * ofX}}) {
        if (own == kNone || graph[own].type != type) continue;
        if (number == 1 && input(gate, BuiltIn::sigmoid) == own) return replacement(BuiltIn::swish, {own}, {});
        if (isHardGate(gate, own, number)) return replacement(BuiltIn::hardswish, {own}, {});
      }
    }
    return {};
  }

 private:
  using BuiltIn = ops::BuiltIn;

  /// A value as another one times a number, which may be 1.
  std::pair<int, double> timesNumber(int value) const {
    if (const std::optional<double> divisor = numberIn(input(value, BuiltIn::divide, 1), rankOf(value)))
      return {input(value, BuiltIn::divide), 1 / *divisor};
    for (const size_t side : {0, 1}) {
      if (const std::optional<double> number = numberIn(input(value, BuiltIn::multiply, side), rankOf(value)))
        return {input(value, BuiltIn::multiply, 1 - side), *number};
    }
    return {value, 1};
  }

  /// A number may be a vector beside a value that is known to have two axes or more.
  int rankOf(int value) const { return value != kNone && graph[value].extents.value_or(Extents()).size() > 1 ? 1 : 0; }

  /// Whether `number` times the gate is clip(x / 6 + 0.5, 0, 1), to within float32's rounding.
  bool isHardGate(int gate, int x, double number) const {
    const auto isNear = [&](double actual, double expected) {
      return std::abs(actual * number - expected) <= expected * (type == DataType::FLOAT32 ? 0x1p-22 : 0x1p-51);
    };
    const Node* clip = makerOf(gate, BuiltIn::clipbyvalue);
    const Node* relu6 = makerOf(gate, BuiltIn::relu6);
    const Node* node = clip != nullptr ? clip : relu6;
    if (node == nullptr || node->inputs.size() != 1) return false;
    const schema::Clip bounds = clip != nullptr ? clip->parameters.as<schema::Clip>()
                                                : schema::Clip{relu6->parameters.as<schema::Cutoff>().cutoff, 6};
    const auto [scaled, shift] = plusNumber(node->inputs[0], rankOf(x));
    const auto [base, slope] = scaled == x ? std::pair{x, 1.0} : timesNumber(scaled);
    return base == x && bounds.low == 0 && isNear(bounds.high, 1) && isNear(shift, 0.5) && isNear(slope, 1.0 / 6);
  }
};

}  // namespace

void recognizeSwishes(Subgraph& graph) {
  Rewriter::rewrite(graph, [](Rewriter& rewriter, const Node& node) {
    return Matcher::suits(rewriter, node) ? SwishMatcher(rewriter, node).match() : ops::Expressions();
  });
}

}  // namespace sd::graph
