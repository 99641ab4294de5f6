// Small inputs that other libraries get wrong, each run in every layout on every instruction set.
#include "support/Calls.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

struct FaultCase {
  const char* name;
  std::string op;
  std::vector<const char*> inputs;
  std::vector<const char*> expected;
  double ulps;
  Args args = {};
};

void PrintTo(const FaultCase& c, std::ostream* out) { *out << c.op; }

std::vector<FaultCase> faultCases() {
  return {
      {"ProdGradientOfTinyFactors",
       "reduce_prod_bp",
       {"float32[2] 1e-30 2e-30", "float32[] 1"},
       {"float32[2] 2e-30 1e-30"},
       0},
      {"ProdGradientOfHugeFactors",
       "reduce_prod_bp",
       {"float32[2] 1e25 -2e25", "float32[] 1"},
       {"float32[2] -2e25 1e25"},
       0},
      {"ProdGradientPastFloat64",
       "reduce_prod_bp",
       {"float64[2,3] 1e-200 1e-200 4 1e200 1e200 0.5", "float64[2] 1"},
       {"float64[2,3] 4e-200 4e-200 0 5e199 5e199 inf"},
       2,
       {.i = {1}}},
      {"ProdGradientAtZerosAndInfinities",
       "reduce_prod_bp",
       {"float32[3,3] 0 2 3 0 0 3 -inf 2 3", "float32[3] 1"},
       {"float32[3,3] 6 0 0 0 0 0 6 -inf -inf"},
       0,
       {.i = {1}}},
      {"Norm2PastFloat64sSquares",
       "reduce_norm2",
       {"float64[5,2] 3e200 4e200 3e-200 4e-200 1e200 1 0 1e-320 inf 1e-200"},
       {"float64[5] 5e200 5e-200 1e200 1e-320 inf"},
       1,
       {.i = {1}}},
      {"Norm2OfNaNBesideHuge", "reduce_norm2", {"float64[3] 1e200 nan 0"}, {"float64[] nan"}, 0},
      {"Norm2AcrossItsScales",
       "reduce_norm2",
       {"float64[2,2] 0x3p399 0x4p399 0x3p-402 0x4p-402"},
       {"float64[2] 0x5p399 0x5p-402"},
       0,
       {.i = {1}}},
      {"Norm2GradientPastFloat64sSquares",
       "reduce_norm2_bp",
       {"float64[2] 3e-200 4e-200", "float64[] 1"},
       {"float64[2] 0.6 0.8"},
       2},
      {"StdevPastFloat64sSquares",
       "reduce_stdev",
       {"float64[2,2] 1e200 3e200 1e-200 3e-200"},
       {"float64[2] 1e200 1e-200"},
       2,
       {.i = {1}}},
      {"StandardizePastFloat64sSquares",
       "standardize",
       {"float64[3,2] 1e200 3e200 1e-200 3e-200 1e308 1.5e308"},
       {"float64[3,2] -1 1"},
       2,
       {.i = {1}}},
      {"RmsNormPastFloat64sSquares",
       "rms_norm",
       {"float64[2,2] 1e200 -1e200 1e-200 -1e-200"},
       {"float64[2,2] 1 -1 5e-201 -5e-201"},
       2,
       {.t = {4}, .i = {1}}},
      {"MultiplybpZeroSlopeUnderInfiniteG",
       "multiply_bp",
       {"float32[3] 0 2 0", "float32[3] 3 0 0", "float32[3] inf -inf nan"},
       {"float32[3] inf 0 0", "float32[3] 0 -inf 0"},
       0},
      {"PowbpZeroSlopeUnderInfiniteG",
       "Pow_bp",
       {"float64[3] 0 1 2", "float64[3] 2 3 0", "float64[3] inf"},
       {"float64[3] 0 inf 0", "float64[3] 0 0 inf"},
       0},
      {"PowbpZeroBaseDy",
       "Pow_bp",
       {"float32[4] 0 0 3 0.5", "float32[] 2", "float32[4] 1 2 1 4"},
       {"float32[4] 0 0 6 4", "float32[] 9.194364"},
       4},
      {"PowbpZeroBaseDx",
       "Pow_bp",
       {"float32[5] 0", "float32[5] 0 0.25 1 1.5 3", "float32[5] 2"},
       {"float32[5] 0 inf 2 0 0", "float32[5] 0"},
       0},
      {"PowbpNegativeBase",
       "Pow_bp",
       {"float32[4] -3 -3 -0.5 -4", "float32[4] 2 3 -2 0.5", "float32[4] 1 2 1 1"},
       {"float32[4] -6 54 16 nan", "float32[4] 0 0 0 nan"},
       2},
      {"PowbpF16IntermediateOverflow",
       "Pow_bp",
       {"float16[2] 300 0.01000213623046875", "float16[2] 2 -2", "float16[2] 0.015625 0.0009765625"},
       {"float16[2] 9.375 -1952", "float16[2] 8020 -44.9375"},
       1},
      {"PowbpF32FinitePastOverflow",
       "Pow_bp",
       {"float32[1] 2", "float32[1] 128", "float32[1] 0.0078125"},
       {"float32[1] 1.7014118e+38", "float32[1] 1.8427013e+36"},
       4},
      {"PowNegativeBase",
       "Pow",
       {"float32[4] -2000 -1.5 -2 -8", "float32[4] 2 3 -3 0.33333334"},
       {"float32[4] 4000000 -3.375 -0.125 nan"},
       0},
      {"PowHalfIsNotSqrt", "Pow", {"float32[18] -0.0 -inf 6.25", "float32[] 0.5"}, {"float32[18] 0 inf 2.5"}, 0},
      {"PowBodyEqualsTail", "Pow", {"float32[67] 1.515625", "float32[67] 2.4"}, {"float32[67] 2.7128153"}, 1},
      {"PowInt32Exact",
       "Pow",
       {"int32[5] 3 5 7 10 46340", "int32[5] 1 3 11 9 2"},
       {"int32[5] 3 125 1977326743 1000000000 2147395600"},
       0},
      {"PowIntNegativeExponent",
       "Pow",
       {"int32[8] 5 1 -1 -1 0 -6 -1 2", "int32[8] -1 -7 -7 -8 -2 -3 -2147483648 -2147483648"},
       {"int32[8] 0 1 -1 1 0 0 1 0"},
       0},
      {"PowIntWrapsLargeExponent",
       "Pow",
       {"int32[5] 2 3 6 -3 7", "int32[5] 64 100 13 65 2147483647"},
       {"int32[5] 0 -818408495 175792128 -1820079875 -1227133513"},
       0},
      {"FloordivInt32MinByMinusOne",
       "floordiv",
       {"int32[3] -2147483648 9 -2147483648", "int32[] -1"},
       {"int32[3] -2147483648 -9 -2147483648"},
       0},
      {"DivideInt32MinByMinusOne",
       "divide",
       {"int32[3] -2147483648 9 -2147483648", "int32[] -1"},
       {"int32[3] -2147483648 -9 -2147483648"},
       0},
      {"FloordivIntByZero", "floordiv", {"int32[4] 13 -13 0 13", "int32[4] 0 0 0 5"}, {"int32[4] 0 0 0 2"}, 0},
      {"DivideIntByZero", "divide", {"int32[4] 13 -13 0 13", "int32[4] 0 0 0 5"}, {"int32[4] 0 0 0 2"}, 0},
      {"FloordivIntSigns",
       "floordiv",
       {"int32[5] -11 11 -11 -12 -1", "int32[5] 4 -4 -4 4 2147483647"},
       {"int32[5] -3 -3 2 -3 -1"},
       0},
      {"FloormodFractionalDivisor",
       "floormod",
       {"float64[3] 0.875 -0.875 0.3", "float64[3] 0.25 0.25 0.125"},
       {"float64[3] 0.125 0.125 0.04999999999999999"},
       0},
      {"FloormodLargeQuotient",
       "floormod",
       {"float32[18] 7000000000 3e+38 -5e+19", "float32[18] 2.7 0.003 7"},
       {"float32[18] 2.1755538 0.0015752395 2"},
       0},
      {"FloormodZeroSign", "floormod", {"float32[4] 6 -6 0 -0.0", "float32[4] -3 3"}, {"float32[4] -0.0 0"}, 0},
      {"FloordivQuotientRoundsUp",
       "floordiv",
       {"float64[4] 2 0.5 7 -0.9", "float64[4] 0.2 0.1 0.1 0.3"},
       {"float64[4] 9 4 69 -4"},
       0},
      {"FloordivInfinitiesAndZero",
       "floordiv",
       {"float32[6] 2.5 -2.5 inf 2.5 -2.5 0", "float32[6] -inf inf 4 0 0 0"},
       {"float32[6] -1 -1 nan inf -inf nan"},
       0},
      {"DivideNoNanEdges",
       "divide_no_nan",
       {"float32[5] inf nan 5 1e-40 6", "float32[5] 0 0 -0.0 1e-40 4"},
       {"float32[5] 0 0 0 1 1.5"},
       0},
      {"DividebpSquareOutOfRange",
       "divide_bp",
       {"float32[2] 3e+25 2e-25", "float32[2] 2e+25 4e-25", "float32[2] 1"},
       {"float32[2] 5e-26 2.5e+24", "float32[2] -7.500001e-26 -1.25e+24"},
       2},
      {"AddbpBf16LongSum",
       "add_bp",
       {"bfloat16[768,2] 0.5", "bfloat16[2] 1 2", "bfloat16[768,2] 1"},
       {"bfloat16[768,2] 1", "bfloat16[2] 768"},
       0},
      {"PowbpScalarExponentLongSum",
       "Pow_bp",
       {"float32[300007] 1.7", "float32[] 2.3", "float32[300007] 0.1"},
       {"float32[300007] 0.45847055", "float32[] 53945.387"},
       4},
      {"MultiplybpBothBroadcast",
       "multiply_bp",
       {"float32[2,1] 2 -3", "float32[3] 1 4 5", "float32[2,3] 1 2 3 4 5 7"},
       {"float32[2,1] 24 59", "float32[3] -10 -11 -15"},
       0},
      {"MaximumbpClampScalar",
       "maximum_bp",
       {"float32[2,2] -1 0.5 0 3", "float32[] 0.125", "float32[2,2] 1 2 4 8"},
       {"float32[2,2] 0 2 0 8", "float32[] 5"},
       0},
      {"Atan2bpF16Small",
       "tf_atan2_bp",
       {"float16[1] 0.0010004043579101562", "float16[1] 0.0030002593994140625", "float16[1] 1"},
       {"float16[1] 300", "float16[1] -100"},
       1},
      {"IgammabpAtZero",
       "igamma_bp",
       {"float64[3] 1 2.5 3", "float64[3] 0 0 2", "float64[3] 2 2 1"},
       {"float64[3] 0 0 -0.2318486720439896", "float64[3] 2 0 0.2706705664732254"},
       16},
      {"AddEmptyKeepsShape", "add", {"float32[0,1]", "float32[1,3] 1 2 3"}, {"float32[0,3]"}, 0},
      {"SubtractRank0With1x1", "subtract", {"float32[] 7", "float32[1,1] 2"}, {"float32[1,1] 5"}, 0},
      {"MultiplyTrailingUnitAxes",
       "multiply",
       {"float32[2,2,3,1] 1 2 3 4 5 6 7 8 9 10 11 12", "float32[2,2,1,1] 2 3 5 7"},
       {"float32[2,2,3,1] 2 4 6 12 15 18 35 40 45 70 77 84"},
       0},
      {"SubtractAnyLayout",
       "subtract",
       {"float32[2,3] 10 20 30 40 50 60", "float32[1,3] 1 2 3"},
       {"float32[2,3] 9 18 27 39 48 57"},
       0},
      {"AddOverlapTranspose",
       "add",
       {"int32[3,3] 1 2 3 40 50 60 700 800 900", "int32[3,3] 1 40 700 2 50 800 3 60 900"},
       {"int32[3,3] 2 42 703 42 100 860 703 860 1800"},
       0},
      {"SubtractOverlapFirstRow",
       "subtract",
       {"int32[3,2] 1 2 10 20 100 200", "int32[1,2] 1 2"},
       {"int32[3,2] 0 0 9 18 99 198"},
       0},
      {"MeshgridThreeDefaultXy",
       "meshgrid",
       {"int32[2] 1 2", "int32[3] 10 20 30", "int32[1] 7"},
       {"int32[3,2,1] 1 2", "int32[3,2,1] 10 10 20 20 30 30", "int32[3,2,1] 7"},
       0},
      {"MaximumNanEitherSide",
       "maximum",
       {"float32[20] nan 1 inf -2", "float32[20] 1 nan nan 4"},
       {"float32[20] nan nan nan 4"},
       0},
      {"EqualsInt64Neighbours",
       "equals",
       {"int64[3] 9007199254740993 9223372036854775807 5", "int64[3] 9007199254740992 9223372036854775806 5"},
       {"bool[3] 0 0 1"},
       0},
      {"EqualsNoEpsilon",
       "equals",
       {"float32[5] 1e-07 1 0 nan inf", "float32[5] 0 1.0000001 -0.0 nan inf"},
       {"bool[5] 0 0 1 0 1"},
       0},
      {"Atan2ZerosAndQuadrants",
       "tf_atan2",
       {"float32[8] 0 -0.0 0 -0.0 0 2 inf nan", "float32[8] 0 0 -0.0 -0.0 -5 -1e-12 -inf 0"},
       {"float32[8] 0 -0.0 3.1415927 -3.1415927 3.1415927 1.5707964 2.3561945 nan"},
       1},
      {"IgammaLargeANearX",
       "igamma",
       {"float32[3] 60000 500000 2000000", "float32[3] 60000 500500 1999000"},
       {"float32[3] 0.5005429 0.76032317 0.23978667"},
       4},
      {"IgammaLimits",
       "igamma",
       {"float32[5] 2 inf 0 3 40", "float32[5] inf 5 2 0 1e+30"},
       {"float32[5] 1 0 1 0 1"},
       0},
      {"IgammaNanAndDomain",
       "igamma",
       {"float32[5] nan nan inf -0.5 2", "float32[5] 0 inf nan 0 -1"},
       {"float32[5] nan"},
       0},
      {"PercentileTwoElementsHighQ", "percentile", {"float32[2] 8 3"}, {"float32[] 8"}, 0, {.t = {90, 1, 0}, .i = {0}}},
      {"PercentileAxisOfLengthOne",
       "percentile",
       {"float32[1,3] 5 -2 8"},
       {"float32[3] 5 -2 8"},
       0,
       {.t = {50, 2, 0}, .i = {0}}},
      {"PercentileNanInSlice",
       "percentile",
       {"float32[2,4] 6 nan 1 4 9 2 7 5"},
       {"float32[2] nan 2"},
       0,
       {.t = {30, 0, 0}, .i = {1}}},
      {"PercentileExactRankLower",
       "percentile",
       {"float64[51] 0 7 14 21 28 35 42 49 5 12 19 26 33 40 47 3 10 17 24 31 38 45 1 8 15 22 29 36 43 50 6 13 20 27 34 "
        "41 48 4 11 18 25 32 39 46 2 9 16 23 30 37 44"},
       {"float64[] 29"},
       0,
       {.t = {58, 0, 0}, .i = {0}}},
      {"PowbpMaskedBranch",
       "Pow_bp",
       {"float32[3] 0 -2 4", "float32[] 0.5", "float32[3] 0 0 1"},
       {"float32[3] 0 0 0.25", "float32[] 2.7725887"},
       1},
      {"F16LossScale", "multiply", {"float16[2] 0.01 0", "float32[] 100000"}, {"float16[2] 1000 0"}, 0},
      {"F16OverALargeInteger", "divide", {"float16[1] 1", "int32[] 100000"}, {"float16[1] 1e-5"}, 0},
      {"Bf16ScalarKeepsItsDigits", "subtract", {"float64[] 257", "bfloat16[1] 256"}, {"bfloat16[1] 1"}, 0},
      {"F16ComparesWithARoundedScalar", "equals", {"float16[1] 0.1", "float32[] 0.1"}, {"bool[1] 1"}, 0},
      {"F16LossScaleGradient",
       "multiply_bp",
       {"float16[2] 0.25 0", "float32[] 100000", "float16[2] 0.01 0"},
       {"float16[2] 1000 0", "float32[] 0.00250053405761719"},
       0},
      {"PolygammabpOfTheHighestOrder",
       "polygamma_bp",
       {"float64[2] 100 101", "float64[2] 50", "float64[2] 1"},
       {"float64[2] 0", "float64[2] 5.515872951032767e-14 nan"},
       256},
      {"SquaredErrorbpPastAnOverflowingDifference",
       "squared_error_bp",
       {"float32[1] 3e38", "float32[1] -3e38", "float32[1] 0.125"},
       {"float32[1] 1.5e38", "float32[1] -1.5e38"},
       1},
      {"PowbpF64PowerOutOfRange",
       "Pow_bp",
       {"float64[2] 1e-200 1e+160", "float64[2] 2", "float64[2] 1"},
       {"float64[2] 2e-200 2e+160", "float64[2] 0 inf"},
       4},
  };
}

class KnownFault : public testing::TestWithParam<FaultCase> {};

TEST_P(KnownFault, IsAbsent) {
  const FaultCase& c = GetParam();
  Arrays inputs;
  for (const char* text : c.inputs) inputs.push_back(parse(text));
  Random random(1);
  forEachInstructionSet([&] {
    for (const Layout inputLayout : kLayouts) {
      const Arrays laidOut = inLayout(inputs, inputLayout, random);
      for (const Layout outputLayout : {Layout::C, Layout::Fortran, Layout::Shuffled}) {
        const Arrays outputs = inLayout(outputsFor(c.op, laidOut, c.args), outputLayout, random);
        ASSERT_EQ(outputs.size(), c.expected.size());
        exec(c.op, laidOut, outputs, c.args);
        for (size_t i = 0; i < outputs.size(); ++i) {
          ASSERT_TRUE(matches(outputs[i], parse(c.expected[i]), c.ulps, !c.op.ends_with("_bp"))) << "output " << i;
        }
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(All, KnownFault, testing::ValuesIn(faultCases()),
                         [](const auto& test) { return test.param.name; });

TEST(KnownOverlapFault, AddingItsOwnTransposeInPlace) {
  const NDArray x = parse("int32[3,3] 1 2 3 40 50 60 700 800 900");
  exec("add", {x, x.transpose()}, {x});
  EXPECT_TRUE(matches(x, "int32[3,3] 2 42 703 42 100 860 703 860 1800"));
}

TEST(KnownOverlapFault, PartsThatTradePlacesInTheirOwnArray) {
  Random random(1);
  for (const Layout layout : kLayouts) {
    const NDArray x = inLayout(parse("int32[2,3] 1 2 3 4 5 6"), layout, random);
    const Arrays rows{x.slice(0, 1, 1), x.slice(0, 0, 1)};
    exec("split", {x}, rows, {.i = {2, 0}});
    EXPECT_TRUE(matches(x, "int32[2,3] 4 5 6 1 2 3"));
    exec("unstack", {x}, {rows[0].squeeze({0}), rows[1].squeeze({0})}, {.i = {0}});
    EXPECT_TRUE(matches(x, "int32[2,3] 1 2 3 4 5 6"));
  }
}

TEST(KnownOverlapFault, SubtractingItsOwnFirstRowInPlace) {
  const NDArray x = parse("int32[3,2] 1 2 10 20 100 200");
  exec("subtract", {x, x.slice(0, 0, 1)}, {}, {.inplace = true});
  EXPECT_TRUE(matches(x, "int32[3,2] 0 0 9 18 99 198"));
}

TEST(KnownFault, AnOpByNameHasNd4jsDefaultsWithASecondOperandToo) {
  const NDArray x = parse("float32[1,2,2] 1 2 3 5");
  const NDArray gain = parse("float32[2] 1 100");
  const NDArray expected = evaluate("layer_norm", {x, gain})[0];
  EXPECT_TRUE(matches(x.apply("layer_norm", gain), expected));
  graph::Graph graph;
  graph.variable("x", x).apply("layer_norm", graph.variable("gain", gain)).rename("z");
  EXPECT_TRUE(matches(graph.prepare({{"z"}}).run().outputs.at("z"), expected));
}

TEST(KnownFault, TopKRefusesAnOutputThatCannotHoldItsIndices) {
  for (const char* indices : {"int8[1] 0", "float32[1] 0"}) {
    const auto run = [&] { exec("top_k", {parse("float32[300] 1")}, {parse("float32[1] 0"), parse(indices)}); };
    EXPECT_THAT(run, testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("cannot hold each position")));
  }
}

TEST(KnownFault, LargeIntegerProductsInGraphsFollowTheRangeOfEachFeed) {
  graph::Graph graph;
  const graph::Variable x = graph.placeholder("x", DataType::INT64, {{64, 64}});
  const auto prepared = graph.prepare({{x.matmul(x).rename("z").name()}});
  for (const Long element : {Long{3}, Long{-300'000'001}}) {
    const NDArray z = prepared.run({{"x", NDArray::scalar(element).broadcastTo({64, 64})}}).outputs.at("z");
    EXPECT_THAT(z.toVector<Long>(), testing::Each(64 * element * element));
  }
}

}  // namespace
}  // namespace sd::test
