// The rows of attention, the recurrent layers, and the ops that index sequences.
#include "support/Sequences.h"

namespace sd::test {
namespace {

/// Integers are 0 or 1, so that no sum grows large.
NDArray moderate(DataType type, const Extents& shape, Random& random) {
  return isFloat(type) ? someFloats(type, shape, random) : filled(type, shape, [&] { return random.between(0, 1); });
}

/// A 16-bit result is rounded once, from float32.
ShapedCall withBoundOfSums(ShapedCall call) {
  call.ulps = sizeOf(call.expected[0].dataType()) == 2 ? 1 : 16;
  call.least = 1;
  call.signedZeros = false;
  return call;
}

PlainAttention someAttention(DataType type, Random& random) {
  const Long batch = random.between(1, 2);
  const Long keyBatch = random.chance(0.2) ? 1 : batch;
  const Long keyHeads = random.between(1, 2);
  const Long heads = keyHeads * random.between(1, 3);
  const Long tokens = random.between(1, 7);
  const Long keys = random.pick({2, 5, 19});
  const Long width = random.pick({1, 3, 8});
  PlainAttention plain{moderate(type, {batch, heads, tokens, width}, random),
                       moderate(type, {keyBatch, keyHeads, keys, width}, random),
                       moderate(type, {keyBatch, keyHeads, keys, random.pick({1, 4, 17})}, random)};
  if (random.chance(0.5))
    plain.mask =
        filled(DataType::BOOL, broadcastable({batch, heads, tokens, keys}, random), [&] { return random.chance(0.7); });
  plain.causal = random.chance(0.5);
  plain.scale = random.pick({0.0, 0.5});
  return plain;
}

ShapedCall drawAttention(DataType type, Random& random) {
  PlainAttention plain = someAttention(type, random);
  if (plain.causal) plain.past = random.between(0, 3);
  return withBoundOfSums({plain.inputs(), plain.arguments(), {plain.result(floatTypeFor(type))}});
}

ShapedCall drawAttentionWithPast(DataType type, Random& random) {
  PlainAttention plain = someAttention(type, random);
  plain.past = random.between(0, plain.keys.sizeAt(2) - 1);
  Arrays inputs{plain.queries};
  for (const bool isPast : {false, true}) {
    for (const NDArray& whole : {plain.keys, plain.values}) {
      Extents shape = extentsOf(whole);
      shape[2] = isPast ? plain.past : shape[2] - plain.past;
      inputs.push_back(gathered(whole, shape, [&](Extents at) { return at[2] += isPast ? 0 : plain.past, at; }));
    }
  }
  if (plain.mask.has_value()) inputs.push_back(*plain.mask);
  return withBoundOfSums({inputs, plain.arguments(), {plain.result(floatTypeFor(type)), plain.keys, plain.values}});
}

ShapedCall drawRotary(DataType type, Random& random) {
  Extents shape = smallShape(random);
  Extents angles = broadcastable(shape, random);
  const Long pairs = angles.back() = random.pick({1, 2, 9});
  shape.back() = 2 * pairs + random.pick({0, 0, 3});
  const Arrays inputs{smallWholes(type, shape, random), smallWholes(type, angles, random),
                      smallWholes(type, angles, random)};
  const std::vector<Elements> all(inputs.begin(), inputs.end());
  const bool interleaved = random.chance(0.5);
  const NDArray z = tabulated(floatTypeFor(type), shape, [&](const Extents& at) {
    if (at.back() >= 2 * pairs) return all[0](at);
    const bool isSecond = (interleaved ? at.back() % 2 : at.back() / pairs) == 1;
    Extents angle = at;
    angle.back() = interleaved ? at.back() / 2 : at.back() % pairs;
    Extents other = at;
    other.back() += (isSecond ? -1 : 1) * (interleaved ? 1 : pairs);
    return all[0](at) * broadcastAt(all[1], angle) + (isSecond ? 1 : -1) * all[0](other) * broadcastAt(all[2], angle);
  });
  return {inputs, {.b = {static_cast<char>(interleaved)}}, {z}, 0, 0, false};
}

ShapedCall drawRecurrence(DataType type, Random& random, PlainRecurrence::Cell cell) {
  const PlainRecurrence plain =
      PlainRecurrence::draw(cell, random.between(1, 3), random.between(1, 3), random.between(1, 3), random,
                            [&](const Extents& shape) { return moderate(type, shape, random); });
  return withBoundOfSums({plain.inputs, plain.arguments(), plain.results(floatTypeFor(type))});
}

ShapedCall drawReverseSequence(DataType type, Random& random) {
  const NDArray x = anyValues(type, smallShape(random, 2), random);
  const Long time = random.between(0, x.rankOf() - 1);
  const Long batch = (time + random.between(1, x.rankOf() - 1)) % x.rankOf();
  const Extents shape = extentsOf(x);
  const NDArray lengths = filled(random.pick({DataType::INT32, DataType::INT64}), {shape[batch]},
                                 [&] { return random.between(0, shape[time]); });
  const std::vector<Long> counts = lengths.toVector<Long>();
  const NDArray z = gathered(x, shape, [&](Extents at) {
    if (at[time] < counts[at[batch]]) at[time] = counts[at[batch]] - 1 - at[time];
    return at;
  });
  return {{x, lengths}, {.i = {eitherWay(time, x.rankOf(), random), batch}}, {z}};
}

}  // namespace

std::vector<ShapedOpRow> sequenceRows() {
  using enum ShapedOpRow::Gradient;
  using enum PlainRecurrence::Cell;
  return {
      {"attention", drawAttention, Curved, true},
      {"attention_with_past", drawAttentionWithPast, InGraphs},
      {"rotary_embedding", drawRotary, Linear, true},
      {"lstm_layer", SD_DRAW(drawRecurrence(type, random, Lstm)), InGraphs},
      {"gru_layer", SD_DRAW(drawRecurrence(type, random, Gru)), InGraphs},
      {"rnn_layer", SD_DRAW(drawRecurrence(type, random, Rnn)), InGraphs},
      {"reverse_sequence", drawReverseSequence, Linear, true},
  };
}

}  // namespace sd::test
