// Reducers and row functors, at the sizes where a back end changes its ways, and at their hard values.
#include <gmock/gmock.h>

#include <cmath>

#include "support/Calls.h"

namespace sd::test {
namespace {

/// As [outer, length, inner]: short rows, tails, teams of each size, and rows that are cut into parts.
constexpr std::array<std::array<Long, 3>, 13> kShapes{{{37, 1, 1},
                                                       {70, 10, 1},
                                                       {19, 24, 1},
                                                       {19, 25, 1},
                                                       {5, 200, 1},
                                                       {4, 400, 1},
                                                       {3, 800, 1},
                                                       {3, 1500, 1},
                                                       {1, 150001, 1},
                                                       {1, 30011, 3},
                                                       {2, 700, 37},
                                                       {1, 300, 1100},
                                                       {3, 2, 3001}}};

TEST(Rows, FindTheFirstLargestAnywhereInRowsOfAnySize) {
  Random random(5);
  for (const auto [outer, length, inner] : kShapes) {
    Values values(outer * length * inner);
    for (Value& value : values) value = static_cast<Value>(random.between(-99, 99));
    Values places;
    for (Long row = 0; row < outer * inner; ++row) {
      const Long first = random.pick({Long{0}, length - 1, random.between(0, length - 1)});
      for (const Long place : {first, random.between(first, length - 1)})
        values[(row / inner * length + place) * inner + row % inner] = 100;
      places.push_back(static_cast<Value>(first));
    }
    for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE, DataType::INT64}) {
      const NDArray x = arrayOf(type, {outer, length, inner}, values);
      forEachInstructionSet([&] {
        EXPECT_TRUE(
            matches(evaluate("reduce_max", {x}, {.i = {1}})[0], arrayOf(type, {x.sizeAt(0), x.sizeAt(2)}, {100})));
        EXPECT_TRUE(matches(evaluate("argmax", {x}, {.i = {1}})[0],
                            arrayOf(DataType::INT64, {x.sizeAt(0), x.sizeAt(2)}, places)));
      });
    }
  }
}

TEST(Rows, GiveASoftmaxWithinItsBoundAndTheSameOnAnyThreads) {
  Random random(6);
  for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE}) {
    for (const auto [outer, length, inner] : kShapes) {
      Values values(outer * length * inner);
      for (Value& value : values) value = random.uniform(-30, 3);
      const NDArray x = arrayOf(type, {outer, length, inner}, values);
      const std::vector<size_t> rows = broadcastIndices({outer, 1, inner}, extentsOf(x));
      Values sums(outer * inner);
      values = valuesOf(x);
      for (size_t i = 0; i < rows.size(); ++i) sums[rows[i]] += values[i] = std::exp(values[i]);
      for (size_t i = 0; i < rows.size(); ++i) values[i] /= sums[rows[i]];
      const NDArray expected = arrayOf(type, extentsOf(x), values);
      forEachInstructionSet([&] {
        const NDArray z = evaluate("softmax", {x}, {.i = {1}})[0];
        EXPECT_TRUE(matches(z, expected, 4));
        withThreads(1, [&] { EXPECT_TRUE(matches(evaluate("softmax", {x}, {.i = {1}})[0], z)); });
      });
    }
  }
}

TEST(Rows, AreRightAtTheirHardValues) {
  struct Case {
    std::string op;
    std::vector<std::string> inputs;
    std::vector<Long> axes;
    std::string expected;
  };
  const std::vector<Case> cases{
      {"reduce_max", {"float32[0,2]"}, {0}, "float32[2] -inf"},
      {"reduce_max", {"int8[0]"}, {}, "int8[] -128"},
      {"reduce_min", {"uint16[0]"}, {}, "uint16[] 65535"},
      {"reduce_max", {"bool[0]"}, {}, "bool[] 0"},
      {"reduce_max", {"float32[3,0]"}, {0}, "float32[0]"},
      {"reduce_max", {"float32[] 7"}, {}, "float32[] 7"},
      {"reduce_max", {"float32[3] -0 0 -0"}, {}, "float32[] 0"},
      {"argmax", {"float32[4] inf nan 1 nan"}, {}, "int64[] 1"},
      {"argmax", {"float32[40] -inf"}, {}, "int64[] 0"},
      {"argmax", {"uint64[2] 18446744073709551614 18446744073709551615"}, {}, "int64[] 1"},
      {"reduce_max_bp", {"float32[2,3] 1 5 5 nan 9 nan", "float32[2] 6 4"}, {1}, "float32[2,3] 0 3 3 2 0 2"},
      {"reduce_max_bp", {"float16[4096] 1", "float16[] 4096"}, {}, "float16[4096] 1"},
      {"reduce_max_bp", {"float32[2] 1 2", "float32[] inf"}, {}, "float32[2] 0 inf"},
      {"softmax", {"float32[4] 1e4 -1e4 1e4 -inf"}, {}, "float32[4] 0.5 0 0.5 0"},
      {"softmax", {"float32[2] 3e38 -3e38"}, {}, "float32[2] 1 0"},
      {"softmax", {"float64[2,2] -inf -inf nan 1"}, {}, "float64[2,2] 0 0 nan nan"},
      {"softmax", {"float32[] 3"}, {}, "float32[] 1"},
      {"softmax", {"float32[2,0]"}, {}, "float32[2,0]"},
      {"log_softmax", {"float32[3] 1e4 -1e4 -inf"}, {}, "float32[3] 0 -2e4 -inf"},
      {"log_softmax", {"float64[2,2] -inf -inf nan 1"}, {}, "float64[2,2] -inf -inf nan nan"},
      {"log_softmax_bp", {"float32[2] 0 -inf", "float32[2] 4 1"}, {}, "float32[2] -1 1"},
      {"reduce_logsumexp", {"float32[4,2] -inf -inf inf 1 nan 1 3e38 0"}, {1}, "float32[4] -inf inf nan 3e38"},
      {"reduce_logsumexp", {"float32[0]"}, {}, "float32[] -inf"},
      {"reduce_logsumexp_bp", {"float32[2,2] 1e9 1e9 -inf -inf", "float32[2] 1"}, {1}, "float32[2,2] 0.5 0.5 0 0"},
      {"reduce_variance", {"float32[4000] 999999936 1000000064"}, {}, "float32[] 4096"},
      {"reduce_variance", {"float64[4000] 1000000000.25 1000000000.75"}, {}, "float64[] 0.0625"},
      {"reduce_variance", {"float32[0]"}, {}, "float32[] nan"},
      {"reduce_variance_bp", {"float32[2] 1e9 1000000064", "float32[] 1"}, {}, "float32[2] -32 32"},
      {"reduce_stdev", {"float32[2] 3e38 -3e38"}, {}, "float32[] 3e38"},
      {"reduce_stdev_bp", {"float32[2] 7", "float32[] 1"}, {}, "float32[2] 0"},
      {"reduce_norm2", {"float32[4] 1e30"}, {}, "float32[] 2e30"},
      {"reduce_norm2", {"float32[4] 1e-30"}, {}, "float32[] 2e-30"},
      {"reduce_norm2_bp",
       {"float32[2,4] 1e30 1e30 1e30 1e30 0 0 0 0", "float32[2] 1"},
       {1},
       "float32[2,4] 0.5 0.5 0.5 0.5 0 0 0 0"},
      {"reduce_prod", {"float32[6400] 0x1p100 0x1p-100"}, {}, "float32[] 1"},
      {"reduce_prod", {"float32[2,2] 0 inf -3e38 3e38"}, {1}, "float32[2] nan -inf"},
      {"reduce_prod", {"int8[0]"}, {}, "int8[] 1"},
      {"all", {"float32[2,0]"}, {1}, "bool[2] 1"},
      {"any", {"float64[2,2] 0 -0 0 1e-300"}, {1}, "bool[2] 0 1"},
      {"standardize", {"float32[3,2] 1e9 1000000064 -3e38 3e38 7 7"}, {1}, "float32[3,2] -1 1 -1 1 0 0"},
      {"standardize", {"float64[49] 0.1"}, {}, "float64[49] 0"},
      {"rms_norm", {"float32[2] 1e30 -1e30"}, {}, "float32[2] 1 -1"},
      {"cumsum", {"float32[3] 1e30 -1e30 1"}, {0, 0}, "float32[3] 1e30 0 1"},
      {"softmax_bp", {"float32[3] 0 -inf 0", "float32[3] 4 inf 0"}, {}, "float32[3] 1 0 -1"},
      {"softmax_bp", {"float32[2] nan 1", "float32[2] 0"}, {}, "float32[2] 0"},
  };
  forEachInstructionSet([&] {
    for (const auto& [op, texts, axes, expected] : cases) {
      Arrays inputs;
      for (const std::string& text : texts) inputs.push_back(parse(text));
      EXPECT_TRUE(matches(evaluate(op, inputs, {.i = axes})[0], expected)) << op << " of " << texts[0];
    }
  });
}

TEST(Attributes, ReachEveryKindOfLoop) {
  Random random(7);
  forEachInstructionSet([&] {
    for (const DataType type : {ALL_FLOATS}) {
      for (const Long length : {3, 37, 140001}) {
        for (const Layout layout : {Layout::C, Layout::Gapped}) {
          const NDArray x = inLayout(arrayOf(type, {length}, {-8, 0, 2}), layout, random);
          const NDArray g = arrayOf(type, {length}, {4});
          EXPECT_TRUE(matches(evaluate("lrelu", {x}, {.t = {0.25}})[0], arrayOf(type, {length}, {-2, 0, 2})));
          EXPECT_TRUE(matches(evaluate("lrelu_bp", {x, g}, {.t = {3}})[0], arrayOf(type, {length}, {12, 4, 4})));
        }
      }
    }
  });
}

TEST(Concat, ReadsItsPartsBeforeItWritesOverThem) {
  const NDArray z = parse("int16[5] 1 2 3 4 5");
  exec("concat", {z.slice(0, 3, 2), z.slice(0, 0, 1).reshape({}), z.slice(0, 1, 2)}, {z}, {.i = {0}});
  EXPECT_TRUE(matches(z, "int16[5] 4 5 1 2 3"));
  EXPECT_TRUE(
      matches(evaluate("concat", {parse("int8[1] -1"), parse("float16[1] 0.5")}, {.i = {0}})[0], "float16[2] -1 0.5"));
}

}  // namespace
}  // namespace sd::test
