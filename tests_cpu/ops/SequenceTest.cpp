// Attention and recurrent layers that are large enough for every path of their kernels.
#include <cmath>

#include "support/Refusals.h"
#include "support/Sequences.h"

namespace sd::test {
namespace {

PlainAttention longAttention(DataType type, Random& random) {
  const Long heads = random.between(1, 2);
  const Long tokens = random.pick({1, 2, 37, 150});
  const Long keys = random.pick({33, 300, tokens > 100 ? 150 : 1100});
  const Long width = random.pick({5, 32, 40});
  PlainAttention plain{someFloats(type, {1, heads * random.between(1, 2), tokens, width}, random) * 4,
                       someFloats(type, {1, heads, keys, width}, random),
                       someFloats(type, {1, heads, keys, random.pick({3, 16, 70})}, random)};
  const Extents masked{1, 1, random.chance(0.5) ? tokens : 1, keys};
  const Long visible = random.between(1, keys);
  const auto isSeen = [&](const Extents& at) { return at[3] == 0 || (at[3] < visible && random.chance(0.8)); };
  if (random.chance(0.3)) plain.mask = tabulated(DataType::BOOL, masked, isSeen);
  if (random.chance(0.4))
    plain.mask = tabulated(type, masked, [&](const Extents& at) { return isSeen(at) ? random.uniform(-2, 2) : -kInf; });
  plain.causal = random.chance(0.5);
  plain.past = plain.causal && random.chance(0.5) ? std::max(keys - tokens, Long{0}) : 0;
  return plain;
}

TEST(Attention, MatchesAPlainLoopOnLongSequencesWithTheSameBitsOnAnyThreads) {
  Random random(1);
  for (int round = 0; round < 30; ++round) {
    const DataType type = round % 3 == 0 ? DataType::DOUBLE : kFloat;
    const PlainAttention plain = longAttention(type, random);
    const NDArray expected = plain.result(DataType::DOUBLE);
    const Arrays inputs = inLayout(plain.inputs(), random.chance(0.6) ? Layout::C : random.pick(kLayouts), random);
    forEachInstructionSet([&] {
      const NDArray z = evaluate("attention", inputs, plain.arguments())[0];
      EXPECT_LE(errorOf(z, expected), type == kFloat ? 2e-6 : 1e-14) << "round " << round;
      withThreads(3, [&] { EXPECT_TRUE(matches(evaluate("attention", inputs, plain.arguments())[0], z)); });
    });
  }
}

TEST(Attention, HasTheGradientsOfFiniteDifferencesOnLongSequences) {
  Random random(2);
  for (int round = 0; round < 14; ++round) {
    const PlainAttention plain = longAttention(DataType::DOUBLE, random);
    Arrays inputs = plain.inputs();
    const NDArray g =
        someFloats(DataType::DOUBLE, extentsOf(outputsFor("attention", inputs, plain.arguments())[0]), random);
    inputs.push_back(g);
    const Arrays gradients = evaluate("attention_bp", inputs, plain.arguments());
    for (size_t i = 0; i < 3; ++i) {
      const NDArray direction = someFloats(DataType::DOUBLE, extentsOf(inputs[i]), random);
      const auto lossAt = [&](double shift) {
        Arrays moved = plain.inputs();
        moved[i] = moved[i] + direction * shift;
        return (evaluate("attention", moved, plain.arguments())[0] * g).sum().e<double>(0);
      };
      EXPECT_NEAR((gradients[i] * direction).sum().e<double>(0), (lossAt(1e-5) - lossAt(-1e-5)) / 2e-5, 1e-6)
          << "round " << round;
    }
    for (NDArray& input : inputs) input = isFloat(input.dataType()) ? input.cast(kFloat) : input;
    forEachInstructionSet([&] {
      const Arrays narrow = evaluate("attention_bp", inputs, plain.arguments());
      for (size_t i = 0; i < 3; ++i)
        EXPECT_LE((narrow[i] - gradients[i]).abs().max().e<double>(0), 1e-4) << "round " << round;
    });
  }
}

TEST(Attention, SurvivesHugeScoresAndShowsNaN) {
  const NDArray keys = parse("float32[3,1] 1 3 2");
  const NDArray values = parse("float32[3,1] 10 20 30");
  EXPECT_TRUE(matches(evaluate("attention", {parse("float32[3,1] 1e30 -1e30 nan"), keys, values})[0],
                      "float32[3,1] 20 10 nan"));
  for (const char* mask : {"bool[3] 0 1 1", "float32[3] -inf 0 0", "float32[3] -3e38 0 0"})
    EXPECT_TRUE(
        matches(evaluate("attention", {parse("float32[1,1] 1"), parse("float32[3,1] nan 1 1"), values, parse(mask)})[0],
                "float32[1,1] 25"));
  EXPECT_TRUE(matches(evaluate("attention", {parse("float32[2,1] 1"), parse("float32[0,1]"), parse("float32[0,4]")})[0],
                      "float32[2,4] 0"));
}

TEST(RecurrentLayers, MatchAPlainLoopOnWideLayersWithTheSameBitsOnAnyThreads) {
  Random random(3);
  for (int round = 0; round < 36; ++round) {
    const DataType type = round % 4 == 0 ? DataType::DOUBLE : kFloat;
    const Long units = random.pick({7, 16, 45, 128});
    const PlainRecurrence plain = PlainRecurrence::draw(
        static_cast<PlainRecurrence::Cell>(round % 3), random.pick({1, 9}), random.pick({1, 2, units > 100 ? 7 : 20}),
        units, random, [&](const Extents& shape) {
          return someFloats(type, shape, random) * (shape.back() == units ? 2 / std::sqrt(units) : 0.5);
        });
    SCOPED_TRACE(testing::Message() << plain.op() << " on " << plain.inputs[0].shape() << " and "
                                    << plain.inputs[2].shape() << " with " << plain.inputs.size() << " arrays");
    const Arrays expected = plain.results(DataType::DOUBLE);
    forEachInstructionSet([&] {
      const Arrays outputs = evaluate(plain.op(), plain.inputs, plain.arguments());
      for (size_t i = 0; i < outputs.size(); ++i)
        EXPECT_LE((outputs[i] - expected[i]).abs().max().e<double>(0), type == kFloat ? 3e-6 : 1e-14)
            << "round " << round;
      withThreads(3,
                  [&] { EXPECT_TRUE(matches(evaluate(plain.op(), plain.inputs, plain.arguments())[0], outputs[0])); });
    });
  }
}

TEST(RecurrentLayers, GiveTheirFirstStateAfterNoStep) {
  const NDArray weights = parse("float32[1,1,1] 1");
  const NDArray zero = parse("float32[] 0");
  const Arrays outputs = parse("float32[0,2,1]").rnn(weights, weights, zero, zero, {parse("float32[1,2,1] 3 4")});
  EXPECT_TRUE(matches(outputs[0], "float32[0,2,1]"));
  EXPECT_TRUE(matches(outputs[1], "float32[1,2,1] 3 4"));
}

TEST(SequenceOps, NameWhatIsWrong) {
  const NDArray x = parse("float32[3,2,4] 1");
  const NDArray zero = parse("float32[] 0");
  const NDArray weights = parse("float32[1,5,4] 1");
  const NDArray recurrent = parse("float32[1,5,5] 1");
  expectRefusals({
      {[&] { x.attention(parse("float32[3,2,5]"), x); }, "the queries have the width 4, but the keys 5"},
      {[&] { x.attention(x, parse("float32[3,7,4]")); }, "there are 2 keys, but 7 values"},
      {[&] { x.attention(x.slice(0, 0, 2), x.slice(0, 0, 2)); }, "3 heads are no multiple of the keys' 2"},
      {[&] { x.maskedAttention(x, x, parse("int32[2] 1")); }, "a mask is of bools, or of floats"},
      {[&] { x.maskedAttention(x, x, parse("bool[3] 1")); }, "the mask"},
      {[&] { x.rotaryEmbedding(parse("float32[3] 1"), parse("float32[3] 1")); }, "has no 3 pairs"},
      {[&] { x.lstm(weights, recurrent, zero, zero, {}); }, "the array of recurrent weights"},
      {[&] { x.rnn(weights, recurrent, zero, zero, {parse("float32[1,3,5]")}); }, "a first state"},
      {[&] {
         x.rnn(weights, recurrent, zero, zero, {zero, parse("int32[2] 1 4")});
       },
       "a length must be from 0 to 3, not 4"},
      {[&] { x.reverseSequence(parse("int32[2] -1 1")); }, "a length must be from 0 to 3, not -1"},
      {[&] { x.reverseSequence(parse("int32[2] 1"), 1, 1); }, "different axes"},
      {[&] { x.gatherNd(parse("int32[2] 0 2")); }, "index 2 is out of range"},
      {[&] { x.gatherNd(parse("int32[4] 0")); }, "the indices' last extent"},
  });
}

}  // namespace
}  // namespace sd::test
