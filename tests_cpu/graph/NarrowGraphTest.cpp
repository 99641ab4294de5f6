// Graphs with quantised or 16-bit weights. The oracle is the same graph without fusion, or a plain loop.
#include <gmock/gmock.h>

#include <set>

#include "support/Bytes.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Variable;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

/// Its scales are powers of two, so that floats and integers give one result.
class QuantizedGraph : public testing::Test {
 protected:
  Variable bytesOf(const Variable& x, float scale, const NDArray& zeroPoint) {
    return x.quantize(graph.constant("", NDArray::scalar(scale)), graph.constant("", zeroPoint));
  }

  Variable rounded(const Variable& x, float scale) {
    const NDArray zeroPoint = someBytes(someByteType(random), {}, random);
    return bytesOf(x, scale, zeroPoint)
        .dequantize(graph.constant("", NDArray::scalar(scale)), graph.constant("", zeroPoint));
  }

  Variable weights(const Extents& shape, Long axis, bool isSymmetric = false) {
    const DataType type = isSymmetric ? DataType::INT8 : someByteType(random);
    const Extents along = random.chance(0.5) ? Extents{shape[axis]} : Extents{};
    const NDArray zeroPoints =
        isSymmetric || random.chance(0.5) ? arrayOf(type, along, {0}) : someBytes(type, along, random);
    return graph.constant("", someBytes(type, shape, random, random.chance(0.3)))
        .dequantize(graph.constant("", filled(kFloat, along,
                                              [&] {
                                                return random.pick({0x1p-7, 0x1p-8});
                                              })),
                    graph.constant("", zeroPoints), axis);
  }

  Variable bias(const Extents& shape) { return graph.constant("", smallWholes(kFloat, shape, random)); }

  /// A weight is packed at its second use.
  void expectSameWithFusion(const Variable& z, const NDArray& x, const char* kernel) {
    const graph::NamedArrays feeds{{"x", x}};
    forEachInstructionSet([&] {
      const NDArray expected = graph.prepare({.outputs = {z.name()}, .fuse = false}).run(feeds).outputs.at(z.name());
      const auto prepared = Graph::fromBytes(graph.toBytes()).prepare({{z.name()}});
      for (int run = 1; run <= 3; ++run)
        withThreads(run, [&] {
          EXPECT_TRUE(matches(prepared.run(feeds).outputs.at(z.name()), expected, 0, false)) << x.shape();
        });
      EXPECT_THAT(prepared.profile(feeds), Contains(Key(HasSubstr(kernel))));
    });
  }

  NDArray steps(const Extents& shape) {
    return filled(kFloat, shape, [&] { return random.between(-600, 600) / 64.0L; });
  }

  Random random{1};
  Graph graph;
};

TEST_F(QuantizedGraph, MultipliesIntegersBetweenPairs) {
  for (int round = 0; round < 24; ++round, graph = Graph()) {
    const Long terms = random.pick({7, 64, 130});
    const Long columns = random.pick({5, 48, 100});
    const Variable x = rounded(graph.placeholder("x", kFloat, {{-1, -1, terms}}), 0x1p-4F);
    const Variable z = (round % 2 == 0 ? x.matmul(weights({terms, columns}, 1))
                                       : graph.apply("matmul", {x, weights({columns, terms}, 0)}, {.i = {0, 1}})[0]) +
                       bias({columns});
    const Variable ended = round % 3 == 0   ? z
                           : round % 3 == 1 ? rounded(z.relu(), 0.25F)
                                            : bytesOf(z, 0.5F, parse("int8[] -3"));
    expectSameWithFusion(ended, steps({random.between(1, 2), random.pick({1, 5, 70}), terms}), "matmul_integer");
  }
}

TEST_F(QuantizedGraph, KeepsFloatsWhereIntegersCouldWrap) {
  const auto floatsOf = [&](const Variable& bytes) {
    return bytes.dequantize(graph.constant("", NDArray::scalar(0x1p-7F)), graph.constant("", parse("uint8[] 0")));
  };
  const Variable z = floatsOf(graph.placeholder("x", DataType::UINT8, {{1, 140000}}))
                         .matmul(floatsOf(graph.constant("", parse("uint8[140000,2] 128"))));
  EXPECT_TRUE(matches(graph.prepare({{z.name()}}).run({{"x", parse("uint8[1,140000] 128")}}).outputs.at(z.name()),
                      "float32[1,2] 140000"));
}

TEST_F(QuantizedGraph, ConvolvesIntegersBetweenPairs) {
  for (int round = 0; round < 16; ++round, graph = Graph()) {
    const Long channels = random.pick({3, 16, 21});
    const Long taps = random.pick({1, 3});
    const Variable x = rounded(graph.placeholder("x", kFloat, {{-1, channels, -1, -1}}), 0x1p-4F);
    const auto layer = [&](const Variable& images) {
      const Arguments same{.i = {0, 4, taps / 2, taps / 2, taps / 2, taps / 2, 0, 1, 0}};
      return graph.apply("conv", {images, weights({channels, channels, taps, taps}, 0), bias({channels})}, same)[0];
    };
    const Variable z = rounded((rounded(layer(rounded(layer(x).relu(), 0.25F)), 1) + x).relu(), 1);
    expectSameWithFusion(round % 2 == 0 ? z : rounded(z.maxPool({2, 2}), 1),
                         steps({random.between(1, 2), channels, 9, random.pick({2, 14})}), "conv_integer");
  }
}

TEST_F(QuantizedGraph, QuantisesAtRunTimeAsTheSingleOpsDo) {
  for (int round = 0; round < 12; ++round, graph = Graph()) {
    const Long terms = random.pick({9, 96, 401});
    const Variable x = graph.placeholder("x", kFloat, {{-1, terms}});
    const std::vector<Variable> bytes = (round % 2 == 0 ? x : x.tanh()).dynamicQuantize();
    const auto product = [&] {
      const NDArray w = someBytes(someByteType(random), {terms, 70}, random);
      const Variable sums = bytes[0].matmulInteger(graph.constant("", w), bytes[2],
                                                   graph.constant("", someBytes(w.dataType(), {70}, random)));
      return sums.cast(kFloat) * (bytes[1] * 0.003) + bias({70});
    };
    const Variable z = round % 3 == 0   ? product() * product()
                       : round % 3 == 1 ? product().geluErf()
                                        : product().layerNorm(bias({70}), bias({70}), 1e-5);
    expectSameWithFusion(z, someFloats(kFloat, {random.pick({1, 6, 130}), terms}, random, random.pick({-3.0, 0.5})),
                         "matmul_integer");
  }
}

TEST_F(QuantizedGraph, MultipliesFloatsByPackedBytes) {
  for (const Long rows : {1, 2, 30}) {
    graph = Graph();
    const Variable z = graph.placeholder("x", kFloat, {{-1, 90}}).matmul(weights({90, 150}, 1, true));
    expectSameWithFusion(z, steps({rows, 90}), "matmul");
    EXPECT_THAT(graph.prepare({{z.name()}}).profile({{"x", steps({rows, 90})}}),
                Not(Contains(Key(HasSubstr("dequantize")))));
  }
}

TEST_F(QuantizedGraph, PicksRowsBeforeItWidensThem) {
  for (int round = 0; round < 8; ++round, graph = Graph()) {
    const Variable z = weights({300, 40}, round % 2).gather(graph.placeholder("x", DataType::INT64, {{-1, -1}}));
    expectSameWithFusion(z, filled(DataType::INT64, {2, 7}, [&] { return random.between(-300, 299); }), "gather");
  }
}

TEST(SixteenBitWeights, GiveTheBitsOfTheirFloat32Copies) {
  Random random(2);
  for (const DataType type : {DataType::HALF, DataType::BFLOAT16}) {
    const NDArray w = someFloats(type, {130, 75}, random);
    Graph graph;
    graph.placeholder("x", kFloat, {{-1, 130}}).matmul(graph.constant("w", w).cast(kFloat)).rename("z");
    forEachInstructionSet([&] {
      const auto prepared = graph.prepare({{"z"}});
      for (const Long rows : {9, 9, 1, 100}) {
        const NDArray x = someFloats(kFloat, {rows, 130}, random);
        EXPECT_TRUE(matches(prepared.run({{"x", x}}).outputs.at("z"), x.matmul(w.cast(kFloat))));
      }
    });
  }
}

/// Which of the two it is depends on the CPU.
TEST(BFloat16Products, RoundBothFactorsOrChangeNothing) {
  Random random(3);
  const NDArray w = someFloats(kFloat, {131, 75}, random);
  Graph graph;
  graph.placeholder("x", kFloat, {{-1, 131}}).matmul(graph.constant("w", w)).rename("z");
  forEachInstructionSet([&] {
    graph.setBFloat16Products(false);
    const auto plain = graph.prepare({{"z"}});
    graph.setBFloat16Products(true);
    const auto narrow = graph.prepare({{"z"}});
    std::set<bool> rounds;
    for (const Long rows : {9, 9, 1, 100}) {
      const NDArray x = someFloats(kFloat, {rows, 131}, random);
      const NDArray z = narrow.run({{"x", x}}).outputs.at("z");
      EXPECT_TRUE(matches(plain.run({{"x", x}}).outputs.at("z"), x.matmul(w)));
      const auto narrowed = [](const NDArray& factor) {
        return factor.cast(DataType::BFLOAT16).cast(DataType::DOUBLE);
      };
      rounds.insert(!matches(z, x.matmul(w)));
      EXPECT_LE(errorOf(z, *rounds.rbegin() ? narrowed(x).matmul(narrowed(w)) : x.matmul(w)), 1e-6);
    }
    EXPECT_EQ(rounds.size(), 1);
    testing::Test::RecordProperty(testedKernels() + " rounds", *rounds.begin() ? 1 : 0);
  });
}

}  // namespace
}  // namespace sd::test
