// The ops that are not a function of one or two broadcast operands.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/cases/ShapedOpTable.h"
#include "support/Accuracy.h"

namespace sd::test {

void PrintTo(const ShapedOpRow& row, std::ostream* out) { *out << row.name; }

namespace {

class ShapedOp : public testing::TestWithParam<ShapedOpRow> {
 protected:
  const ShapedOpRow& row = GetParam();
  Random random{13};
};

TEST_P(ShapedOp, MatchesANaiveLoopInEveryTypeAndLayoutAndInPlace) {
  forEachInstructionSet([&] {
    for (const DataType type : kAllDataTypes) {
      for (int round = 0; round < 24; ++round) {
        const ShapedCall call = row.draw(type, random);
        const Arrays inputs = inLayout(call.inputs, kLayouts[round % kLayouts.size()], random);
        Arrays outputs = inLayout(outputsFor(row.name, inputs, call.args), random.pick(kLayouts), random);
        ASSERT_EQ(outputs.size(), call.expected.size());
        const NDArray& last = inputs.empty() ? outputs[0] : inputs.back();
        if (last.extents() == outputs[0].extents() && last.dataType() == outputs[0].dataType()) outputs[0] = last;
        exec(row.name, inputs, outputs, call.args);
        for (size_t i = 0; i < outputs.size(); ++i) {
          ASSERT_TRUE(call.gives(i, outputs[i])) << " for " << testing::PrintToString(call.inputs)
                                                 << " and I arguments " << testing::PrintToString(call.args.i);
        }
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(All, ShapedOp, testing::ValuesIn(shapedOpTable()),
                         [](const auto& test) { return test.param.name; });

class ShapedGradient : public ShapedOp {
 protected:
  /// Small whole numbers; or for a curved op, numbers that are far enough apart to leave no tie near.
  NDArray valuesLike(const NDArray& like, bool spread = false) {
    Values values(like.lengthOf());
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = spread ? static_cast<Value>(i) * 8 / static_cast<Value>(values.size()) : random.between(-9, 9);
      if (spread) std::swap(values[i], values[random.between(0, static_cast<Long>(i))]);
    }
    return arrayOf(like.dataType(), extentsOf(like), values);
  }

  static Value dot(const NDArray& a, const NDArray& b) {
    const Values values = valuesOf(a);
    return std::inner_product(values.begin(), values.end(), valuesOf(b).begin(), 0.0L);
  }
};

TEST_P(ShapedGradient, MatchesFiniteDifferences) {
  for (int round = 0; round < 60; ++round) {
    ShapedCall call = row.draw(DataType::DOUBLE, random);
    if (row.name == "cast") call.args.i = {static_cast<Long>(random.pick({ALL_FLOATS}))};
    const bool curved = row.gradient == ShapedOpRow::Gradient::Curved;
    const size_t first = row.firstOperand();
    size_t end = first;
    for (; end < call.inputs.size() && isFloat(call.inputs[end].dataType()); ++end)
      call.inputs[end] = valuesLike(call.inputs[end], curved);
    if (row.takesProbabilities()) call.inputs[1] = (call.inputs[1] / 4).sigmoid();
    const NDArray g = valuesLike(evaluate(row.name, call.inputs, call.args)[0]);
    Arrays inputs = call.inputs;
    inputs.insert(row.takesGLast ? inputs.end() : inputs.begin() + static_cast<Long>(end), g);
    inputs = inLayout(inputs, random.pick(kLayouts), random);
    const Arrays gradients = inLayout(outputsFor(row.name + "_bp", inputs, call.args), random.pick(kLayouts), random);
    exec(row.name + "_bp", inputs, gradients, call.args);
    ASSERT_EQ(gradients.size(), end - first);
    for (size_t i = 0; i < gradients.size(); ++i) {
      const NDArray direction = valuesLike(gradients[i]);
      const double step = curved ? 0x1p-22 : 1;
      const auto at = [&](double shift) {
        Arrays moved = call.inputs;
        moved[first + i] = moved[first + i] + direction * shift;
        return dot(g, evaluate(row.name, moved, call.args)[0]);
      };
      // A difference of large sums carries their rounding.
      const Value noise = dot(g.abs(), evaluate(row.name, call.inputs, call.args)[0].abs()) * 0x1p-28;
      ASSERT_LE(std::abs((at(step) - at(-step)) / (2 * step) - dot(gradients[i], direction)),
                curved ? 1e-5 + noise : 1e-9)
          << call.inputs[first + i];
    }
  }
}

std::vector<ShapedOpRow> differentiableShapedRows() {
  std::vector<ShapedOpRow> rows = shapedOpTable();
  std::erase_if(rows, [](const ShapedOpRow& row) { return !row.hasGradientOp(); });
  return rows;
}

INSTANTIATE_TEST_SUITE_P(All, ShapedGradient, testing::ValuesIn(differentiableShapedRows()),
                         [](const auto& test) { return test.param.name; });

TEST(Cast, IsRightBetweenEveryPairOfTypes) {
  Random random(2);
  for (const DataType from : kAllDataTypes) {
    Values values = specialValues(from);
    while (values.size() < 600) values.push_back(random.anyOf(from));
    // Just off the ties of the 16-bit floats, where rounding twice goes wrong, and at the integers' limits.
    for (const Value tie :
         {1 + 0x1p-11L, 1 + 0x1p-8L, 0x1p-25L, 65520.0L, 0x1.01p62L, 0x1.01p30L, 0x1p31L, 0x1p63L, 0x1p64L}) {
      const Value step = isFloat(from) ? ulpAt(from, tie) : 1;
      for (const Value value : {tie - step, tie, tie + step}) values.insert(values.end(), {value, -value});
    }
    const NDArray x = arrayOf(from, {static_cast<Long>(values.size())}, values);
    forEachInstructionSet([&] {
      for (const DataType to : kAllDataTypes) {
        Values expected = valuesOf(x);
        for (Value& value : expected) value = castTo(to, value, !isFloat(from));
        EXPECT_TRUE(matches(x.cast(to), arrayOf(to, extentsOf(x), expected))) << " from " << from;
      }
    });
  }
}

TEST(Cast, ReadsEveryFloat16ByItsDefinitionAndWritesItBack) {
  std::vector<uint16_t> bits(1 << 16);
  std::iota(bits.begin(), bits.end(), 0);
  const NDArray halves(bits.data(), ShapeInfo(DataType::HALF, {1 << 16}));
  Values expected;
  for (const int pattern : bits) {
    const int exponent = pattern >> 10 & 31;
    const int fraction = pattern & 1023;
    const Value finite = std::ldexp(exponent == 0 ? fraction : 1024 + fraction, std::max(exponent, 1) - 25);
    expected.push_back((pattern >> 15 != 0 ? -1 : 1) * (exponent < 31 ? finite : fraction == 0 ? kInf : kNaN));
  }
  forEachInstructionSet([&] {
    const NDArray floats = halves.cast(DataType::FLOAT32);
    EXPECT_TRUE(matches(floats, arrayOf(DataType::FLOAT32, {1 << 16}, expected)));
    EXPECT_TRUE(matches(floats.cast(DataType::HALF), halves));
  });
}

TEST(Bool, AnyNonZeroByteIsTrue) {
  std::array<uint8_t, 4> bytes{0, 1, 2, 255};
  const NDArray x(bytes.data(), ShapeInfo(DataType::BOOL, {4}));
  EXPECT_TRUE(matches(evaluate("equals", {x, parse("bool[] 1")})[0], "bool[4] 0 1 1 1"));
  EXPECT_TRUE(matches(evaluate("boolean_xor", {x, parse("bool[] 1")})[0], "bool[4] 1 0 0 0"));
  const NDArray count = parse("int32[]");
  exec("reduce_sum", {x}, {count});
  EXPECT_TRUE(matches(count, "int32[] 3"));
}

TEST(Reductions, TakeAxesAndKeepDimsInEachOfLibnd4jsWays) {
  const NDArray x = parse("float32[2,3] 1 2 3 4 5 6");
  EXPECT_TRUE(matches(evaluate("reduce_sum", {x, parse("int32[1] -1")}, {.i = {0}})[0], "float32[2] 6 15"));
  EXPECT_TRUE(matches(evaluate("reduce_sum", {x}, {.t = {1}, .i = {0}})[0], "float32[1,3] 5 7 9"));
  EXPECT_TRUE(matches(evaluate("reduce_sum", {x}, {.t = {1}, .i = {0}, .b = {0}})[0], "float32[3] 5 7 9"));
  EXPECT_TRUE(matches(evaluate("reduce_mean", {x}, {.i = {2147483647}})[0], "float32[] 3.5"));
  EXPECT_TRUE(matches(evaluate("reduce_mean_bp", {x, parse("float32[2] 3 6"), parse("int64[1] 1")})[0],
                      "float32[2,3] 1 1 1 2 2 2"));
}

TEST(Reductions, OfNothingGiveZeroOrNaN) {
  EXPECT_TRUE(matches(evaluate("reduce_sum", {parse("int32[0,3]")}, {.i = {0}})[0], "int32[3] 0"));
  EXPECT_TRUE(matches(evaluate("reduce_mean", {parse("float32[0,3]")}, {.i = {0}})[0], "float32[3] nan"));
  EXPECT_TRUE(matches(evaluate("reduce_sum", {parse("float32[0,3]")}, {.i = {1}})[0], "float32[0]"));
  EXPECT_TRUE(matches(evaluate("Pow_bp", {parse("float32[0,3]"), parse("float32[3] 2"), parse("float32[0,3]")})[1],
                      "float32[3] 0"));
}

TEST(Reductions, AMeanOfMoreElementsThanFloat16CanCountIsRight) {
  const NDArray x = parse("float16[100000] 3");
  EXPECT_TRUE(matches(evaluate("reduce_mean", {x})[0], "float16[] 3"));
  EXPECT_TRUE(matches(evaluate("reduce_mean_bp", {x, parse("float16[] 12496")})[0], "float16[100000] 0.12496"));
}

TEST(Logarithms, AreExactAtThePowersOfTheirBases) {
  const std::vector<std::tuple<const char*, Value, DataType, int, int>> cases{
      {"log2", 2, DataType::FLOAT32, -149, 127},
      {"log2", 2, DataType::DOUBLE, -1074, 1023},
      {"log10", 10, DataType::FLOAT32, 0, 10},
      {"log10", 10, DataType::DOUBLE, 0, 22},
  };
  for (const auto& [op, base, type, lowest, highest] : cases) {
    Values exponents;
    Values powers;
    for (int exponent = lowest; exponent <= highest; ++exponent) {
      exponents.push_back(exponent);
      powers.push_back(std::pow(base, exponent));
    }
    EXPECT_EQ(valuesOf(evaluate(op, {arrayOf(type, {std::ssize(powers)}, powers)})[0]), exponents) << op << type;
  }
}

TEST(TopK, SelectsFromLongRowsOfAnyPattern) {
  Random random(6);
  const Values specials{-0.0, 0.0, -kInf, kInf, kNaN, -1, 1};
  const std::vector<std::function<Value(Long)>> patterns{
      [](Long i) { return static_cast<Value>(i); }, [](Long /*i*/) { return kNaN; },
      [](Long i) { return i % 3 == 0 ? -0.0 : 0.0; }, [&](Long /*i*/) { return random.pick(specials); },
      [&](Long /*i*/) { return static_cast<Value>(random.between(-3000, 3000)); }};
  const auto isBelow = [](Value a, Value b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
  for (int draw = 0; draw < 200; ++draw) {
    const Long length = random.between(1, 6000);
    const Long k = random.between(1, std::min(length, random.pick({Long{3}, Long{40}, length})));
    const bool largest = random.chance(0.5);
    Values values;
    for (Long i = 0; i < length; ++i) values.push_back(patterns[draw % patterns.size()](i));
    Extents order(length);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order,
                             [&](Long i, Long j) { return isBelow(values[largest ? j : i], values[largest ? i : j]); });
    const NDArray x = arrayOf(random.pick({kFloat, DataType::DOUBLE}), {length}, values);
    forEachInstructionSet([&] {
      const NDArray indices = evaluate("top_k", {x}, {.i = {k}, .b = {true, static_cast<char>(largest)}})[1];
      ASSERT_EQ(valuesOf(indices), Values(order.begin(), order.begin() + k)) << draw;
    });
  }
}

TEST(Percentile, SelectsFromLongSlicesOfAnyPattern) {
  constexpr Long kLength = 70001;
  Random random(4);
  const std::vector<std::function<Long(Long)>> patterns{
      [](Long i) { return i; },
      [](Long i) { return -i; },
      [](Long /*i*/) { return 7; },
      [](Long i) { return i % 2; },
      [](Long i) { return std::min(i, kLength - i); },
      [&](Long /*i*/) { return random.between(-1000000, 1000000); },
  };
  for (const auto& pattern : patterns) {
    Values values;
    for (Long i = 0; i < kLength; ++i) values.push_back(static_cast<Value>(pattern(i)));
    const Arrays arrays{arrayOf(DataType::FLOAT32, {kLength}, values), arrayOf(DataType::INT64, {kLength}, values)};
    std::sort(values.begin(), values.end());
    forEachInstructionSet([&] {
      for (const NDArray& x : arrays) {
        for (const int q : {0, 1, 30, 50, 99, 100}) {
          EXPECT_EQ(valuesOf(evaluate("percentile", {x}, {.t = {1.0 * q}})[0])[0], values[q * (kLength - 1) / 100]);
        }
      }
    });
  }
}

TEST(Percentile, TheTiniestQStillRoundsUp) {
  EXPECT_TRUE(matches(evaluate("percentile", {parse("int8[3] 9 5 7")}, {.t = {5e-324, 1}})[0], "int8[] 7"));
  EXPECT_TRUE(matches(evaluate("percentile", {parse("int8[3] 9 5 7")}, {.t = {5e-324, 2}})[0], "int8[] 5"));
}

}  // namespace
}  // namespace sd::test
