#include "support/Sequences.h"

#include <cmath>
#include <numeric>

namespace sd::test {
namespace {

using Cell = PlainRecurrence::Cell;

Long gatesOf(Cell cell) { return cell == Cell::Lstm ? 4 : cell == Cell::Gru ? 3 : 1; }
size_t statesOf(Cell cell) { return cell == Cell::Lstm ? 2 : 1; }

/// One sequence in one direction.
class Walk {
 public:
  enum Input : size_t { kX, kWeights, kRecurrentWeights, kBias, kRecurrentBias, kStates };

  Walk(const PlainRecurrence& layer, const std::vector<Elements>& inputs, Long direction, Long sequence)
      : layer_(layer),
        inputs_(inputs),
        direction_(direction),
        sequence_(sequence),
        units_(inputs[kRecurrentWeights].shape[2]) {
    for (size_t i = 0; i < statesOf(layer.cell); ++i) {
      Values& state = states.emplace_back(units_);
      for (Long unit = 0; unit < units_ && kStates + i < inputs.size(); ++unit)
        state[unit] = inputs[kStates + i]({direction, sequence, unit});
    }
  }

  std::vector<Values> states;

  void step(Long time) {
    Values x(inputs_[kX].shape[2]);
    for (Long i = 0; i < std::ssize(x); ++i) x[i] = inputs_[kX]({time, sequence_, i});
    const Values fromInput = affine(kWeights, x);
    const Values fromState = affine(kRecurrentWeights, states[0]);
    if (layer_.cell == Cell::Gru) return gruStep(fromInput, fromState);
    for (Long unit = 0; unit < units_; ++unit) {
      const auto sum = [&](Long gate) { return fromInput[gate * units_ + unit] + fromState[gate * units_ + unit]; };
      if (layer_.cell == Cell::Rnn) {
        states[0][unit] = std::tanh(clipped(sum(0)));
        continue;
      }
      Value& cell = states[1][unit];
      const auto peep = [&](Long gate) {
        return inputs_.size() > kStates + 3 ? inputs_.back()({direction_, gate * units_ + unit}) * cell : 0;
      };
      cell = logistic(sum(1) + peep(1)) * cell + logistic(sum(0) + peep(0)) * std::tanh(clipped(sum(2)));
      states[0][unit] = logistic(sum(3) + peep(2)) * std::tanh(cell);
    }
  }

 private:
  Value clipped(Value x) const { return layer_.clip == 0 ? x : std::clamp<Value>(x, -layer_.clip, layer_.clip); }
  Value logistic(Value x) const { return 1 / (1 + std::exp(-clipped(x))); }

  Values affine(size_t weights, const Values& x) const {
    const Long rows = inputs_[weights].shape[1];
    Values sums(rows);
    for (Long row = 0; row < rows; ++row) {
      const auto own = inputs_[weights].values.begin() + (direction_ * rows + row) * std::ssize(x);
      sums[row] = std::inner_product(x.begin(), x.end(), own, inputs_[weights + 2]({direction_, row}));
    }
    return sums;
  }

  void gruStep(const Values& fromInput, const Values& fromState) {
    const auto gate = [&](Long place) { return logistic(fromInput[place] + fromState[place]); };
    Values reset = states[0];
    for (Long unit = 0; unit < units_; ++unit) reset[unit] *= gate(unit);
    const Values fromReset = affine(kRecurrentWeights, reset);
    for (Long unit = 0, place = 2 * units_; unit < units_; ++unit, ++place) {
      const Value candidate = std::tanh(
          clipped(fromInput[place] + (layer_.resetsFirst ? fromReset[place] : gate(unit) * fromState[place])));
      states[0][unit] = (1 - gate(units_ + unit)) * candidate + gate(units_ + unit) * states[0][unit];
    }
  }

  const PlainRecurrence& layer_;
  const std::vector<Elements>& inputs_;
  Long direction_;
  Long sequence_;
  Long units_;
};

}  // namespace

Value broadcastAt(const Elements& array, const Extents& index) {
  Extents own(index.end() - std::ssize(array.shape), index.end());
  for (size_t axis = 0; axis < own.size(); ++axis) own[axis] %= array.shape[axis];
  return array(own);
}

Arrays PlainAttention::inputs() const {
  Arrays all{queries, keys, values};
  if (mask.has_value() || past != 0) all.push_back(mask.value_or(NDArray::scalar(true)));
  if (past != 0) all.push_back(NDArray::scalar(past));
  return all;
}

NDArray PlainAttention::result(DataType type) const {
  const Elements q(queries);
  const Elements k(keys);
  const Elements v(values);
  const Elements masks(mask.value_or(NDArray::scalar(true)));
  const bool adds = mask.has_value() && isFloat(mask->dataType());
  const Long count = k.shape[2];
  const Long width = k.shape[3];
  Values results;
  forEachIndex({q.shape[0], q.shape[1], q.shape[2]}, [&](const Extents& at) {
    const Long head = at[0] % k.shape[0] * k.shape[1] + at[1] / (q.shape[1] / k.shape[1]);
    const auto query = q.values.begin() + ((at[0] * q.shape[1] + at[1]) * q.shape[2] + at[2]) * width;
    Values scores(count, -kInf);
    for (Long key = 0; key < count && (!causal || key <= at[2] + past); ++key) {
      const Value allowed = broadcastAt(masks, {at[0], at[1], at[2], key});
      const Value product =
          std::inner_product(query, query + width, k.values.begin() + (head * count + key) * width, Value{0});
      if (adds || allowed != 0)
        scores[key] = product * (scale != 0 ? scale : 1 / std::sqrt(Value(width))) + (adds ? allowed : 0);
    }
    const Value largest = std::ranges::max(scores);
    Value total = 0;
    for (Value& score : scores) total += score = largest == -kInf ? 0 : std::exp(score - largest);
    for (Long column = 0; column < v.shape[3]; ++column) {
      Value sum = 0;
      for (Long key = 0; key < count; ++key) sum += scores[key] * v.values[(head * count + key) * v.shape[3] + column];
      results.push_back(total == 0 ? 0 : sum / total);
    }
  });
  return arrayOf(type, {q.shape[0], q.shape[1], q.shape[2], v.shape[3]}, results);
}

PlainRecurrence PlainRecurrence::draw(Cell cell, Long steps, Long batch, Long units, Random& random,
                                      const std::function<NDArray(const Extents&)>& array) {
  const Long directions = random.between(1, 2);
  const Long features = random.between(1, 5);
  const Long rows = gatesOf(cell) * units;
  Arrays inputs{array({steps, batch, features}), array({directions, rows, features}), array({directions, rows, units}),
                array({directions, rows}), array({directions, rows})};
  const Long more = random.between(0, cell == Cell::Lstm ? 4 : 2);
  const auto states = static_cast<Long>(statesOf(cell));
  for (Long i = 0; i < std::min(more, states); ++i) inputs.push_back(array({directions, batch, units}));
  if (more > states) inputs.push_back(filled(DataType::INT32, {batch}, [&] { return random.between(0, steps); }));
  if (more > states + 1) inputs.push_back(array({directions, 3 * units}));
  return {cell, inputs, random.chance(0.3), cell == Cell::Gru && random.chance(0.5), random.chance(0.15) ? 0.75 : 0};
}

Args PlainRecurrence::arguments() const {
  return {.t = {clip, 0}, .i = {0, 0, 0}, .b = {static_cast<char>(backwards), static_cast<char>(resetsFirst), 0}};
}

Arrays PlainRecurrence::results(DataType type) const {
  const std::vector<Elements> all(inputs.begin(), inputs.end());
  const Long steps = all[Walk::kX].shape[0];
  const Long batch = all[Walk::kX].shape[1];
  const Long directions = all[Walk::kWeights].shape[0];
  const Long units = all[Walk::kRecurrentWeights].shape[2];
  const size_t lengths = Walk::kStates + statesOf(cell);
  Values outputs(steps * batch * directions * units);
  std::vector<Values> last(statesOf(cell));
  forEachIndex({directions, batch}, [&](const Extents& at) {
    Walk walk(*this, all, at[0], at[1]);
    const Long length = lengths < all.size() ? static_cast<Long>(all[lengths]({at[1]})) : steps;
    for (Long turn = 0; turn < length; ++turn) {
      const Long time = backwards == (at[0] == 0) ? length - 1 - turn : turn;
      walk.step(time);
      std::ranges::copy(walk.states[0], outputs.begin() + ((time * batch + at[1]) * directions + at[0]) * units);
    }
    for (size_t i = 0; i < last.size(); ++i) std::ranges::copy(walk.states[i], std::back_inserter(last[i]));
  });
  Arrays results{arrayOf(type, {steps, batch, directions * units}, outputs)};
  for (const Values& state : last) results.push_back(arrayOf(type, {directions, batch, units}, state));
  return results;
}

}  // namespace sd::test
