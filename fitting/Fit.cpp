#include "sd/Fit.h"

#include <algorithm>

#include "fitting/Fitter.h"
#include "fitting/Observations.h"
#include "fitting/Parameters.h"
#include "fitting/Pitfalls.h"
#include "fitting/Variables.h"
#include "fitting/Widening.h"
#include "fitting/solvers/Solve.h"
#include "graph/model/Internals.h"

namespace sd::fitting {
namespace {

using graph::Internals;

void requireValid(Goal goal, const Data& data, const FitOptions& options) {
  if (goal < Goal::Loss || goal > Goal::SumOfSquares) refuse("there is no goal ", static_cast<int>(goal));
  if (options.maxIterations < 0) refuse("the iterations cannot be ", options.maxIterations);
  if (!(options.gradientTolerance >= 0)) refuse("the tolerance cannot be ", options.gradientTolerance);
  if (!data.isBatched()) return;
  if (data.arrays.empty()) refuse("no placeholder is fed");
  if (std::holds_alternative<NDArray>(options.weights))
    refuse("rows that come in batches bring their own weights, so give these as a placeholder");
  for (const auto& [name, array] : data.arrays) {
    if (array.rankOf() == 0 || array.sizeAt(0) < Data::kFewestSampleRows ||
        array.sizeAt(0) != data.arrays.begin()->second.sizeAt(0))
      refuse("the sample's arrays must have one number of rows, at least ", Data::kFewestSampleRows, ", but '", name,
             "' is ", array.shape());
  }
}

/// The weights, if there are any, are the formula's last term.
Formula formulaFor(ListView<graph::Variable> terms, const Data& data, const FitOptions& options,
                   Parameters& parameters) {
  const std::shared_ptr<graph::SharedModel>& shared = Internals::modelOf(terms[0]);
  std::vector<int> results = Internals::indicesIn(shared, terms);
  graph::NamedModel model = copyToFeed(*shared, data.arrays);
  const std::vector<int> frozen = model.findAll(options.frozen);
  std::vector<int> fitted = variablesBehind(model, results);
  std::erase_if(fitted, [&](int index) {
    const graph::Value& value = model.values[index];
    return std::ranges::count(frozen, index) > 0 || value.training == graph::Training::Frozen ||
           data.arrays.contains(value.name) || value.array->isEmpty();
  });
  std::vector<std::string> undecided;
  for (const int index : fitted) {
    if (model.values[index].training == graph::Training::Undecided) undecided.push_back(model.values[index].name);
  }
  requireDecided(undecided);
  if (fitted.empty()) refuse("all the variables that the loss depends on are frozen, fed or empty");
  for (const int index : fitted) parameters.add(Internals::variableAt(shared, index), model.values[index].elements());
  if (const auto* variable = std::get_if<graph::Variable>(&options.weights))
    results.push_back(Internals::indicesIn(shared, {*variable})[0]);
  if (const auto* array = std::get_if<NDArray>(&options.weights))
    results.push_back(model.add(graph::Value::holding("", graph::VariableType::Constant, array->detach())));
  Formula formula(std::move(static_cast<graph::Model&>(model)), results, fitted, data.arrays);
  widen(formula, data);
  return formula;
}

Device deviceOf(const Parameters& parameters, const Data& data) {
  Device device = Device::host();
  for (const NDArray& start : parameters.starts) device = start.device().isHost() ? device : start.device();
  for (const auto& [name, array] : data.arrays) device = array.device().isHost() ? device : array.device();
  return device;
}

/// A matrix, or why there is none.
struct Covariance {
  std::optional<Matrix> matrix;
  std::string lack;
};

/// `scale` is the likelihood's.
Covariance covarianceAt(const Minimum& minimum, Goal goal, std::optional<double> scale, double observations) {
  if (goal == Goal::Loss) return {{}, "only maximizeLikelihood and leastSquares give one"};
  if (minimum.stop == Stop::Stalled) {
    return {{},
            "it stalled short of a minimum. A parameter may be running off without bound, as the coefficient of a "
            "group whose labels all agree does; or start elsewhere"};
  }
  if (minimum.stop != Stop::Converged) return {{}, "it was stopped before it had converged"};
  if (!scale.has_value()) {
    return {{},
            "the negative log-likelihood is divided by the number or the weight of its terms, which would make the "
            "errors too large; write it with mean(), or as a plain sum(). If the divisor is a variance, divide the "
            "residuals by its root instead"};
  }
  const double freedom = observations - static_cast<double>(minimum.point.size());
  if (goal == Goal::SumOfSquares && freedom < 1) return {{}, "there must be more residuals than parameters"};
  if (!minimum.firmness.isRegular) {
    return {{},
            "the Hessian is singular. The data does not tell some parameters apart, as with columns that follow from "
            "each other; drop or freeze one, or centre the columns"};
  }
  return {minimum.firmness.inverse * (goal == Goal::Likelihood ? 1 / *scale : 2 * minimum.loss / freedom), ""};
}

/// Makes the loss and the covariance those of the values that narrow variables hold.
///
/// Rounding may cost what it would cost to change all of them by the same small share. It costs far more only where
/// they cancel each other, as an intercept and the slope of a time do. They then cannot hold the minimum.
void accountForRounding(Minimum& minimum, Covariance& covariance, const Parameters& parameters, const Loss& loss) {
  const Vector held = parameters.rounded(minimum.point);
  if (minimum.stop != Stop::Converged || held == minimum.point) return;
  if (const Vector shift = held - minimum.point; covariance.matrix.has_value())
    *covariance.matrix += shift * shift.transpose();
  Matrix points(held.size(), 2);
  points << held, minimum.point * (1 + std::sqrt(parameters.epsilon()));
  const Vector losses = loss.valuesAt(points);
  if (losses[0] <= minimum.loss + 0.01 * std::abs(minimum.loss)) return;
  minimum.loss = losses[0];
  if (losses[0] <= losses[1]) return;
  minimum.stop = Stop::Stalled;
  covariance = {{}, "the variables' types cannot hold its minimum; make them float64, or centre the columns"};
}

}  // namespace

struct Fit::Outcome {
  double loss;
  Long iterations;
  Stop stop;
  std::vector<std::string> variables;
  Covariance covariance;
  graph::NamedArrays standardErrors = {};

  const Matrix& requireCovariance() const {
    if (!covariance.matrix.has_value()) refuse("the fit has no covariance: ", covariance.lack);
    return *covariance.matrix;
  }
};

Fit Fitter::fit(Goal goal, ListView<graph::Variable> terms, const Data& data, const FitOptions& options) {
  if (terms.empty()) refuse("a fit needs a loss");
  requireValid(goal, data, options);
  Parameters parameters;
  Formula formula = formulaFor(terms, data, options, parameters);
  const Long limit = goal == Goal::Likelihood ? kMaxLikelihoodParameters : kMaxLeastSquaresParameters;
  if (goal != Goal::Loss && parameters.size > limit)
    refuse("this fit takes at most ", limit, " parameters, not ", parameters.size, "; minimize has no limit");
  requireRows(formula, data);
  const bool squared = goal == Goal::SumOfSquares;
  const bool isWeighted = !std::holds_alternative<std::monostate>(options.weights);
  const std::optional<Formula> badWeights = isWeighted ? std::optional(weigh(formula, squared)) : std::nullopt;
  Objective objective(formula, squared, data, deviceOf(parameters, data), parameters.start());
  if (isWeighted && objective.evaluate(*badWeights)[0] > 0) refuse("a weight is negative or not finite");
  if (squared) requireOneResidualEach(formula, objective);
  // Counting the terms of batches would take a pass, and only least squares needs their exact number.
  const double observations = squared || isWeighted ? observationCount(formula, objective)
                              : data.isBatched()    ? static_cast<double>(data.rows)
                                                    : objective.termCount();
  if (observations == 0) refuse("there are no ", squared ? "residuals" : "terms", isWeighted ? " with a weight" : "");
  const std::optional<double> scale = goal == Goal::Likelihood ? likelihoodScale(formula, objective) : 1;
  if (goal == Goal::Likelihood) objective.requireHessian();
  bool hasMoved = false;
  const auto progress = [&](Long iteration, double loss, const Vector& point) {
    if (!options.progress) return true;
    hasMoved = true;
    parameters.set(point);
    return options.progress(iteration, loss);
  };
  try {
    const Search search{parameters.start(), objective.precision(), options.maxIterations, options.gradientTolerance,
                        progress};
    const Loss loss = objective.loss();
    Minimum minimum = squared ? solveSquares(objective.sumOfSquares(), loss, search)
                              : solveLoss(loss, search, goal == Goal::Likelihood);
    objective.verifyAt(minimum.point);
    Covariance covariance = covarianceAt(minimum, goal, scale, observations);
    accountForRounding(minimum, covariance, parameters, loss);
    const auto outcome = std::make_shared<Fit::Outcome>(
        Fit::Outcome{minimum.loss, minimum.iterations, minimum.stop, parameters.names, std::move(covariance)});
    if (const std::optional<Matrix>& matrix = outcome->covariance.matrix) {
      const Vector errors = matrix->diagonal().cwiseSqrt();
      for (size_t i = 0; i < parameters.names.size(); ++i)
        outcome->standardErrors.emplace(parameters.names[i], parameters.partOf(errors, i).dup());
    }
    hasMoved = true;
    parameters.set(minimum.point);
    return Fit(outcome);
  } catch (...) {
    if (hasMoved) parameters.restore();
    throw;
  }
}

double Fit::loss() const { return outcome_->loss; }
Long Fit::iterations() const { return outcome_->iterations; }
Stop Fit::stop() const { return outcome_->stop; }
const std::vector<std::string>& Fit::variables() const { return outcome_->variables; }
bool Fit::hasCovariance() const { return outcome_->covariance.matrix.has_value(); }

NDArray Fit::covariance() const {
  const Matrix& matrix = outcome_->requireCovariance();
  return NDArray::create<double>({matrix.rows(), matrix.cols()}, std::span(matrix.data(), matrix.size()));
}

NDArray Fit::standardErrors(std::string_view variable) const {
  outcome_->requireCovariance();
  const auto found = outcome_->standardErrors.find(variable);
  if (found == outcome_->standardErrors.end()) refuse("'", variable, "' is not among the fitted variables");
  return found->second.dup();
}

Fit minimize(const graph::Variable& loss, const graph::NamedArrays& data, const FitOptions& options) {
  return Fitter::fit(Goal::Loss, {loss}, {data}, options);
}

Fit maximizeLikelihood(const graph::Variable& negativeLogLikelihood, const graph::NamedArrays& data,
                       const FitOptions& options) {
  return Fitter::fit(Goal::Likelihood, {negativeLogLikelihood}, {data}, options);
}

Fit leastSquares(const graph::Variable& residuals, const graph::NamedArrays& data, const FitOptions& options) {
  return Fitter::fit(Goal::SumOfSquares, {residuals}, {data}, options);
}

}  // namespace sd::fitting
