// Small data sets, and plain algebra to check fits with.
#pragma once

#include <cmath>
#include <numeric>

#include "support/Calls.h"
#include "support/Refusals.h"

namespace sd::test {

inline constexpr DataType kDouble = DataType::DOUBLE;

using Table = std::vector<Values>;

inline NDArray vectorOf(const Values& values) { return arrayOf(kDouble, {std::ssize(values)}, values); }

/// By Gauss and Jordan, for a positive definite matrix.
inline Table inverseOf(Table matrix) {
  for (size_t k = 0; k < matrix.size(); ++k) {
    const Value pivot = std::exchange(matrix[k][k], 1);
    for (Value& entry : matrix[k]) entry /= pivot;
    for (size_t i = 0; i < matrix.size(); ++i) {
      if (i == k) continue;
      const Value factor = std::exchange(matrix[i][k], 0);
      for (size_t j = 0; j < matrix.size(); ++j) matrix[i][j] -= factor * matrix[k][j];
    }
  }
  return matrix;
}

inline void expectClose(const NDArray& actual, const Values& expected, Value share) {
  const Values values = valuesOf(actual);
  ASSERT_EQ(values.size(), expected.size());
  for (size_t i = 0; i < values.size(); ++i)
    EXPECT_LE(std::abs(values[i] - expected[i]), share * std::abs(expected[i]))
        << values[i] << " at " << i << ", not " << expected[i];
}

/// A regression on an intercept and columns whose units differ by up to `spread`, solved by Newton's method.
struct Regression {
  Regression(Long rows, Long columns, Value spread, bool logistic, unsigned seed) : weights(columns) {
    Random random(seed);
    Values units(columns, 1);
    for (Value& unit : std::span(units).subspan(1)) unit = std::pow(spread, random.uniform(-0.5, 0.5));
    Values cells;
    Values labels;
    for (Long row = 0; row < rows; ++row) {
      Value sum = 0;
      for (const Value unit : units)
        sum += cells.emplace_back(cells.size() % columns == 0 ? 1 : random.uniform(-1, 2) * unit) / unit;
      const Value noisy = sum / std::sqrt(columns) - std::sqrt(columns) / 2 + random.uniform(-3, 3);
      labels.push_back(logistic ? static_cast<Value>(noisy > 0) : noisy);
    }
    data = {{"x", arrayOf(kDouble, {rows, columns}, cells)}, {"y", vectorOf(labels)}};
    solve(valuesOf(data.at("x")), valuesOf(data.at("y")), logistic);
  }

  graph::NamedArrays data;
  Values weights;
  Values standardErrors;

 private:
  void solve(const Values& cells, const Values& labels, bool logistic) {
    const size_t columns = weights.size();
    for (int round = 0; round < (logistic ? 8 : 2); ++round) {
      Table curvature(columns, Values(columns));
      Values slopes(columns);
      Value squares = 0;
      for (size_t row = 0; row < labels.size(); ++row) {
        const Value* x = &cells[row * columns];
        const Value sum = std::inner_product(weights.begin(), weights.end(), x, 0.0L);
        const Value mean = logistic ? 1 / (1 + std::exp(-sum)) : sum;
        squares += (mean - labels[row]) * (mean - labels[row]);
        for (size_t i = 0; i < columns; ++i) {
          slopes[i] += (mean - labels[row]) * x[i];
          for (size_t j = 0; j < columns; ++j) curvature[i][j] += (logistic ? mean * (1 - mean) : 1) * x[i] * x[j];
        }
      }
      standardErrors.clear();
      for (size_t i = 0; const Values& row : inverseOf(curvature)) {
        weights[i] -= std::inner_product(row.begin(), row.end(), slopes.begin(), 0.0L);
        standardErrors.push_back(std::sqrt(row[i++] * (logistic ? 1 : squares / (labels.size() - columns))));
      }
    }
  }
};

/// x w, for such data.
struct LinearModel {
  explicit LinearModel(Long columns, DataType type = kDouble)
      : x(graph.placeholder("x", type, {{-1, columns}})),
        y(graph.placeholder("y", type, {{-1}})),
        w(graph.variable("w", NDArray(type, {columns}))) {}

  graph::Graph graph;
  graph::Variable x;
  graph::Variable y;
  graph::Variable w;
  graph::Variable prediction = x.matmul(w);
};

}  // namespace sd::test
