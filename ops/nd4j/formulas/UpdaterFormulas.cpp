// ND4J's rarer updaters. Each takes a gradient and its states, and gives the step to subtract and the new states.

#include <cmath>

#include "libnd4j/Types.h"
#include "ops/declarable/elementwise/UpdateSteps.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

/// The arrays of a call, in a type that can hold a small gradient's square, and its rates.
class UpdaterCall {
 public:
  UpdaterCall(const ListCall& c, size_t arrays) : c_(c), arrays_(arrays) {
    for (const Expression& state : c.inputs.first(arrays)) requireShape(state.shape(), c[0].shape(), "a state");
    if (c.iOr(0, 0) < 0) refuse("the iteration cannot be negative");
  }

  Expression operator[](size_t index) const { return c_[index].as(computeType(floatType(c_[0].dataType()))); }

  /// The rates are further inputs, or else the T arguments.
  double rate(size_t index) const {
    if (c_.size() == arrays_) return c_.t(index);
    const NDArray* given = c_[arrays_ + index].shape().elements();
    if (given == nullptr || given->lengthOf() != 1) refuse("a rate must be one constant number");
    return given->e<double>(0);
  }

  // These are for Adam's kin, whose rates are the learning rate, beta1, beta2 and epsilon.

  double stepCount() const { return static_cast<double>(c_.iOr(0, 0)) + 1; }
  double rateOverMeanBias() const { return rate(0) / (1 - std::pow(rate(1), stepCount())); }
  double adamRate() const { return correctedRate<JobSteps>(rate(0), rate(1), rate(2), stepCount()); }

  Expressions results(ListView<Expression> values) const {
    Expressions all;
    for (const Expression& value : values) all.emplace_back(value.as(floatType(c_[all.size()].dataType())));
    return all;
  }

 private:
  const ListCall& c_;
  size_t arrays_;
};

Expression movingMean(const Expression& mean, const Expression& x, double kept) {
  return call(BuiltIn::blend, {mean, x}, schema::TwoNumbers{kept, 1 - kept});
}

Expression movingSquare(const Expression& square, const Expression& x, double kept) {
  return call(BuiltIn::blend_square, {square, x}, schema::TwoNumbers{kept, 1 - kept});
}

Expression overRoot(const Expression& x, const Expression& square, double rate, double epsilon) {
  return call(BuiltIn::over_root, {x, square}, schema::TwoNumbers{rate, epsilon});
}

/// The states are the mean squares of the gradients and of the steps. The rates are the decay and epsilon.
Expressions adaDelta(const ListCall& c) {
  const UpdaterCall u(c, 3);
  const Expression square = movingSquare(u[1], u[0], u.rate(0));
  const Expression step = u[0] * ((u[2] + u.rate(1)) / (square + u.rate(1))).sqrt();
  return u.results({step, square, movingSquare(u[2], step, u.rate(0))});
}

/// The states are the decayed largest gradient, and the mean.
Expressions adaMax(const ListCall& c) {
  // What keeps ND4J from dividing by 0.
  constexpr double kLeast = 1e-32;
  const UpdaterCall u(c, 3);
  const Expression largest = (u[1] * u.rate(2)).maximum(u[0].abs()) + kLeast;
  const Expression mean = movingMean(u[2], u[0], u.rate(1));
  return u.results({mean * u.rateOverMeanBias() / largest, largest, mean});
}

/// The states are the mean square and the mean.
Expressions nadam(const ListCall& c) {
  const UpdaterCall u(c, 3);
  const Expression square = movingSquare(u[1], u[0], u.rate(2));
  const Expression mean = movingMean(u[2], u[0], u.rate(1));
  return u.results(
      {overRoot(movingMean(mean, u[0], u.rate(1)), square, u.rateOverMeanBias(), u.rate(3)), square, mean});
}

/// The states are the mean square, the mean, and the largest mean square so far.
Expressions amsGrad(const ListCall& c) {
  const UpdaterCall u(c, 4);
  const Expression square = movingSquare(u[1], u[0], u.rate(2));
  const Expression mean = movingMean(u[2], u[0], u.rate(1));
  const Expression largest = u[3].maximum(square);
  return u.results({overRoot(mean, largest, u.adamRate(), u.rate(3)), square, mean, largest});
}

/// The states are the mean square of the gradient's distance from the mean, and the mean.
Expressions adaBelief(const ListCall& c) {
  const UpdaterCall u(c, 3);
  const Expression mean = movingMean(u[2], u[0], u.rate(1));
  const Expression square = movingSquare(u[1], u[0] - mean, u.rate(2)) + u.rate(3);
  return u.results({overRoot(mean, square, u.adamRate(), u.rate(3)), square, mean});
}

}  // namespace

std::vector<FormulaOp> defineUpdaterFormulas() {
  return {
      listedFormula("ada_delta_updater", {3, 2, 3}, adaDelta),  listedFormula("ada_max_updater", {3, 4, 3}, adaMax),
      listedFormula("nadam_updater", {3, 4, 3}, nadam),         listedFormula("ams_grad_updater", {4, 4, 4}, amsGrad),
      listedFormula("adabelief_updater", {3, 4, 3}, adaBelief),
  };
}

}  // namespace sd::ops::nd4j
