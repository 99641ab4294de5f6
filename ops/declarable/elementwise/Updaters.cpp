// ND4J's updaters. Each takes a gradient and its states, and gives the step to subtract and the new states. Its rates
// may be further inputs.
#include <cmath>

#include "libnd4j/InlineVector.h"
#include "libnd4j/Overlap.h"
#include "libnd4j/Types.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/elementwise/UpdateSteps.h"

namespace sd::ops {
namespace {

/// Steps as formulas, which can be differentiated.
struct FormulaSteps {
  Expressions outputs;

  static Expression power(const Expression& base, double exponent) { return base.pow(exponent); }

  Expression step(UpdateStep which, int output, const Expression& x, const Expression& y, const Expression& first,
                  const Expression& second) {
    return *(outputs[output] = call(opOf(which), {x, y, first, second}));
  }
};

enum class UpdaterKind { Sgd, Nesterovs, RmsProp, AdaGrad, Adam };

template <class Steps, class Arrays, class Numbers>
void follow(UpdaterKind kind, Steps& steps, const Arrays& inputs, const Numbers& rates, double iteration) {
  using enum UpdateStep;
  const auto& g = inputs[0];
  const auto& rate = rates[0];
  const auto zero = rate * 0;
  if (kind == UpdaterKind::Sgd) {
    steps.step(Blend, 0, g, g, rate * 0.5, rate * 0.5);
  } else if (kind == UpdaterKind::Nesterovs) {
    steps.step(Blend, 0, steps.step(Blend, 1, inputs[1], g, rates[1], -rate), g, -rates[1], rate);
  } else if (kind == UpdaterKind::RmsProp) {
    steps.step(OverRoot, 0, g, steps.step(BlendWithSquare, 1, inputs[1], g, rates[1], 1 - rates[1]), rate, rates[2]);
  } else if (kind == UpdaterKind::AdaGrad) {
    steps.step(OverRoot, 0, g, steps.step(BlendWithSquare, 1, inputs[1], g, zero + 1, zero + 1), rate, rates[1]);
  } else {
    stepAdam(steps, g, inputs[1], inputs[2], correctedRate<Steps>(rate, rates[1], rates[2], iteration + 1), rates[1],
             rates[2], rates[3]);
  }
}

class Updater final : public BuiltInDefinition {
 public:
  Updater(const OpRow& row, UpdaterKind kind, int arrays, int rates)
      : BuiltInDefinition(row, {.inputs = arrays, .optionalInputs = rates, .outputs = arrays, .inplace = true}),
        kind_(kind),
        arrays_(arrays),
        rates_(rates) {
    descriptor_.setAllowedOutputTypes({ALL_FLOATS});
  }

  void infer(const Call& call, Shapes& outputs) const override {
    if (std::max<Long>(call.size() - arrays_, std::ssize(call.as<schema::Update>().rates)) < rates_)
      refuse("it takes ", rates_, " rates, as T arguments or as inputs");
    if (iterationOf(call.parameters) < 0) refuse("the iteration cannot be negative");
    const PartialShape& g = call.inputs[0];
    for (const PartialShape& array : call.inputs.first(arrays_)) {
      requireShape(array, g, "a state");
      const DataType type = floatType(promote(g.type, array.type));
      // In float16 a small gradient's square would vanish, and the step would be far too large.
      const bool holdsSquares = outputs.size() == 1 && kind_ != UpdaterKind::Nesterovs;
      outputs.emplace(array.as(holdsSquares && type == DataType::HALF ? DataType::FLOAT32 : type));
    }
  }

  void lower(const BoundCall& call) const override {
    requireDistinctElements(call.outputs);
    const ListView<double> listed = call.as<schema::Update>().rates;
    Attributes rates{};
    for (int i = 0; i < rates_; ++i) rates[i] = call.knownNumber(arrays_ + i, i < std::ssize(listed) ? listed[i] : 0);
    InlineVector<Tensor, 3> tensors(arrays_);
    std::array<const Tensor*, 3> inputs{};
    for (int i = 0; i < arrays_; ++i) {
      // Each output is written after the last use of the input of its number.
      bool inTheWay = false;
      for (int k = 0; k < arrays_; ++k) inTheWay = inTheWay || (k != i && mayOverlap(call.input(i), *call.outputs[k]));
      inputs[i] = inTheWay ? &tensors.emplace(call.inputApart(i)) : &call.input(i);
    }
    JobSteps steps(call.outputs);
    follow(kind_, steps, inputs, rates, iterationOf(call.parameters));
    call.lowering.runTogether(steps.jobs.items());
  }

  bool readsParametersAtLaunch() const override { return true; }
  Flow flow() const override { return Flow::Formula; }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    std::vector<Expression> rates;
    for (int i = 0; i < rates_; ++i) {
      rates.push_back(arrays_ + i < std::ssize(inputs)
                          ? inputs[arrays_ + i].as(DataType::DOUBLE)
                          : inputs[0].builder->constant(NDArray::scalar(parameters.as<schema::Update>().rates[i])));
    }
    FormulaSteps steps{Expressions(arrays_)};
    follow(kind_, steps, inputs, rates, iterationOf(parameters));
    return steps.outputs;
  }

 private:
  static double iterationOf(const Parameters& parameters) {
    return static_cast<double>(parameters.as<schema::Update>().iteration);
  }

  UpdaterKind kind_;
  int arrays_;
  int rates_;
};

}  // namespace

Definition defineSgd(const OpRow& row) { return std::make_unique<Updater>(row, UpdaterKind::Sgd, 1, 1); }
Definition defineNesterovs(const OpRow& row) { return std::make_unique<Updater>(row, UpdaterKind::Nesterovs, 2, 2); }
Definition defineRmsProp(const OpRow& row) { return std::make_unique<Updater>(row, UpdaterKind::RmsProp, 2, 3); }
Definition defineAdaGrad(const OpRow& row) { return std::make_unique<Updater>(row, UpdaterKind::AdaGrad, 2, 2); }
Definition defineAdam(const OpRow& row) { return std::make_unique<Updater>(row, UpdaterKind::Adam, 3, 4); }

}  // namespace sd::ops
