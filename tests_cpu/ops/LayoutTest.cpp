// Seeded property tests of the loops: random shapes, strides, overlaps and thread counts against a naive loop.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "ops/cases/OpTable.h"
#include "support/Calls.h"

namespace sd::test {
namespace {

struct Shapes {
  Extents x;
  Extents y;
  Extents z;
};

Shapes randomShapes(Random& random, Long maxLength) {
  Shapes shapes;
  const Long rank = random.chance(0.05) ? kMaxRank : random.between(0, 5);
  while (std::cmp_less(shapes.z.size(), rank)) {
    const Long room = maxLength / lengthOf(shapes.z);
    const Long extent = rank == kMaxRank ? random.between(1, 2)
                                         : random.pick({1, 2, 3, 4, 5, 7, 16, 33, 49, 64, 100, 257, 1030, 5000, 40000});
    shapes.z.insert(shapes.z.begin() + random.between(0, static_cast<Long>(shapes.z.size())), std::min(extent, room));
  }
  shapes.x = shapes.y = shapes.z;
  for (Long axis = 0; axis < rank; ++axis) {
    if (random.chance(0.45)) (random.chance(0.3) ? shapes.x : shapes.y)[axis] = 1;
  }
  Extents& shorter = random.chance(0.5) ? shapes.x : shapes.y;
  while (!shorter.empty() && shorter.front() == 1 && random.chance(0.8)) shorter.erase(shorter.begin());
  return shapes;
}

NDArray randomArray(DataType type, const Extents& extents, Random& random, bool whole = false) {
  Values values(std::min<Long>(lengthOf(extents), 4999));
  for (Value& value : values) value = whole ? static_cast<Value>(random.between(-9, 9)) : random.uniform(0.2, 3);
  return arrayOf(type, extents, values);
}

NDArray anyLayout(const NDArray& array, Random& random) {
  return random.chance(0.4) ? array : inLayout(array, random.pick(kLayouts), random);
}

const OpRow& rowOf(const std::string& name) {
  return *std::find_if(opTable().begin(), opTable().end(), [&](const OpRow& row) { return row.name == name; });
}

/// g times the other factor, summed to one factor's shape.
NDArray productGradient(const NDArray& factor, const NDArray& other, const NDArray& g) {
  const std::vector<size_t> own = broadcastIndices(extentsOf(factor), extentsOf(g));
  const std::vector<size_t> others = broadcastIndices(extentsOf(other), extentsOf(g));
  const Values weights = valuesOf(g);
  const Values values = valuesOf(other);
  Values sums(factor.lengthOf());
  for (size_t i = 0; i < weights.size(); ++i) sums[own[i]] += weights[i] * values[others[i]];
  return arrayOf(factor.dataType(), extentsOf(factor), sums);
}

class Seeded : public testing::TestWithParam<int> {
 protected:
  Random random{static_cast<uint64_t>(GetParam())};

  /// A window at a random place in `memory`, with random strides. It may overlap itself.
  NDArray randomWindow(const NDArray& memory, const Extents& extents) {
    Extents strides;
    while (strides.size() < extents.size()) strides.push_back(random.between(-13, 13));
    return memory.slice(0, memory.lengthOf() / 2 + random.between(-9, 9), 1).view(extents, strides);
  }
};

TEST_P(Seeded, PowMatchesANaiveLoop) {
  for (int round = 0; round < 40; ++round) {
    const Shapes shapes = randomShapes(random, round % 8 == 0 ? 60000 : 6000);
    const NDArray x = anyLayout(randomArray(random.pick({ALL_FLOATS}), shapes.x, random), random);
    const NDArray y = anyLayout(randomArray(random.pick(kAllDataTypes), shapes.y, random), random);
    const NDArray z = anyLayout(outputsFor("Pow", {x, y})[0], random);
    exec("Pow", {x, y}, {z});
    ASSERT_TRUE(matches(z, naiveResult(rowOf("Pow"), x, y, shapes.z), 1)) << " for " << x << " and " << y;
  }
}

TEST_P(Seeded, ElementsOfEverySizeLandInTheirPlace) {
  forEachInstructionSet([&] {
    for (int round = 0; round < 30; ++round) {
      const Shapes shapes = randomShapes(random, 40000);
      const DataType type = random.pick({DataType::INT8, DataType::INT16, DataType::INT32, DataType::INT64});
      const NDArray x = anyLayout(randomArray(type, shapes.x, random, true), random);
      const NDArray y = anyLayout(randomArray(type, shapes.y, random, true), random);
      const NDArray z = anyLayout(outputsFor("subtract", {x, y})[0], random);
      exec("subtract", {x, y}, {z});
      ASSERT_TRUE(matches(z, naiveResult(rowOf("subtract"), x, y, shapes.z))) << " for " << x << " and " << y;
    }
  });
}

TEST_P(Seeded, GradientSumsMatchANaiveLoop) {
  forEachInstructionSet([&] {
    for (int round = 0; round < 20; ++round) {
      const Shapes shapes = randomShapes(random, round % 5 == 0 ? 300000 : 20000);
      Arrays inputs;
      for (const Extents& shape : {shapes.x, shapes.y, shapes.z}) {
        inputs.push_back(anyLayout(randomArray(random.pick({ALL_FLOATS}), shape, random, true), random));
      }
      const Arrays outputs = inLayout(outputsFor("multiply_bp", inputs), random.pick(kLayouts), random);
      exec("multiply_bp", inputs, outputs);
      for (const int i : {0, 1}) {
        ASSERT_TRUE(matches(outputs[i], productGradient(inputs[i], inputs[1 - i], inputs[2]), 0, false))
            << " for " << inputs[0] << " and " << inputs[1];
      }
    }
  });
}

TEST_P(Seeded, BitsDoNotDependOnTheThreads) {
  for (int round = 0; round < 8; ++round) {
    const Shapes shapes = randomShapes(random, 200000);
    Arrays inputs;
    for (const Extents& shape : {shapes.x, shapes.y, shapes.z}) {
      inputs.push_back(anyLayout(randomArray(DataType::DOUBLE, shape, random), random));
    }
    Arrays alone;
    withThreads(1, [&] { alone = evaluate("Pow_bp", inputs); });
    for (const int threads : {2, 7}) {
      withThreads(threads, [&] {
        const Arrays together = evaluate("Pow_bp", inputs);
        EXPECT_TRUE(matches(together[0], alone[0]));
        EXPECT_TRUE(matches(together[1], alone[1]));
      });
    }
  }
}

TEST_P(Seeded, OverlapIsHarmlessOrRefusedExactlyWhenOutputsShareAnElement) {
  int refused = 0;
  constexpr int kRounds = 1500;
  for (int round = 0; round < kRounds; ++round) {
    const NDArray memory = randomArray(DataType::FLOAT32, {400}, random, true);
    const Extents z{random.between(1, 3), random.between(1, 4), random.between(1, 3)};
    const Extents y{random.pick({z[1], Long{1}}), z[2]};
    const Arrays inputs{randomWindow(memory, z), randomWindow(memory, y), randomWindow(memory, z)};
    const Arrays outputs{random.chance(0.2) ? inputs[2] : randomWindow(memory, z), randomWindow(memory, y)};
    const Arrays expected{productGradient(inputs[0], inputs[1], inputs[2]),
                          productGradient(inputs[1], inputs[0], inputs[2])};

    const Values before = valuesOf(memory);
    Values places(before.size());
    std::iota(places.begin(), places.end(), 0);
    setValues(memory, places);
    std::set<Value> written;
    for (const NDArray& output : outputs) {
      for (const Value place : valuesOf(output)) written.insert(place);
    }
    setValues(memory, before);

    const bool distinct = std::cmp_equal(written.size(), lengthOf(z) + lengthOf(y));
    ASSERT_EQ(tryExec("multiply_bp", inputs, outputs) == ND4J_STATUS_OK, distinct) << "round " << round;
    refused += distinct ? 0 : 1;
    for (size_t i = 0; distinct && i < 2; ++i) ASSERT_TRUE(matches(outputs[i], expected[i], 0, false));
    const Values after = valuesOf(memory);
    for (const Value place : places) {
      if (distinct && written.contains(place)) continue;
      ASSERT_EQ(after[static_cast<size_t>(place)], before[static_cast<size_t>(place)]);
    }
  }
  EXPECT_GT(refused, kRounds / 10);
  EXPECT_LT(refused, kRounds * 9 / 10);
}

INSTANTIATE_TEST_SUITE_P(Layouts, Seeded, testing::Range(0, 6));

/// Each way in which a short axis can be broadcast or transposed.
std::vector<std::array<NDArray, 2>> shortAxisOperands(DataType type, Long extent, Random& random) {
  const Long rows = 2100 / extent + 9;
  const auto dense = [&](const Extents& extents) { return randomArray(type, extents, random, true); };
  return {{dense({rows, extent}), dense({rows, 1})},
          {dense({rows, 1}), dense({extent})},
          {dense({rows, 3, extent}), dense({rows, 1, extent})},
          {dense({2, rows, extent}), dense({rows, 2}).slice(1, 0, 1)},
          {dense({rows, extent}), dense({extent, rows}).transpose()},
          {dense({extent, rows}), dense({rows, extent}).transpose()}};
}

TEST(ShortAxes, ArePackedAndSummedAtEveryExtent) {
  Random random(2);
  forEachInstructionSet([&] {
    for (const Long extent : {2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 64, 65}) {
      for (const DataType type : {DataType::INT8, DataType::HALF, DataType::FLOAT32, DataType::DOUBLE}) {
        for (const auto& [x, y] : shortAxisOperands(type, extent, random)) {
          const NDArray z = evaluate("subtract", {x, y})[0];
          ASSERT_TRUE(matches(z, naiveResult(rowOf("subtract"), x, y, extentsOf(z)))) << " for " << x << " and " << y;
          if (!isFloat(type)) continue;
          // dy gets the layout of y.
          const Arrays gradients{x.dup(), y.dup(y.ordering())};
          exec("multiply_bp", {x, y, z}, gradients);
          ASSERT_TRUE(matches(gradients[0], productGradient(x, y, z), 0, false)) << " for " << x << " and " << y;
          ASSERT_TRUE(matches(gradients[1], productGradient(y, x, z), 0, false)) << " for " << x << " and " << y;
        }
      }
    }
  });
}

/// The integers have the bits of signalling NaNs or of subnormals, which arithmetic on floats would change.
TEST(Copies, KeepEveryBitOfLongRowsThatAreDenseMirroredOrStretched) {
  Random random(4);
  const std::map<DataType, Value> infinities{
      {DataType::INT16, 0x7c00}, {DataType::INT32, 0x7f800000}, {DataType::INT64, 0x7ffp52L}};
  for (const auto& [type, infinity] : infinities) {
    for (const Long columns : {7, 16, 37, 1000}) {
      const Extents extents{40000 / columns, columns};
      Values values(lengthOf(extents));
      for (Value& value : values) value = random.between(1, 500) + (random.chance(0.5) ? infinity : 0);
      const NDArray x = arrayOf(type, extents, values);
      const auto mirrored = [&](const NDArray& array) { return array.slice(1, columns - 1, columns, -1); };
      const Arrays sources{x, mirrored(x), x.view(extents, {columns, 0}), x.slice(1, 1, columns - 1)};
      forEachInstructionSet([&] {
        for (const NDArray& source : sources)
          ASSERT_TRUE(matches(evaluate("permute", {source}, {.i = {0, 1}})[0], source));
        const NDArray target = mirrored(NDArray(x.dataType(), extents));
        exec("permute", {x}, {target}, {.i = {0, 1}});
        ASSERT_TRUE(matches(target, x));
      });
    }
  }
}

TEST(LongRows, AreComputedInPlaceBesideTransposedAndSummedOperands) {
  Random random(3);
  const auto sliced = [&] { return randomArray(DataType::FLOAT32, {70, 1111}, random, true).slice(1, 3, 777); };
  const NDArray transposed = randomArray(DataType::FLOAT32, {777, 70}, random, true).transpose();
  for (const NDArray& y : {transposed, transposed.cast(DataType::HALF), sliced().slice(0, 5, 1)}) {
    for (const Long columns : {200, 777}) {
      const Arrays inputs{sliced().slice(1, 0, columns), y.slice(1, 0, columns), sliced().slice(1, 0, columns)};
      const Arrays outputs{sliced().slice(1, 0, columns), inputs[1].dup('f')};
      exec("multiply_bp", inputs, outputs);
      for (const int i : {0, 1}) {
        EXPECT_TRUE(matches(outputs[i], productGradient(inputs[i], inputs[1 - i], inputs[2]), 0, false)) << y;
      }
    }
  }
}

TEST(Overlap, AShiftedOutputAcrossManyChunksReadsTheOldValues) {
  Random random(1);
  constexpr Long kLength = 300000;
  for (const Long shift : {-1, 1, 5000}) {
    const NDArray memory = randomArray(DataType::FLOAT32, {kLength + 5001}, random);
    const NDArray x = memory.slice(0, 1, kLength);
    const NDArray z = memory.slice(0, 1 + shift, kLength);
    const NDArray expected = evaluate("Pow", {x, parse("float32[] 1.7")})[0];
    exec("Pow", {x, parse("float32[] 1.7")}, {z});
    EXPECT_TRUE(matches(z, expected));
  }
}

TEST(Overlap, AWiderOutputOnTheSameAddressReadsTheOldValues) {
  const NDArray z(DataType::DOUBLE, {5000});
  const NDArray x(z.buffer(), ShapeInfo(DataType::FLOAT32, {5000}));
  setValues(x, {1, 2, 3, 4, 5});
  exec("Pow", {x, parse("float32[] 2")}, {z});
  EXPECT_TRUE(matches(z, "float64[5000] 1 4 9 16 25"));
}

TEST(Overlap, LongInterleavedOutputsAreAccepted) {
  const NDArray pairs(DataType::FLOAT32, {2000000});
  const NDArray ones = parse("float32[1000000] 1");
  exec("subtract_bp", {ones, ones, ones}, {pairs.slice(0, 0, 1000000, 2), pairs.slice(0, 1, 1000000, 2)});
  EXPECT_TRUE(matches(pairs, "float32[2000000] 1 -1"));
}

TEST(Overlap, LongOutputsInDifferentColumnsAreAccepted) {
  constexpr Long kRows = 2200000;
  const NDArray table(DataType::HALF, {2 * kRows, 4});
  const NDArray ones = parse("float16[] 1").broadcastTo({kRows, 2});
  exec("subtract_bp", {ones, ones, ones},
       {table.slice(0, 0, kRows).slice(1, 0, 2), table.slice(0, 0, kRows, 2).slice(1, 2, 2)});
  EXPECT_TRUE(matches(table.slice(0, kRows - 2, 3), "float16[3,4] 1 1 -1 -1 1 1 0 0 0 0 -1 -1"));
}

TEST(Sums, OfManyEqualFloat64TermsDoNotDrift) {
  for (const Extents& shape : {Extents{1000003}, Extents{333337, 3}, Extents{3001, 2000}}) {
    const NDArray terms = arrayOf(DataType::DOUBLE, shape, {0.1});
    forEachInstructionSet([&] {
      const NDArray sums = evaluate("reduce_sum", {terms}, {.i = {0}})[0];
      EXPECT_TRUE(matches(sums, arrayOf(DataType::DOUBLE, extentsOf(sums), {Value{0.1} * shape[0]}), 4));
    });
  }
}

}  // namespace
}  // namespace sd::test
