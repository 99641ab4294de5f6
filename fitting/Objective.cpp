#include "fitting/Objective.h"

#include <algorithm>

#include "fitting/DirectionalFunction.h"
#include "fitting/Widening.h"
#include "sd/Random.h"

namespace sd::fitting {
namespace {

using ops::Expression;

double coarsestEpsilon(const Formula& formula) {
  double coarsest = 0;
  // What follows from the data alone is the same at each point, so its rounding hides nothing.
  const std::vector<bool> varies = dependentsOf(formula.model, {formula.arguments});
  for (size_t value = 0; value < varies.size(); ++value) {
    const DataType type = formula.model.values[value].type;
    if (varies[value] && isFloat(type)) coarsest = std::max(coarsest, epsilonOf(type));
  }
  return coarsest;
}

/// Joined over the parameters.
Expression gradientOf(Editor& editor, const Formula& formula, const Expression& loss) {
  return editor.joined(editor.gradients(loss, formula.parameters));
}

Expression newDirection(Editor& editor, Formula& formula) {
  const Expression direction = editor.newArgument(DataType::DOUBLE, {formula.argumentCount});
  formula.direction = direction.value;
  return direction;
}

// The derivations.

Expression lossAlone(Editor& editor, Formula& /*formula*/, const Expression& loss) {
  return editor.joined({loss.value});
}

Expression lossAndGradient(Editor& editor, Formula& formula, const Expression& loss) {
  return editor.joined({loss.value, gradientOf(editor, formula, loss).value});
}

Expression hessianAlong(Editor& editor, Formula& formula, const Expression& loss) {
  const Expression direction = newDirection(editor, formula);
  return gradientOf(editor, formula, gradientOf(editor, formula, loss) * direction);
}

Expression terms(Editor& editor, Formula& formula, const Expression& /*loss*/) { return editor[formula.result]; }

Expression countOfTerms(Editor& editor, Formula& formula, const Expression& /*loss*/) {
  return editor.joined({editor[formula.result].elementCount().value});
}

/// J^T u is linear in u, so its derivative along u gives J times the direction, at any u.
Expression jacobianAlong(Editor& editor, Formula& formula, const Expression& /*loss*/) {
  const Expression direction = newDirection(editor, formula);
  const Expression residuals = editor[formula.result];
  const Expression weights = residuals.filledWith(1);
  return editor[editor.gradients(gradientOf(editor, formula, residuals * weights) * direction, {weights.value})[0]];
}

Expression gramAlong(Editor& editor, Formula& formula, const Expression& loss) {
  return gradientOf(editor, formula, jacobianAlong(editor, formula, loss).stopGradient() * editor[formula.result]);
}

}  // namespace

Objective::Objective(Formula formula, bool squared, const Data& data, Device device, const Vector& start)
    : formula_(std::move(formula)),
      squared_(squared),
      data_(data),
      device_(device),
      start_(start),
      precision_{coarsestEpsilon(formula_)} {
  if (!data.isBatched()) {
    for (const auto& [name, array] : data.arrays) feeds_.emplace(name, inFloat64(array).to(device));
    return;
  }
  reduceOnlyBySums(formula_, data, rowsOf(start).reshape({-1}));
  verifyAt(start);
  // Zeros, with which many fits start, would hide a fault.
  const NDArray noise = Random(0).normal(DataType::DOUBLE, {start.size()}, 0, 0.01);
  verifyAt(start.array() + (start.array() == 0).select(1, start.array()) *
                               Eigen::Map<Eigen::ArrayXd>(noise.bufferAsT<double>(), start.size()));
}

Formula Objective::derive(Derivation derivation) const {
  Formula formula = formula_;
  Editor editor(formula);
  const Expression result = editor[formula.result];
  formula.result = derivation(editor, formula, (squared_ ? result.square() : result).sum()).value;
  return formula;
}

const Objective::Function& Objective::derived(Derivation derivation) {
  if (!functions_.contains(derivation)) functions_.emplace(derivation, compiled(derive(derivation)));
  return functions_.at(derivation);
}

Objective::Function Objective::compiled(const Formula& formula) {
  if (data_.isBatched()) {
    Vector trial = Vector::Zero(formula.argumentCount);
    trial.head(start_.size()) = start_;
    return [sums = &rowSums_.emplace_back(formula, data_, rowsOf(trial).reshape({-1}))](
               const Matrix& arguments) -> Matrix {
      const NDArray results = sums->run(rowsOf(arguments));
      return Eigen::Map<Matrix>(results.bufferAsT<double>(), results.sizeAt(1), results.sizeAt(0));
    };
  }
  const auto [graph, names] = formula.toGraph({formula.result});
  return [this, prepared = graph.prepare({.outputs = {names[1]}}), input = names[0]](const Matrix& arguments) {
    graph::NamedArrays feeds = feeds_;
    Matrix results;
    for (Eigen::Index i = 0; i < arguments.cols(); ++i) {
      feeds.insert_or_assign(input, rowsOf(arguments).slice(0, i, 1).reshape({-1}).to(device_));
      const NDArray column = prepared.run(feeds).outputs.begin()->second.to(Device::host());
      if (i == 0) results.resize(column.lengthOf(), arguments.cols());
      if (column.lengthOf() != results.rows()) refuse("the number of residuals depends on the variables");
      if (!column.isEmpty()) rowsOf(results).slice(0, i, 1).assign(column);
    }
    return results;
  };
}

const Objective::Directional& Objective::directional(Derivation derivation) {
  if (directionals_.contains(derivation)) return directionals_.at(derivation);
  const Formula formula = derive(derivation);
  if (!data_.isBatched()) return directionals_[derivation] = DirectionalFunction(formula, feeds_, device_);
  return directionals_[derivation] = [function = compiled(formula)](const Vector& point, const Matrix& directions) {
    Matrix arguments(2 * point.size(), directions.cols());
    arguments.topRows(point.size()).colwise() = point;
    arguments.bottomRows(point.size()) = directions;
    return function(arguments);
  };
}

Loss Objective::loss() {
  return {[this](const Matrix& points) -> Vector { return derived(lossAlone)(points).transpose(); },
          std::bind_front(&Objective::sampleAt, this),
          [this](const Vector& point) -> LinearMap { return std::bind_front(&Objective::hessianTimes, this, point); }};
}

SumOfSquares Objective::sumOfSquares() {
  const Formula jacobian = derive(jacobianAlong);
  const bool isLinear = !dependentsOf(jacobian.model, jacobian.parameters)[jacobian.result];
  return {[this](const Vector& point) { return derived(lossAlone)(point)(0); },
          [this, isLinear](const Vector& point) { return linearizeAt(point, isLinear); }, isLinear};
}

Vector Objective::differenceSteps(const Vector& point) const {
  return std::cbrt(precision_.epsilon) * asScales(point.cwiseAbs().cwiseMax(start_.cwiseAbs()));
}

/// A product's gradient is NaN where a row of zeros meets an infinite slope, as in sqrt(x w). Differences then stand
/// in.
Matrix Objective::samplesAt(const Matrix& points) {
  constexpr Eigen::Index kMostByDifferences = 100;
  Matrix samples = derived(lossAndGradient)(points);
  const Eigen::Index size = points.rows();
  for (Eigen::Index i = 0; i < points.cols() && size <= kMostByDifferences; ++i) {
    if (!std::isfinite(samples(0, i)) || !samples.col(i).hasNaN()) continue;
    const Vector steps = differenceSteps(points.col(i));
    const Matrix moves = steps.asDiagonal();
    const Function& loss = derived(lossAlone);
    const Matrix change = loss(moves.colwise() + points.col(i)) - loss((-moves).colwise() + points.col(i));
    samples.col(i).tail(size) = change.transpose().cwiseQuotient(2 * steps);
  }
  return samples;
}

Sample Objective::sampleAt(const Vector& point) {
  const Matrix both = samplesAt(point);
  return {point, both(0), both.bottomRows(point.size())};
}

void Objective::requireHessian() { directional(hessianAlong); }

Matrix Objective::hessianTimes(const Vector& point, const Matrix& directions) {
  if (!hasHessian_.has_value()) {
    try {
      requireHessian();
      hasHessian_ = true;
    } catch (const Error&) {
      hasHessian_ = false;
    }
  }
  if (!*hasHessian_) return gradientDifferences(point, directions);
  // A second derivative's formula may overflow in a row where the first does not.
  const Matrix products = directional(hessianAlong)(point, directions);
  return products.allFinite() ? products : gradientDifferences(point, directions);
}

Matrix Objective::gradientDifferences(const Vector& point, const Matrix& directions) {
  const Matrix shares = differenceSteps(point).cwiseInverse().asDiagonal() * directions;
  const Vector steps = asScales(shares.cwiseAbs().colwise().maxCoeff().transpose()).cwiseInverse();
  const Matrix moves = directions * steps.asDiagonal();
  const Matrix change = samplesAt(moves.colwise() + point) - samplesAt((-moves).colwise() + point);
  return change.bottomRows(point.size()) * (2 * steps).cwiseInverse().asDiagonal();
}

Linearization Objective::linearizeAt(const Vector& point, bool isLinear) {
  // QR is the more exact, but a larger Jacobian is never held, and a wider one is quicker by its products.
  constexpr double kMostElements = 1 << 27;
  constexpr Eigen::Index kMostColumns = 64;
  const Eigen::Index size = point.size();
  if (data_.isBatched() || size > kMostColumns || termCount() * static_cast<double>(size) > kMostElements) {
    const Sample sample = sampleAt(point);
    if (!isLinear || !gram_.has_value())
      gram_.emplace(size, std::bind_front(std::cref(directional(gramAlong)), point), precision_);
    return Linearization::ofProducts(*gram_, sample.gradient / 2, sample.loss);
  }
  Matrix columns = directional(jacobianAlong)(point, Matrix::Identity(size, size));
  const Matrix residuals = derived(terms)(point);
  if (residuals.rows() != columns.rows()) refuse("the number of residuals depends on the variables");
  columns.conservativeResize(Eigen::NoChange, size + 1);
  columns.rightCols(1) = residuals;
  return Linearization::ofColumns(std::move(columns));
}

double Objective::termCount() {
  if (!termCount_.has_value()) termCount_ = derived(countOfTerms)(start_)(0);
  return *termCount_;
}

Vector Objective::evaluate(Formula formula) {
  formula.prune();
  if (data_.isBatched()) reduceOnlyBySums(formula, data_, rowsOf(start_).reshape({-1}));
  return compiled(formula)(start_);
}

void Objective::verifyAt(const Vector& point) {
  if (!data_.isBatched()) return;
  RowSums(derive(lossAlone), data_, rowsOf(start_).reshape({-1}))
      .requireIndependentRows(rowsOf(point), std::max(1e-6, precision_.closeEnough()));
}

}  // namespace sd::fitting
