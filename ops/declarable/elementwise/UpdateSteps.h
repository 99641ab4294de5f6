// The steps of loops/kernels/UpdateRules.h as ops, for the updater ops and the optimisers.
#pragma once

#include <cmath>

#include "loops/kernels/UpdateRules.h"
#include "ops/BuiltIns.h"
#include "ops/ElementJobs.h"

namespace sd::ops {

inline BuiltIn opOf(UpdateStep step) {
  if (step == UpdateStep::Blend) return BuiltIn::blend;
  return step == UpdateStep::BlendWithSquare ? BuiltIn::blend_square : BuiltIn::over_root;
}

/// Steps as jobs, to be run together.
class JobSteps {
 public:
  /// The tensors must outlive the jobs.
  explicit JobSteps(ListView<const Tensor*> outputs) : outputs_(outputs) {}

  InlineVector<Job, 6> jobs{6};

  static double power(double base, double exponent) { return std::pow(base, exponent); }

  const Tensor* step(UpdateStep which, int output, const Tensor* x, const Tensor* y, double first, double second) {
    const FunctorId functor{builtIn(opOf(which)).elementLoops()->row};
    jobs.emplace(binaryJob(functor, *x, *y, *outputs_[output])).attributes = {first, second};
    return outputs_[output];
  }

 private:
  ListView<const Tensor*> outputs_;
};

/// Adam's rate at its step number `count`, from 1. `Steps` has `power(base, exponent)` for its numbers.
template <class Steps, class Number>
Number correctedRate(const Number& rate, const Number& beta1, const Number& beta2, double count) {
  return rate * Steps::power(1 - Steps::power(beta2, count), 0.5) / (1 - Steps::power(beta1, count));
}

}  // namespace sd::ops
