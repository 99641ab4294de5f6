#pragma once

#include "fitting/Data.h"
#include "sd/Fit.h"

namespace sd::fitting {

enum class Goal : int { Loss = 0, Likelihood = 1, SumOfSquares = 2 };

/// The public functions' one way in, which also takes several terms, and data in batches.
class Fitter {
 public:
  static Fit fit(Goal goal, ListView<graph::Variable> terms, const Data& data, const FitOptions& options);
};

}  // namespace sd::fitting
