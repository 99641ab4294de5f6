#include "fitting/Objective.h"

#include <algorithm>

#include "sd/Random.h"

namespace sd::fitting {
namespace {

using ops::Expression;

/// A view with a row for each column.
template <class Dense>
NDArray rowsOf(const Dense& columns) {
  return {const_cast<double*>(columns.data()), ShapeInfo(DataType::DOUBLE, {columns.cols(), columns.rows()})};
}

double coarsestEpsilon(const Formula& formula) {
  DataType coarsest = DataType::DOUBLE;
  const std::map<DataType, double> epsilons{{DataType::DOUBLE, 0x1p-52},
                                            {DataType::FLOAT32, 0x1p-23},
                                            {DataType::HALF, 0x1p-10},
                                            {DataType::BFLOAT16, 0x1p-7}};
  // What follows from the data alone is the same at each point, so its rounding hides nothing.
  std::vector<bool> varies(formula.model.values.size());
  varies[formula.arguments] = true;
  for (const graph::Node& node : formula.model.nodes) {
    if (std::ranges::none_of(node.inputs, [&](int input) { return varies[input]; })) continue;
    for (const int output : node.outputs) {
      if (output == graph::kNone) continue;
      varies[output] = true;
      const DataType type = formula.model.values[output].type;
      if (isFloat(type) && epsilons.at(type) > epsilons.at(coarsest)) coarsest = type;
    }
  }
  return epsilons.at(coarsest);
}

/// Joined over the parameters.
Expression gradientOf(Editor& editor, const Formula& formula, const Expression& loss) {
  return editor.joined(editor.gradients(loss, formula.parameters));
}

Expression newDirection(Editor& editor, const Formula& formula) {
  return editor.newArgument(DataType::DOUBLE, {formula.argumentCount});
}

// The derivations.

Expression lossAlone(Editor& editor, const Formula& /*formula*/, const Expression& loss) {
  return editor.joined({loss.value});
}

Expression lossAndGradient(Editor& editor, const Formula& formula, const Expression& loss) {
  return editor.joined({loss.value, gradientOf(editor, formula, loss).value});
}

Expression hessianTimes(Editor& editor, const Formula& formula, const Expression& loss) {
  const Expression direction = newDirection(editor, formula);
  return gradientOf(editor, formula, gradientOf(editor, formula, loss) * direction);
}

Expression terms(Editor& editor, const Formula& formula, const Expression& /*loss*/) { return editor[formula.result]; }

Expression countOfTerms(Editor& editor, const Formula& formula, const Expression& /*loss*/) {
  return editor.joined({editor[formula.result].elementCount().value});
}

/// J^T u is linear in u, so its derivative along u gives J times the direction, at any u.
Expression jacobianTimes(Editor& editor, const Formula& formula, const Expression& /*loss*/) {
  const Expression direction = newDirection(editor, formula);
  const Expression residuals = editor[formula.result];
  const Expression weights = residuals.filledWith(1);
  return editor[editor.gradients(gradientOf(editor, formula, residuals * weights) * direction, {weights.value})[0]];
}

Expression gramTimes(Editor& editor, const Formula& formula, const Expression& loss) {
  return gradientOf(editor, formula, jacobianTimes(editor, formula, loss).stopGradient() * editor[formula.result]);
}

}  // namespace

Objective::Objective(Formula formula, bool squared, const Data& data, Device device, const Vector& start)
    : formula_(std::move(formula)),
      squared_(squared),
      data_(data),
      device_(device),
      start_(start),
      precision_{coarsestEpsilon(formula_)} {
  if (!data.isBatched()) return;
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
    graph::NamedArrays feeds = data_.arrays;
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

Matrix Objective::along(Derivation derivation, const Vector& point, const Matrix& directions) {
  Matrix arguments(2 * point.size(), directions.cols());
  arguments.topRows(point.size()).colwise() = point;
  arguments.bottomRows(point.size()) = directions;
  return derived(derivation)(arguments);
}

Curvature Objective::curvatureOf(Derivation derivation, const Vector& point) {
  return {point.size(), std::bind_front(&Objective::along, this, derivation, point), precision_};
}

double Objective::lossAt(const Vector& point) { return derived(lossAlone)(point)(0); }

Sample Objective::sampleAt(const Vector& point) {
  const Matrix both = derived(lossAndGradient)(point);
  return {point, both(0), both.bottomRows(point.size())};
}

Linearization Objective::linearizeAt(const Vector& point) {
  // A larger Jacobian is never held.
  constexpr double kMostElements = 1 << 27;
  if (data_.isBatched() || termCount() * static_cast<double>(point.size()) > kMostElements) {
    const Sample sample = sampleAt(point);
    return Linearization::ofProducts(curvatureOf(gramTimes, point), sample.gradient / 2, sample.loss);
  }
  Matrix columns = along(jacobianTimes, point, Matrix::Identity(point.size(), point.size()));
  const Matrix residuals = derived(terms)(point);
  if (residuals.rows() != columns.rows()) refuse("the number of residuals depends on the variables");
  columns.conservativeResize(Eigen::NoChange, point.size() + 1);
  columns.rightCols(1) = residuals;
  return Linearization::ofColumns(std::move(columns));
}

bool Objective::hasHessian() try {
  derived(hessianTimes);
  return true;
} catch (const Error&) {
  return false;
}

Curvature Objective::hessianAt(const Vector& point) { return curvatureOf(hessianTimes, point); }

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
