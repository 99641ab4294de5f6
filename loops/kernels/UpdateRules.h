// How optimisers move an element, written once over the three functors of loops/math/Updaters-inl.h.
//
// A `Steps` class has `step(which, output, x, y, first, second)`, which sets the output of that number and returns it.
// The steps may be jobs on whole arrays, formulas, or a GPU thread's arithmetic.
#pragma once

#include "sd/Export.h"

namespace sd {

enum class UpdateStep { Blend, BlendWithSquare, OverRoot };

/// The outputs of a rule.
enum UpdateOutput : int { kUpdate, kNewSquare, kNewMean, kNewTarget };

/// Returns the step to subtract. The rate must be corrected for the bias of both moments.
template <class Steps, class Array, class Number>
SD_HOST_DEVICE Array stepAdam(Steps& steps, const Array& g, const Array& square, const Array& mean, const Number& rate,
                              const Number& beta1, const Number& beta2, const Number& epsilon) {
  const Array newSquare = steps.step(UpdateStep::BlendWithSquare, kNewSquare, square, g, beta2, 1 - beta2);
  const Array newMean = steps.step(UpdateStep::Blend, kNewMean, mean, g, beta1, 1 - beta1);
  return steps.step(UpdateStep::OverRoot, kUpdate, newMean, newSquare, rate, epsilon);
}

/// An optimiser's rule for one variable at one step.
struct UpdateRule {
  /// The moments that it keeps: none for plain SGD, the mean for momentum, and also the square for Adam.
  int moments;
  double rate;
  double momentum;
  double beta2;
  double epsilon;
  /// What weight decay leaves of the variable.
  double kept;

  /// The gradient counts `share` times.
  template <class Steps, class Array>
  SD_HOST_DEVICE void apply(Steps& steps, const Array& g, const Array& square, const Array& mean, const Array& target,
                            double share) const {
    using enum UpdateStep;
    if (moments == 0) {
      steps.step(Blend, kNewTarget, target, g, kept, -rate * share);
    } else if (moments == 1) {
      steps.step(Blend, kNewTarget, target, steps.step(Blend, kNewMean, mean, g, momentum, share), kept, -rate);
    } else {
      // The share's square could vanish, and the gradient's overflow.
      const Array clipped = share == 1 ? g : steps.step(Blend, kUpdate, g, g, share, 0);
      steps.step(Blend, kNewTarget, target, stepAdam(steps, clipped, square, mean, rate, momentum, beta2, epsilon),
                 kept, -1);
    }
  }
};

}  // namespace sd
