// The rows of casts, selections, products and updaters.
#include <cmath>
#include <numeric>

#include "support/Draws.h"

namespace sd::test {
namespace {

ShapedCall drawCast(DataType type, Random& random) {
  const NDArray x = anyValues(type, randomShape(random), random);
  const DataType target = random.pick(kAllDataTypes);
  Values results = valuesOf(x);
  for (Value& value : results) value = castTo(target, value, !isFloat(type));
  return {{x}, {.i = {static_cast<Long>(target)}}, {arrayOf(target, extentsOf(x), results)}};
}

ShapedCall drawSelect(DataType type, Random& random) {
  const Extents shape = randomShape(random);
  std::array shapes{shape, broadcastable(shape, random), broadcastable(shape, random)};
  std::swap(shapes[0], shapes[random.between(0, 2)]);
  const DataType conditionType = random.chance(0.5) ? DataType::BOOL : random.pick(kAllDataTypes);
  const Arrays inputs{
      filled(conditionType, shapes[0], [&] { return random.chance(0.5) ? 0 : random.anyOf(conditionType); }),
      anyValues(type, shapes[1], random), anyValues(type, shapes[2], random)};
  std::array<Values, 3> broadcast;
  for (size_t i = 0; i < 3; ++i) {
    const Values own = valuesOf(inputs[i]);
    for (const size_t index : broadcastIndices(shapes[i], shape)) broadcast[i].push_back(own[index]);
  }
  Values results;
  for (size_t i = 0; i < broadcast[0].size(); ++i) results.push_back(broadcast[broadcast[0][i] != 0 ? 1 : 2][i]);
  return {inputs, {}, {arrayOf(type, shape, results)}};
}

ShapedCall drawBiasAdd(DataType type, Random& random) {
  const Extents shape = randomShape(random);
  const bool channelsFirst = random.chance(0.5);
  const size_t channels = channelsFirst && shape.size() > 1 ? 1 : shape.size() - 1;
  const Arrays inputs{smallWholes(type, shape, random), smallWholes(type, {shape[channels]}, random)};
  Extents along(shape.size(), 1);
  along[channels] = shape[channels];
  const Values bias = valuesOf(inputs[1]);
  Values results = valuesOf(inputs[0]);
  for (size_t i = 0; const size_t place : broadcastIndices(along, shape)) results[i++] += bias[place];
  return {inputs, {.b = {static_cast<char>(channelsFirst)}}, {arrayOf(type, shape, results)}};
}

/// The predictions have the whole shape, and the targets go from 0 to 1.
ShapedCall drawLoss(DataType type, Random& random, Value (*loss)(Value x, Value y), double ulps, Args args = {}) {
  const Extents shape = randomShape(random);
  const Arrays inputs{smallWholes(type, shape, random), filled(type, broadcastable(shape, random), [&] {
                        return random.pick({0.0L, 0.25L, 1.0L});
                      })};
  const Values targets = valuesOf(inputs[1]);
  Values results = valuesOf(inputs[0]);
  for (size_t i = 0; const size_t place : broadcastIndices(extentsOf(inputs[1]), shape)) {
    results[i] = loss(results[i], targets[place]);
    ++i;
  }
  return {inputs, std::move(args), {arrayOf(floatTypeFor(type), shape, results)}, ulps};
}

ShapedCall drawCrossEntropy(DataType type, Random& random) {
  Extents shape = smallShape(random);
  const NDArray logits = smallWholes(type, shape, random);
  const Values shares = valuesOf(filled(DataType::FLOAT32, shape, [&] { return random.pick({0.0L, 0.25L, 0.5L}); }));
  const Long classes = shape.back();
  shape.pop_back();
  const NDArray labels = filled(DataType::INT32, shape, [&] { return random.between(0, classes - 1); });
  const bool isSparse = !isFloat(type) || random.chance(0.5);
  const Values x = valuesOf(logits);
  Values results = valuesOf(labels);
  for (Long first = 0; Value & result : results) {
    const Long label = first + static_cast<Long>(std::exchange(result, 0));
    Value sum = 0;
    for (Long i = first; i < first + classes; ++i) sum += std::exp(x[i]);
    for (Long i = first; i < first + classes; ++i)
      result += (isSparse ? static_cast<Value>(i == label) : shares[i]) * std::log(sum / std::exp(x[i]));
    first += classes;
  }
  return {{logits, isSparse ? labels : arrayOf(type, extentsOf(logits), shares)},
          {},
          {arrayOf(floatTypeFor(type), shape, results)},
          6};
}

ShapedCall drawMatMul(DataType type, Random& random) {
  const auto extent = [&] { return random.chance(0.03) ? 0 : random.pick({1, 1, 2, 5, 7, 16, 19}); };
  const Long m = extent();
  const Long k = extent();
  const Long n = extent();
  Extents batch(random.between(0, 2));
  for (Long& size : batch) size = random.between(1, 3);
  std::array batches{batch, broadcastable({batch.begin() + random.between(0, std::ssize(batch)), batch.end()}, random)};
  if (random.chance(0.5)) std::swap(batches[0], batches[1]);
  // A vector has no transpose, and a result that lacks an axis has none either.
  const bool isRow = m == 1 && batches[0].empty() && random.chance(0.5);
  const bool isColumn = n == 1 && batches[1].empty() && random.chance(0.5);
  const Extents flags{!isRow && random.chance(0.4), !isColumn && random.chance(0.4),
                      !isRow && !isColumn && random.chance(0.3)};
  const auto shapeOf = [&](Extents shape, Long rows, Long columns, int part) {
    if (part == 1 || !isRow) shape.push_back(rows);
    if (part == 0 || !isColumn) shape.insert(shape.end() - flags[part], columns);
    return shape;
  };
  const Arrays inputs{smallWholes(type, shapeOf(batches[0], m, k, 0), random),
                      smallWholes(type, shapeOf(batches[1], k, n, 1), random)};
  const auto place = [&](size_t matrix, Long row, Long column, Long rows, Long columns, int part) {
    return matrix * rows * columns + (flags[part] != 0 ? column * rows + row : row * columns + column);
  };
  const std::array values{valuesOf(inputs[0]), valuesOf(inputs[1])};
  const std::array matrices{broadcastIndices(batches[0], batch), broadcastIndices(batches[1], batch)};
  const double alpha = random.pick({1.0, 0.5});
  Values results(lengthOf(batch) * m * n);
  for (size_t matrix = 0; matrix < matrices[0].size(); ++matrix) {
    for (Long i = 0; i < m * n * k; ++i) {
      results[place(matrix, i / k / n, i / k % n, m, n, 2)] +=
          alpha * values[0][place(matrices[0][matrix], i / k / n, i % k, m, k, 0)] *
          values[1][place(matrices[1][matrix], i % k, i / k % n, k, n, 1)];
    }
  }
  ShapedCall call{inputs, {.t = {alpha}, .i = flags}, {arrayOf(floatTypeFor(type), shapeOf(batch, m, n, 2), results)}};
  // A sum of one term need not start from +0, and cuBLAS's does not.
  call.signedZeros = k != 1 || testedKernels() != "CUDA";
  return call;
}

constexpr std::array kRates{0.125, 0.75, 0.875, 0.25};

Values nesterovs(Value g, Value before, Value /*unused*/) {
  const Value velocity = kRates[1] * before - kRates[0] * g;
  return {kRates[1] * before - (1 + kRates[1]) * velocity, velocity};
}

/// `rule` gives the step and the new states, from the gradient and the old ones.
ShapedCall drawUpdater(DataType type, Random& random, size_t arrays, Long rates, Values (*rule)(Value, Value, Value)) {
  const Extents shape = randomShape(random);
  ShapedCall call{{}, {.i = {2}}, {}, 4, 1};
  std::array<Values, 3> values;
  for (size_t i = 0; i < values.size(); ++i) {
    const NDArray array =
        filled(type, shape, [&] { return static_cast<Value>(random.between(i == 1 || !isFloat(type) ? 1 : -2, 2)); });
    values[i] = valuesOf(array);
    if (i < arrays) call.inputs.push_back(array);
  }
  std::vector<Values> results(arrays);
  for (size_t i = 0; i < values[0].size(); ++i) {
    const Values step = rule(values[0][i], values[1][i], values[2][i]);
    for (size_t output = 0; output < arrays; ++output) results[output].push_back(step[output]);
  }
  for (size_t output = 0; output < arrays; ++output) {
    const bool holdsSquares = output == 1 && rule != nesterovs;
    call.expected.push_back(arrayOf(holdsSquares && type == DataType::HALF ? DataType::FLOAT32 : floatTypeFor(type),
                                    shape, results[output]));
  }
  const bool asInputs = random.chance(0.3);
  for (const double rate : std::span(kRates).first(rates))
    asInputs ? call.inputs.push_back(NDArray::scalar(rate)) : call.args.t.push_back(rate);
  call.signedZeros = false;
  return call;
}

Values sgd(Value g, Value /*unused*/, Value /*unused*/) { return {kRates[0] * g}; }

Values rmsProp(Value g, Value before, Value /*unused*/) {
  const Value square = kRates[1] * before + (1 - kRates[1]) * g * g;
  return {kRates[0] * g / (std::sqrt(square) + kRates[2]), square};
}

Values adaGrad(Value g, Value before, Value /*unused*/) {
  return {kRates[0] * g / (std::sqrt(before + g * g) + kRates[1]), before + g * g};
}

Values adam(Value g, Value u, Value m) {
  m = kRates[1] * m + (1 - kRates[1]) * g;
  u = kRates[2] * u + (1 - kRates[2]) * g * g;
  return {
      kRates[0] * std::sqrt(1 - std::pow(kRates[2], 3)) / (1 - std::pow(kRates[1], 3)) * m / (std::sqrt(u) + kRates[3]),
      u, m};
}

}  // namespace

std::vector<ShapedOpRow> arithmeticRows() {
  using enum ShapedOpRow::Gradient;
  return {
      {"cast", drawCast, Linear},
      {"select", drawSelect, Linear},
      {"biasadd", drawBiasAdd, Linear},
      {"squared_error",
       SD_DRAW(drawLoss(
           type, random, [](Value x, Value y) { return (x - y) * (x - y); }, 0)),
       Curved},
      {"absolute_error",
       SD_DRAW(drawLoss(
           type, random, [](Value x, Value y) { return std::abs(x - y); }, 0)),
       Curved},
      {"huber_error",
       SD_DRAW(drawLoss(type, random,
                        [](Value x, Value y) {
                          return std::abs(x - y) < 1.5 ? (x - y) * (x - y) / 2 : 1.5 * std::abs(x - y) - 1.125;
                        },
                        0, {.t = {1.5}})),
       Curved},
      {"binary_cross_entropy",
       SD_DRAW(drawLoss(
           type, random, [](Value x, Value y) { return std::log1p(std::exp(x)) - x * y; }, 5)),
       Curved},
      {"axpy", SD_DRAW(drawLoss(type, random, [](Value x, Value y) { return 1.5 * x + y; }, 0, {.t = {1.5}})),
       InGraphs},
      {"cross_entropy", drawCrossEntropy, InGraphs},
      {"matmul", drawMatMul, Linear},
      {"sgd_updater", SD_DRAW(drawUpdater(type, random, 1, 1, sgd))},
      {"nesterovs_updater", SD_DRAW(drawUpdater(type, random, 2, 2, nesterovs))},
      {"rms_prop_updater", SD_DRAW(drawUpdater(type, random, 2, 3, rmsProp))},
      {"ada_grad_updater", SD_DRAW(drawUpdater(type, random, 2, 2, adaGrad))},
      {"adam_updater", SD_DRAW(drawUpdater(type, random, 3, 4, adam))},
  };
}

}  // namespace sd::test
