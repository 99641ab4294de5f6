#include "sd/Fit.h"

#include <algorithm>

#include "fitting/Fitter.h"
#include "fitting/Pitfalls.h"
#include "fitting/Variables.h"
#include "graph/Internals.h"

namespace sd::fitting {
namespace {

using graph::Internals;

/// With more, a Hessian costs far more than the rest of most fits. A likelihood's is needed anyway.
constexpr Long kMostParametersForRestarts = 200;

/// The fitted variables as one vector.
class Parameters {
 public:
  void add(const graph::Variable& variable, const NDArray& value) {
    variables_.push_back(variable);
    names.push_back(variable.name());
    starts.push_back(value.dup());
    size += value.lengthOf();
  }

  Vector start() const {
    Vector point(size);
    for (size_t i = 0; i < starts.size(); ++i) partOf(point, i).assign(starts[i].to(Device::host()));
    return point;
  }

  void set(const Vector& point) const {
    std::vector<NDArray> values;
    for (const NDArray& start : starts)
      values.push_back(partOf(point, values.size()).cast(start.dataType()).to(start.device()));
    set(values);
  }

  /// In place, so that an array that `value()` gave stays the variable's.
  void set(const std::vector<NDArray>& values) const {
    for (size_t i = 0; i < values.size(); ++i) variables_[i].value().assign(values[i]);
  }

  NDArray partOf(const Vector& all, size_t index) const {
    Long first = 0;
    for (const NDArray& start : std::span(starts).first(index)) first += start.lengthOf();
    return {const_cast<double*>(all.data()) + first, ShapeInfo(DataType::DOUBLE, starts[index].extents())};
  }

  std::vector<std::string> names;
  std::vector<NDArray> starts;
  Long size = 0;

 private:
  std::vector<graph::Variable> variables_;
};

void requireValid(Goal goal, const Data& data, const FitOptions& options) {
  if (goal < Goal::Loss || goal > Goal::SumOfSquares) refuse("there is no goal ", static_cast<int>(goal));
  if (options.maxIterations < 0) refuse("the iterations cannot be ", options.maxIterations);
  if (!(options.gradientTolerance >= 0)) refuse("the tolerance cannot be ", options.gradientTolerance);
  if (!data.isBatched()) return;
  if (data.arrays.empty()) refuse("no placeholder is fed");
  for (const auto& [name, array] : data.arrays) {
    if (array.rankOf() == 0 || array.sizeAt(0) < Data::kFewestSampleRows ||
        array.sizeAt(0) != data.arrays.begin()->second.sizeAt(0))
      refuse("the sample's arrays must have one number of rows, at least ", Data::kFewestSampleRows, ", but '", name,
             "' is ", array.shape());
  }
}

Formula formulaFor(ListView<graph::Variable> terms, const Data& data, const FitOptions& options,
                   Parameters& parameters) {
  const std::shared_ptr<graph::SharedModel>& shared = Internals::modelOf(terms[0]);
  const std::vector<int> results = Internals::indicesIn(shared, terms);
  const graph::NamedModel model = [&] {
    const std::scoped_lock lock(shared->mutex);
    return shared->model;
  }();
  for (const auto& [name, array] : data.arrays) {
    const graph::VariableType kind = model.values[model.find(name)].kind;
    if (kind != graph::VariableType::Placeholder && kind != graph::VariableType::Variable)
      refuse("the graph has no placeholder or variable '", name, "' to feed");
  }
  const std::vector<int> frozen = model.findAll(options.frozen);
  std::vector<int> fitted = variablesBehind(model, results);
  std::erase_if(fitted, [&](int index) {
    const graph::Value& value = model.values[index];
    return std::ranges::count(frozen, index) > 0 || data.arrays.contains(value.name) || value.array->isEmpty();
  });
  if (fitted.empty()) refuse("all the variables that the loss depends on are frozen, fed or empty");
  for (const int index : fitted) parameters.add(Internals::variableAt(shared, index), model.values[index].elements());
  return {static_cast<const graph::Model&>(model), results, fitted, data.arrays};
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

Covariance covarianceAt(const Minimum& minimum, Goal goal, Objective& objective, double scale) {
  if (goal == Goal::Loss) return {{}, "only maximizeLikelihood and leastSquares give one"};
  const bool isLikelihood = goal == Goal::Likelihood;
  const double freedom = isLikelihood ? 1 : objective.termCount() - static_cast<double>(minimum.point.size());
  if (freedom < 1) return {{}, "there must be more residuals than parameters"};
  std::optional<Matrix> inverse = isLikelihood
                                      ? objective.hessianAt(minimum.point).inverse(objective.precision())
                                      : objective.linearizeAt(minimum.point).inverseGram(objective.precision());
  if (inverse.has_value()) *inverse *= isLikelihood ? 1 / scale : minimum.loss / freedom;
  return {inverse,
          "the Hessian is singular, or the fit is at no minimum. The data does not tell some parameters apart, as with "
          "columns that follow from each other; drop or freeze one, centre the columns, or fit in float64"};
}

Minimum byLbfgs(Objective& objective, const Search& search, bool needsHessian) {
  Loss loss{std::bind_front(&Objective::sampleAt, &objective), {}};
  if (needsHessian || (search.start.size() <= kMostParametersForRestarts && objective.hasHessian()))
    loss.hessianAt = std::bind_front(&Objective::hessianAt, &objective);
  return lbfgs(loss, search);
}

Minimum solve(Goal goal, Objective& objective, const Search& search) {
  if (goal != Goal::SumOfSquares) return byLbfgs(objective, search, goal == Goal::Likelihood);
  if (objective.termCount() == 0) refuse("there are no residuals");
  Minimum minimum = levenbergMarquardt(
      {std::bind_front(&Objective::lossAt, &objective), std::bind_front(&Objective::linearizeAt, &objective)}, search);
  if (minimum.stop != Stop::Converged || objective.linearizeAt(minimum.point).inverseGram(search.precision).has_value())
    return minimum;
  // Where the Jacobian is singular, as that of a product is at 0, only the Hessian can show a way down.
  Search rest = search;
  rest.start = minimum.point;
  rest.iterationsBefore = minimum.iterations;
  Minimum further = byLbfgs(objective, rest, false);
  const bool helped = further.loss < minimum.loss * (1 - search.precision.closeEnough());
  further.stop = helped || further.stop == Stop::Callback ? further.stop : minimum.stop;
  return further;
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
  const Formula formula = formulaFor(terms, data, options, parameters);
  const Long limit = goal == Goal::Likelihood ? kMaxLikelihoodParameters : kMaxLeastSquaresParameters;
  if (goal != Goal::Loss && parameters.size > limit)
    refuse("this fit takes at most ", limit, " parameters, not ", parameters.size, "; minimize has no limit");
  Objective objective(formula, goal == Goal::SumOfSquares, data, deviceOf(parameters, data), parameters.start());
  const double scale = goal == Goal::Likelihood ? likelihoodScale(formula, objective) : 1;
  if (goal == Goal::SumOfSquares) requireOneResidualEach(formula, objective);
  bool hasMoved = false;
  const auto progress = [&](Long iteration, double loss, const Vector& point) {
    if (!options.progress) return true;
    hasMoved = true;
    parameters.set(point);
    return options.progress(iteration, loss);
  };
  try {
    const Minimum minimum =
        solve(goal, objective,
              {parameters.start(), objective.precision(), options.maxIterations, options.gradientTolerance, progress});
    objective.verifyAt(minimum.point);
    const auto outcome =
        std::make_shared<Fit::Outcome>(Fit::Outcome{minimum.loss, minimum.iterations, minimum.stop, parameters.names,
                                                    covarianceAt(minimum, goal, objective, scale)});
    if (const std::optional<Matrix>& matrix = outcome->covariance.matrix) {
      const Vector errors = matrix->diagonal().cwiseSqrt();
      for (size_t i = 0; i < parameters.names.size(); ++i)
        outcome->standardErrors.emplace(parameters.names[i], parameters.partOf(errors, i).dup());
    }
    hasMoved = true;
    parameters.set(minimum.point);
    return Fit(outcome);
  } catch (...) {
    if (hasMoved) parameters.set(parameters.starts);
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
