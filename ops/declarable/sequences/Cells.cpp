#include "ops/declarable/sequences/Cells.h"

namespace sd::ops {
namespace {

Expression timesRows(const Expression& x, const Expression& weights) {
  return call(BuiltIn::matmul, {x, weights}, schema::MatMul{.transposeY = true});
}

}  // namespace

CellSettings::CellSettings(const schema::Recurrent& parameters) : p(parameters), cell{p.cell} {
  requireWithin(p.cell, 0, static_cast<Long>(Cell::Plain), "the kind of cell");
  const int gates = gatesOf(cell);
  if (!p.gates.empty() && !std::ranges::is_permutation(p.gates, std::span(places).first(gates)))
    refuse("the gates' places must be the numbers below ", gates, ", not ", ListView<Long>(p.gates));
  std::ranges::copy(p.gates, places.begin());
  const Long count = std::ssize(p.activations);
  if (count != 0 && count != activationsOf(cell) && count != 2 * Long{activationsOf(cell)})
    refuse("it takes ", activationsOf(cell), " activations for a direction, not ", count);
  for (const Long activation : p.activations)
    requireWithin(activation, 0, static_cast<Long>(Activation::Softplus), "an activation");
  if (!p.slopes.empty() && std::ssize(p.slopes) != 2 * count)
    refuse("it takes an alpha and a beta for each activation");
  if (!(p.clip >= 0 && p.cellClip >= 0)) refuse("a bound must not be negative");
}

size_t CellSettings::indexOf(Long direction, int number) const {
  return (direction * activationsOf(cell) + number) % p.activations.size();
}

Activation CellSettings::activationAt(Long direction, int number) const {
  if (!p.activations.empty()) return Activation{p.activations[indexOf(direction, number)]};
  return number == 0 && cell != Cell::Plain ? Activation::Sigmoid : Activation::Tanh;
}

double CellSettings::slopeAt(Long direction, int number, size_t which) const {
  return p.slopes.empty() ? 0 : p.slopes[2 * indexOf(direction, number) + which];
}

bool CellSettings::isUsual() const {
  bool usual = p.clip == 0 && p.cellClip == 0 && !p.couplesGates;
  const Activation first = cell != Cell::Plain                      ? Activation::Sigmoid
                           : activationAt(0, 0) == Activation::Relu ? Activation::Relu
                                                                    : Activation::Tanh;
  for (const Long direction : {0, 1}) {
    for (int number = 0; number < activationsOf(cell); ++number)
      usual = usual && activationAt(direction, number) == (number == 0 ? first : Activation::Tanh);
  }
  return usual;
}

Expression CellSettings::activated(const Expression& x, Long direction, int number) const {
  const double alpha = slopeAt(direction, number, 0);
  const double beta = slopeAt(direction, number, 1);
  // clang-format off
  switch (activationAt(direction, number)) {
    case Activation::Tanh:            return x.tanh();
    case Activation::Relu:            return x.relu();
    case Activation::Sigmoid:         return x.sigmoid();
    case Activation::Affine:          return x * alpha + beta;
    case Activation::LeakyRelu:       return x.leakyRelu(alpha);
    case Activation::ThresholdedRelu: return select(x > alpha, x, 0);
    case Activation::ScaledTanh:      return (x * beta).tanh() * alpha;
    case Activation::HardSigmoid:     return (x * alpha + beta).clip(0, 1);
    case Activation::Elu:             return x.elu(alpha);
    case Activation::Softsign:        return x.softsign();
    default:                          return x.softplus();
  }
  // clang-format on
}

Expression CellSettings::gate(const Expression& x, Long direction, int number) const {
  return activated(p.clip == 0 ? x : x.clip(-p.clip, p.clip), direction, number);
}

std::vector<Expression> CellSettings::step(const Layer& layer, const Expression& inputs,
                                           const std::vector<Expression>& states) const {
  if (cell == Cell::Gru) return {gruStep(layer, inputs, states[0])};
  const Expression sums = inputs + (timesRows(states[0], layer.weights) + layer.bias);
  return cell == Cell::Lstm ? lstmStep(layer, sums, states[1]) : std::vector{gate(sums, layer.direction)};
}

std::vector<Expression> CellSettings::lstmStep(const Layer& layer, const Expression& sums,
                                               const Expression& cellState) const {
  const std::vector<Expression> parts = sums.split(4, -1);
  const auto peeping = [&](int number, Long peephole, const Expression& state) {
    const Expression& sum = parts[places[number]];
    return gate(layer.peepholes.has_value() ? sum + layer.peepholes->block({peephole, 0}, {1, -1}) * state : sum,
                layer.direction);
  };
  const Expression taken = peeping(0, 0, cellState);
  const Expression kept = p.couplesGates ? 1 - taken : peeping(1, 1, cellState);
  Expression next = kept * cellState + taken * gate(parts[places[2]], layer.direction, 1);
  if (p.cellClip != 0) next = next.clip(-p.cellClip, p.cellClip);
  return {peeping(3, 2, next) * activated(next, layer.direction, 2), next};
}

Expression CellSettings::gruStep(const Layer& layer, const Expression& inputs, const Expression& previous) const {
  const std::vector<Expression> fromInput = inputs.split(3, -1);
  const std::vector<Expression> weights = layer.weights.split(3);
  const std::vector<Expression> biases = layer.bias.split(3);
  const auto product = [&](int number, const Expression& state) {
    return timesRows(state, weights[places[number]]) + biases[places[number]];
  };
  const Expression reset = gate(fromInput[places[0]] + product(0, previous), layer.direction);
  const Expression update = gate(fromInput[places[1]] + product(1, previous), layer.direction);
  const Expression fromState = p.resetsFirst ? product(2, reset * previous) : reset * product(2, previous);
  const Expression candidate = gate(fromInput[places[2]] + fromState, layer.direction, 1);
  return candidate + update * (previous - candidate);
}

}  // namespace sd::ops
