// ND4J's updaters. Each takes a gradient and its states, and gives the step to subtract and the new states. Its rates
// are T arguments, or further inputs.
#include <cmath>

#include "libnd4j/InlineVector.h"
#include "libnd4j/Overlap.h"
#include "libnd4j/Types.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// A rule is written once, over the three steps of loops/math/Updaters-inl.h. This makes jobs of them.
class JobSteps {
 public:
  JobSteps(Lowering& lowering, int arrays, const Attributes& given) : rates(given), lowering_(lowering) {
    for (int i = 0; i < arrays; ++i) {
      const NDArray& input = lowering.call.array(i);
      // Each output is written after the last use of the input of its number.
      bool inTheWay = false;
      for (int k = 0; k < arrays && hasElements(input); ++k)
        inTheWay = inTheWay || (k != i && mayOverlap(input, *lowering.outputs[k]));
      inputs.push_back(inTheWay ? &lowering.apartFromOutputs(i) : &input);
    }
  }

  Attributes rates;
  std::vector<const NDArray*> inputs;
  InlineVector<Job, 3> jobs{3};

  static double power(double base, double exponent) { return std::pow(base, exponent); }

  const NDArray* step(BuiltIn op, int output, const NDArray* x, const NDArray* y, double first, double second) {
    static const std::array kFunctors{functorNamed("Blend"), functorNamed("BlendWithSquare"), functorNamed("OverRoot")};
    const FunctorId functor = kFunctors[op == BuiltIn::blend ? 0 : op == BuiltIn::blend_square ? 1 : 2];
    const std::array operands{PartialShape(*x), PartialShape(*y)};
    jobs.emplace(forwardJob(kernelsOf(functor), {operands}, *lowering_.outputs[output])).attributes = {first, second};
    return lowering_.outputs[output];
  }

 private:
  Lowering& lowering_;
};

/// And this as formulas, which can be differentiated.
struct FormulaSteps {
  std::vector<Expression> rates;
  std::vector<Expression> inputs;
  Expressions outputs;

  static Expression power(const Expression& base, double exponent) { return base.pow(exponent); }

  Expression step(BuiltIn op, int output, const Expression& x, const Expression& y, const Expression& first,
                  const Expression& second) {
    return *(outputs[output] = call(op, {x, y, first, second}));
  }
};

enum class Rule { Sgd, Nesterovs, RmsProp, AdaGrad, Adam };

template <class Steps>
void follow(Rule rule, Steps& steps, double iteration) {
  using enum BuiltIn;
  const auto& g = steps.inputs[0];
  const auto& rates = steps.rates;
  const auto& rate = rates[0];
  const auto zero = rate * 0;
  if (rule == Rule::Sgd) {
    steps.step(blend, 0, g, g, rate * 0.5, rate * 0.5);
  } else if (rule == Rule::Nesterovs) {
    steps.step(blend, 0, steps.step(blend, 1, steps.inputs[1], g, rates[1], -rate), g, -rates[1], rate);
  } else if (rule == Rule::RmsProp) {
    steps.step(over_root, 0, g, steps.step(blend_square, 1, steps.inputs[1], g, rates[1], 1 - rates[1]), rate,
               rates[2]);
  } else if (rule == Rule::AdaGrad) {
    steps.step(over_root, 0, g, steps.step(blend_square, 1, steps.inputs[1], g, zero + 1, zero + 1), rate, rates[1]);
  } else {
    const auto square = steps.step(blend_square, 1, steps.inputs[1], g, rates[2], 1 - rates[2]);
    const auto mean = steps.step(blend, 2, steps.inputs[2], g, rates[1], 1 - rates[1]);
    const auto corrected = rate * Steps::power(1 - Steps::power(rates[2], iteration + 1), 0.5) /
                           (1 - Steps::power(rates[1], iteration + 1));
    steps.step(over_root, 0, mean, square, corrected, rates[3]);
  }
}

class Updater final : public BuiltInDefinition {
 public:
  Updater(const OpRow& row, Rule rule, int arrays, int rates)
      : BuiltInDefinition(row, {.inputs = arrays, .optionalInputs = rates, .outputs = arrays, .inplace = true}),
        rule_(rule),
        arrays_(arrays),
        rates_(rates) {
    descriptor_.setAllowedOutputTypes({ALL_FLOATS});
  }

  void infer(const Call& call, Shapes& outputs) const override {
    if (std::max<Long>(call.size() - arrays_, std::ssize(call.arguments.t)) < rates_)
      refuse("it takes ", rates_, " rates, as T arguments or as inputs");
    if (iterationOf(call.arguments) < 0) refuse("the iteration cannot be negative");
    const PartialShape& g = call.inputs[0];
    for (const PartialShape& array : call.inputs.first(arrays_)) {
      requireShape(array, g, "a state");
      const DataType type = floatType(promote(g.type, array.type));
      // In float16 a small gradient's square would vanish, and the step would be far too large.
      const bool holdsSquares = outputs.size() == 1 && rule_ != Rule::Nesterovs;
      outputs.emplace(array.as(holdsSquares && type == DataType::HALF ? DataType::FLOAT32 : type));
    }
  }

  void lower(Lowering& lowering) const override {
    if (hasElements(*lowering.outputs[0])) requireDistinctElements({lowering.outputs.data(), lowering.outputs.size()});
    JobSteps steps(lowering, arrays_, lowering.call.attributes(arrays_, rates_, {}));
    follow(rule_, steps, iterationOf(lowering.call.arguments));
    lowering.runInTurn(steps.jobs.items());
  }

  bool fuses(const Call& /*call*/) const override { return true; }
  Flow flow() const override { return Flow::Decomposed; }

  Expressions decompose(ListView<Expression> inputs, const Arguments& arguments) const override {
    FormulaSteps steps{{}, {inputs.begin(), inputs.begin() + arrays_}, Expressions(arrays_)};
    for (int i = 0; i < rates_; ++i) {
      steps.rates.push_back(arrays_ + i < std::ssize(inputs)
                                ? inputs[arrays_ + i].as(DataType::DOUBLE)
                                : inputs[0].builder->constant(NDArray::scalar(arguments.t[i])));
    }
    follow(rule_, steps, iterationOf(arguments));
    return steps.outputs;
  }

 private:
  static double iterationOf(const Arguments& arguments) { return static_cast<double>(integerOr(arguments, 0, 0)); }

  Rule rule_;
  int arrays_;
  int rates_;
};

}  // namespace

Definition defineSgd(const OpRow& row) { return std::make_unique<Updater>(row, Rule::Sgd, 1, 1); }
Definition defineNesterovs(const OpRow& row) { return std::make_unique<Updater>(row, Rule::Nesterovs, 2, 2); }
Definition defineRmsProp(const OpRow& row) { return std::make_unique<Updater>(row, Rule::RmsProp, 2, 3); }
Definition defineAdaGrad(const OpRow& row) { return std::make_unique<Updater>(row, Rule::AdaGrad, 2, 2); }
Definition defineAdam(const OpRow& row) { return std::make_unique<Updater>(row, Rule::Adam, 3, 4); }

}  // namespace sd::ops
