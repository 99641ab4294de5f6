// Fits a graph's variables to all of the data at once. docs/fitting.md says how, and what converged means.
#pragma once

#include <functional>
#include <variant>

#include "sd/Graph.h"

namespace sd::fitting {

inline constexpr Long kMaxLeastSquaresParameters = 500;
inline constexpr Long kMaxLikelihoodParameters = 2000;

struct FitOptions {
  /// Variables that keep their values.
  std::vector<std::string> frozen = {};
  Long maxIterations = 10'000;
  /// The fit has converged as soon as no component of the loss's gradient is larger. With 0, it goes on until only
  /// rounding is left.
  double gradientTolerance = 0;
  /// Called after each iteration, with the variables set. False stops the fit.
  std::function<bool(Long iteration, double loss)> progress = {};
  /// How much each term of the loss, or each squared residual, counts: an array or a value of the graph that broadcasts
  /// to the terms. A term whose weight is 0 is no observation.
  std::variant<std::monostate, NDArray, graph::Variable> weights = {};
};

enum class Stop : int {
  Converged = 0,
  IterationLimit = 1,
  Stalled = 2,  ///< at no minimum: no step lowers the loss though one should, or it only fades away
  Callback = 3,
};

/// How a fit ended. The variables have the values at which it did.
class SD_EXPORT Fit {
 public:
  double loss() const;
  Long iterations() const;
  Stop stop() const;
  bool converged() const { return stop() == Stop::Converged; }
  /// Those that were fitted.
  const std::vector<std::string>& variables() const;

  /// False after `minimize`, unless the fit converged, and if the Hessian is singular. The next two then refuse, and
  /// say why.
  bool hasCovariance() const;
  /// In float64, over the elements of `variables()`, one variable after another.
  NDArray covariance() const;
  /// In float64, with the variable's shape.
  NDArray standardErrors(std::string_view variable) const;

 private:
  friend class Fitter;
  struct Outcome;
  explicit Fit(std::shared_ptr<const Outcome> outcome) : outcome_(std::move(outcome)) {}

  std::shared_ptr<const Outcome> outcome_;
};

// Each fits the float variables that its first argument depends on, from their present values, and computes in
// float64. The data feeds the placeholders. If it throws, the variables are as they were.

/// The sum of the loss's elements, by L-BFGS.
SD_EXPORT Fit minimize(const graph::Variable& loss, const graph::NamedArrays& data = {},
                       const FitOptions& options = {});

/// Likewise for a negative log-likelihood. The covariance is the inverse of its Hessian.
SD_EXPORT Fit maximizeLikelihood(const graph::Variable& negativeLogLikelihood, const graph::NamedArrays& data = {},
                                 const FitOptions& options = {});

/// The sum of the residuals' squares, by Levenberg-Marquardt. The covariance is s^2 (J^T J)^-1.
SD_EXPORT Fit leastSquares(const graph::Variable& residuals, const graph::NamedArrays& data = {},
                           const FitOptions& options = {});

}  // namespace sd::fitting
