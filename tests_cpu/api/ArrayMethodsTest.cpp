// The methods on order, indices and products, with results as NumPy's manual gives them; and the everyday chores.
#include <iomanip>
#include <numeric>
#include <sstream>

#include "support/Draws.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

TEST(ArrayMethods, GiveNumPysResults) {
  const NDArray v = parse("float32[5] 3 nan -1 3 nan");
  const NDArray m = parse("int32[2,3] 1 2 3 4 5 6");
  const NDArray four = parse("int32[4] 4 1 3 2");
  const NDArray ids = parse("int8[4] 2 0 2 0");
  const NDArray none = parse("float32[0]");
  const std::vector<std::pair<NDArray, std::string>> cases{
      {v.sort(), "float32[5] -1 3 3 nan nan"},
      {v.argsort(0, true), "int64[5] 0 3 2 1 4"},
      {four.median(), "float64[] 2.5"},
      {parse("float32[2] inf inf").median(), "float32[] inf"},
      {parse("float64[2] 1e308 1.5e308").median(), "float64[] 1.25e308"},
      {v.median(), "float32[] nan"},
      {m.quantile(0.25, {1}, true), "float64[2,1] 1.5 4.5"},
      {four.quantileBy("nearest", 0.5), "int32[] 3"},
      {parse("float32[0,3]").median({1}), "float32[0]"},
      {v.unique(), "float32[3] -1 3 nan"},
      {v.uniqueCounts()[1], "int64[3] 1 2 2"},
      {none.uniqueAll()[3], "int64[0]"},
      {parse("int8[3,2] 1 2 1 0 1 2").uniqueAll(0)[0], "int8[2,2] 1 0 1 2"},
      {parse("int64[2] 16777216 16777217").searchsorted(parse("float32[] 16777216"), true), "int64[] 1"},
      {four.histogram(2)[0], "int64[2] 2 2"},
      {four.histogram(2)[1], "float64[3] 1 2.5 4"},
      {parse("float32[2] 7").histogram(2)[1], "float32[3] 6.5 7 7.5"},
      {none.histogram(1)[1], "float32[2] 0 1"},
      {v.histogram(2, -1, 3)[0], "int64[2] 1 2"},
      {four.histogram(parse("int32[3] 0 1 3"))[0], "int64[2] 0 3"},
      {ids.bincount(4), "int64[4] 2 0 2 0"},
      {ids.bincount(four), "float64[3] 3 0 7"},
      {parse("int16[100000] 30000").segmentMean(parse("int8[100000] 0"), 1), "float32[1] 30000"},
      {parse("float64[2] 0.1 0.10000000000000002").quantile(0.2), "float64[] 0.1"},
      {parse("float32[2] inf inf").quantile(0.2), "float32[] inf"},
      {four.scatter(ids, parse("int32[4] 5 6 7 8")), "int32[4] 8 1 7 2"},
      {four.scatterMul(ids, four), "int32[4] 8 1 36 2"},
      {four.scatterMin(ids, parse("int32[] 2")), "int32[4] 2 1 2 2"},
      {four.scatterElementsMax(ids, four), "int32[4] 4 1 4 2"},
      {m.scatterNdAdd(parse("int32[2,2] 1 -1 1 2"), parse("int32[2] 10 20")), "int32[2,3] 1 2 3 4 5 36"},
      {four.segmentSum(ids, 3), "int64[3] 3 0 7"},
      {four.segmentMean(ids, 3), "float64[3] 1.5 0 3.5"},
      {four.cast(kFloat).segmentMax(ids, 3), "float32[3] 2 -inf 4"},
      {m.pick(m > 4), "int32[2] 5 6"},
      {m.roll(1), "int32[2,3] 6 1 2 3 4 5"},
      {m.roll(-1, 1), "int32[2,3] 2 3 1 5 6 4"},
      {parse("int8[1,2] 1 2").repeat(2), "int8[4] 1 1 2 2"},
      {m.repeat(parse("int32[2] 0 2"), 0), "int32[2,3] 4 5 6 4 5 6"},
      {m.diag(1), "int32[2] 2 6"},
      {m.trace(), "int64[] 6"},
      {parse("int8[2] 100").cumprod(0), "int64[2] 100 10000"},
      {m.einsum("ij->"), "int64[] 21"},
      {m.einsum("...j,...j", {parse("int32[3] 1 0 1")}), "int64[2] 4 10"},
      {parse("float32[2,0]").einsum("ij,kj", {parse("float32[1,0]")}), "float32[2,1] 0"},
      {m.tensordot(m, {0}, {0}).diag(), "int64[3] 17 29 45"},
      {four.shiftLeft(2).bitwiseOr(1).bitwiseNot(), "int32[4] -18 -6 -14 -10"},
      {parse("float64[3] 1000 0.001 1e-300").log10(), "float64[3] 3 -3 -300"},
  };
  for (const auto& [actual, expected] : cases) EXPECT_TRUE(matches(actual, expected)) << expected;
}

TEST(ArrayMethods, NameTheCauseOfARefusal) {
  const NDArray m = parse("float32[2,3] 1");
  const NDArray ids = parse("int32[2] 0 2");
  expectRefusals({
      {[&] { m.sort(2); }, "axis 2 is out of range"},
      {[&] { m.searchsorted(ids); }, "a row for each sorted row"},
      {[&] { m.quantile(50); }, "q must be from 0 to 1, not 50"},
      {[&] { m.quantileBy("me\nan", 0.5); }, "not 'me\\x0aan'"},
      {[&] { parse("float32[0]").median(); }, "an empty slice"},
      {[&] { parse("float32[2] 1 nan").histogram(); }, "no finite range"},
      {[&] { m.histogram(0); }, "1 bin or more"},
      {[&] { m.histogram(3, 2, 1); }, "finite and in order"},
      {[&] { m.histogram(parse("float32[2] 2 1")); }, "must not fall"},
      {[&] { (-ids).bincount(); }, "index -2 is negative"},
      {[&] { ids.bincount(m); }, "the vector of weights"},
      {[&] { m.bincount(); }, "it counts integers"},
      {[&] { m.scatter(ids, m); }, "index 2 is out of range for axis 0"},
      {[&] { m.scatterNd(parse("int32[1,2] 0 3"), parse("float32[1]")); }, "index 3 is out of range for axis 1"},
      {[&] { m.scatter(ids, parse("float32[2]")); }, "the updates"},
      {[&] { m.segmentSum(ids, 2); }, "index 2 is out of range"},
      {[&] { m.segmentSum(parse("int32[3]"), 2); }, "the first extents"},
      {[&] { m.pick(parse("bool[3]")); }, "the first extents"},
      {[&] { m.repeat(-1); }, "from 0 up"},
      {[&] { m.repeat(parse("int32[2] 2 -1"), 0); }, "from 0 up"},
      {[&] { m.diagonal(0, 1, -1); }, "the two axes must differ"},
      {[&] { m.expandDims().diag(); }, "a vector or a matrix"},
      {[&] { m.einsum("ij,jk"); }, "names 2 operands, but there are 1"},
      {[&] { m.einsum("ij,jk", {m}); }, "j has the extent 2 in operand 1, but 3 before"},
      {[&] { m.einsum("ii"); }, "no diagonal along i"},
      {[&] { m.einsum("i"); }, "does not fit the 2 axes"},
      {[&] { m.einsum("i1"); }, "must be letters"},
      {[&] { m.einsum("ij->k"); }, "which no operand has"},
      {[&] { m.einsum("ij->ii"); }, "twice"},
      {[&] { m.einsum("...->"); }, "lacks the '...'"},
      {[&] { m.tensordot(m, 1); }, "differ in extent"},
      {[&] {
         m.tensordot(m, {0, 0}, {0, 0});
       },
       "named twice"},
      {[&] { m.bitwiseAnd(1); }, "float32"},
  });
}

/// From left to right, the first product alone would take 80 GB.
TEST(ArrayMethods, EinsumMultipliesInAGoodOrder) {
  const NDArray tall = NDArray::ones(DataType::DOUBLE, {100000, 2});
  const NDArray z = tall.einsum("ia,ja,jb->ib", {tall, tall});
  EXPECT_TRUE(matches(z.max(), "float64[] 200000"));
}

TEST(ArrayMethods, SortLongRowsOfAnyPatternStably) {
  Random random(8);
  const Values specials{-0.0, 0.0, -kInf, kInf, kNaN, -1, 1};
  const std::vector<std::function<Value(Long)>> patterns{
      [](Long i) { return static_cast<Value>(-i); }, [](Long i) { return i % 3 == 0 ? -0.0 : 0.0; },
      [&](Long /*i*/) { return random.pick(specials); }, [&](Long /*i*/) { return random.uniform(-1e6, 1e6); },
      [&](Long /*i*/) { return 0x1p40L + random.between(0, 5000) + (random.chance(0.01) ? -0x1p62L : 0); }};
  for (const auto& pattern : patterns) {
    for (const DataType type : {kFloat, DataType::DOUBLE, DataType::INT32, DataType::INT64}) {
      Long next = 0;
      const NDArray x = filled(type, {random.between(60000, 150000)}, [&] { return castTo(type, pattern(next++)); });
      const Values values = valuesOf(x);
      Extents order(values.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, [&](Long i, Long j) {
        return values[i] < values[j] || (std::isnan(values[j]) && !std::isnan(values[i]));
      });
      const NDArray indices = NDArray::create<Long>({x.lengthOf()}, order);
      forEachInstructionSet([&] {
        ASSERT_EQ(x.argsort().toVector<Long>(), order);
        ASSERT_TRUE(matches(x.sort(), x.gather(indices)));
      });
    }
  }
}

TEST(Chores, IndexAsPythonDoes) {
  using Part = AxisRange;
  const NDArray x = parse("int32[3,3] 0 1 2 3 4 5 6 7 8");
  EXPECT_TRUE(matches(x.get({Part::range(1, 9), -1}), "int32[2] 5 8"));
  EXPECT_TRUE(matches(x.get({0, Part::all().step(-2)}), "int32[2] 2 0"));
  x.get({Part::from(-2), 0}).assign(9);
  EXPECT_TRUE(matches(x.get({Part::all(), 0}), "int32[3] 0 9 9"));
  EXPECT_THAT([&] { x.get({3}); }, refusesWith("index 3 is out of range"));
}

TEST(Chores, CompareWithinTolerances) {
  const NDArray ones = NDArray::ones(kFloat, {2});
  EXPECT_TRUE(ones.allClose(NDArray::zeros(DataType::INT8, {2}) + 1));
  EXPECT_TRUE(ones.allClose(ones * 1.05, 0.1));
  EXPECT_FALSE(ones.allClose(ones * 1.05));
  EXPECT_FALSE(ones.allClose(ones.expandDims(0)));
  EXPECT_FALSE(ones.allClose(ones / 0));
  EXPECT_TRUE((ones / 0).allClose(ones / 0));
  EXPECT_FALSE((ones * NAN).allClose(ones * NAN));
}

TEST(Chores, PrintAlignedAndShortened) {
  EXPECT_EQ(parse("float32[2,3] 1 -2.5 0.1 100 nan 1e20").toString(), "[[  1.0, -2.5,   0.1],\n [100.0,  NaN, 1e+20]]");
  EXPECT_EQ(NDArray::arange(DataType::INT32, 0, 200).reshape({2, -1}).toString(),
            "[[  0,   1,   2, ...,  97,  98,  99],\n [100, 101, 102, ..., 197, 198, 199]]");
  EXPECT_EQ(parse("bool[2] 1 0").toString(), "[true, false]");
  EXPECT_LT(parse("int8[] 1").broadcastTo(Extents(12, 9)).toString().size(), 20000);
  std::ostringstream out;
  out << std::setprecision(3) << parse("float64[2] 3.14159 -inf") << ' ' << parse("int8[2,0]");
  EXPECT_EQ(out.str(), "float64[2] [3.14, -Infinity] int8[2,0] []");
}

}  // namespace
}  // namespace sd::test
