// What the updater ops and the optimisers share: rules that are written once, over the three functors of
// loops/math/Updaters-inl.h. A `Steps` class has `step(op, output, x, y, first, second)`, which sets the output of that
// number and returns it, and `power(base, exponent)` for its numbers.
#pragma once

#include <cmath>

#include "ops/BuiltIns.h"
#include "ops/ElementJobs.h"

namespace sd::ops {

/// Steps as jobs, to be run together.
class JobSteps {
 public:
  /// The tensors must outlive the jobs.
  explicit JobSteps(ListView<const Tensor*> outputs) : outputs_(outputs) {}

  InlineVector<Job, 6> jobs{6};

  static double power(double base, double exponent) { return std::pow(base, exponent); }

  const Tensor* step(BuiltIn op, int output, const Tensor* x, const Tensor* y, double first, double second) {
    const FunctorId functor{builtIn(op).elementLoops()->row};
    jobs.emplace(binaryJob(functor, *x, *y, *outputs_[output])).attributes = {first, second};
    return outputs_[output];
  }

 private:
  ListView<const Tensor*> outputs_;
};

/// Adam's step number `count`, from 1. Output 0 is the step to subtract, 1 the new mean square and 2 the new mean.
template <class Steps, class Array, class Number>
void stepAdam(Steps& steps, const Array& g, const Array& square, const Array& mean, const Number& rate,
              const Number& beta1, const Number& beta2, const Number& epsilon, double count) {
  const Array newSquare = steps.step(BuiltIn::blend_square, 1, square, g, beta2, 1 - beta2);
  const Array newMean = steps.step(BuiltIn::blend, 2, mean, g, beta1, 1 - beta1);
  const Number corrected = rate * Steps::power(1 - Steps::power(beta2, count), 0.5) / (1 - Steps::power(beta1, count));
  steps.step(BuiltIn::over_root, 0, newMean, newSquare, corrected, epsilon);
}

}  // namespace sd::ops
