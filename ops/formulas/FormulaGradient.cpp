#include "ops/formulas/FormulaGradient.h"

#include <map>
#include <set>

#include "libnd4j/Types.h"

namespace sd::ops {
namespace {

/// Passes ops on to another builder, and keeps the calls that a gradient can flow through.
class Trace final : public Builder {
 public:
  explicit Trace(Builder& target) : target_(target) {}

  Expression vary(const Expression& input) {
    varying_.insert(input.value);
    return {*this, input.value};
  }

  Expressions apply(const OpDefinition& op, ListView<Expression> inputs, const Parameters& parameters,
                    ListView<Expression> likes) override {
    Backward step{op, inTarget(inputs), parameters, {}, {}, {}};
    for (int i = 0; i < std::ssize(inputs); ++i) {
      step.wanted.push_back(varying_.contains(inputs[i].value) && op.flow() != Flow::Stopped &&
                            op.roleOf(i, static_cast<int>(inputs.size()), parameters) == Role::Operand);
    }
    const bool flows = std::ranges::count(step.wanted, true) > 0;
    if (&op == &builtIn(BuiltIn::random_uniform)) refuse("a gradient would draw the random numbers of a region again");
    if (flows && op.flow() == Flow::Formula) return op.formula(inputs, parameters);
    if (flows && op.flow() == Flow::Refused) refuse("the op ", op.name(), " has no gradient");
    Expressions outputs = step.outputs = target_.apply(op, step.inputs, parameters, inTarget(likes));
    for (std::optional<Expression>& output : outputs) {
      if (output.has_value())
        output = flows && isFloat(output->dataType()) ? vary(*output) : Expression(*this, output->value);
    }
    if (flows) calls_.push_back({op, parameters, step.inputs, step.outputs, step.wanted});
    return outputs;
  }

  Expression constant(const NDArray& array) override { return {*this, target_.constant(array).value}; }
  PartialShape shapeOf(int value) const override { return target_.shapeOf(value); }

  Expression weight(const std::shared_ptr<const NDArray>& array, const std::shared_ptr<Weight>& packed) override {
    return {*this, target_.weight(array, packed).value};
  }

  void goBackFrom(const Expressions& results, const Expressions& upstream) {
    for (size_t i = 0; i < results.size(); ++i) {
      if (varying_.contains(results[i]->value)) add({target_, results[i]->value}, *upstream.at(i));
    }
    for (auto made = calls_.rbegin(); made != calls_.rend(); ++made) {
      const auto isReached = [&](const auto& output) { return output.has_value() && sums_.contains(output->value); };
      if (std::ranges::none_of(made->outputs, isReached)) continue;
      Backward step{made->op, made->inputs, made->parameters, made->outputs, {}, made->wanted};
      for (const std::optional<Expression>& output : made->outputs)
        step.upstream.push_back(output.has_value() ? std::optional(gradientOf(*output)) : std::nullopt);
      made->op.gradient(step);
      for (size_t i = 0; i < step.inputs.size(); ++i) {
        if (step.wanted[i] && step.gradients[i].has_value()) add(step.inputs[i], *step.gradients[i]);
      }
    }
  }

  Expression gradientOf(const Expression& value) const {
    const auto found = sums_.find(value.value);
    return found == sums_.end() ? value.filledWith(0) : found->second.as(value.dataType());
  }

 private:
  struct Made {
    const OpDefinition& op;
    Parameters parameters;
    std::vector<Expression> inputs;
    Expressions outputs;
    std::vector<bool> wanted;
  };

  std::vector<Expression> inTarget(ListView<Expression> own) const {
    std::vector<Expression> all;
    for (const Expression& one : own) all.emplace_back(target_, one.value);
    return all;
  }

  void add(const Expression& value, const Expression& term) {
    const Expression fitted = withRankOf(term, value);
    if (const auto [sum, isNew] = sums_.emplace(value.value, fitted); !isNew) sum->second = sum->second + fitted;
  }

  Builder& target_;
  std::set<int> varying_;
  std::vector<Made> calls_;
  std::map<int, Expression> sums_;
};

Expression viewOf(const Expression& x) {
  const PartialShape shape = x.shape();
  return shape.isComplete() ? x.reshape(shape.extents) : call(BuiltIn::reshape, {x, x.shapeOf()});
}

}  // namespace

void stepThroughFormula(Backward& backward) {
  Trace trace(*backward.g().builder);
  const auto count = static_cast<int>(backward.inputs.size());
  const auto isOperand = [&](int i) {
    return backward.op.roleOf(i, count, backward.parameters) == Role::Operand && isFloat(backward.inputs[i].dataType());
  };
  // Two operands may be one value, and each needs its own gradient. A view tells them apart.
  std::vector<Expression> operands = backward.inputs;
  std::vector<Expression> traced;
  for (int i = 0; i < count; ++i) {
    if (isOperand(i)) operands[i] = viewOf(operands[i]);
    traced.push_back(isOperand(i) ? trace.vary(operands[i]) : Expression(trace, operands[i].value));
  }
  trace.goBackFrom(backward.op.formula(traced, backward.parameters), backward.upstream);
  for (int i = 0; i < count; ++i) {
    if (isOperand(i)) backward.gradients[i] = trace.gradientOf(operands[i]);
  }
}

}  // namespace sd::ops
