// Integer products that are large enough for every path of their kernels.
#include "support/Bytes.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

void expectExact(const std::string& op, const ShapedCall& call, Random& random) {
  forEachInstructionSet([&] {
    withThreads(static_cast<int>(random.between(1, 3)), [&] {
      const Arrays inputs = inLayout(call.inputs, random.chance(0.6) ? Layout::C : random.pick(kLayouts), random);
      EXPECT_TRUE(call.gives(0, evaluate(op, inputs, call.args)[0]))
          << call.inputs[0].shape() << " and " << call.inputs[1].shape();
    });
  });
}

TEST(IntegerProducts, AreExactAtAnySize) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const Long terms = random.pick({3, 31, 32, 130, 384, 2100});
    expectExact("matmul_integer",
                someByteProduct(random.pick({1, 2, 5, 13, terms > 400 ? 7 : 100}), terms, random.pick({2, 16, 33, 150}),
                                random),
                random);
  }
}

TEST(IntegerProducts, AreExactWhereAllBytesAreAtAnEndOfTheirRange) {
  Random random(2);
  for (const char* x : {"uint8[1,9,1000] 255", "int8[1,9,1000] -128", "int8[1,9,1000] 127"}) {
    for (const char* y : {"uint8[1000,40] 255", "int8[1000,40] -128", "int8[1000,40] 127", "int8[1000,40] 64"}) {
      const Arrays inputs{parse(x), parse(y), arrayOf(parse(x).dataType(), {}, {0}),
                          arrayOf(parse(y).dataType(), {}, {0})};
      expectExact("matmul_integer", {inputs, {}, {plainProduct(inputs[0], inputs[1], DataType::INT32)}}, random);
    }
  }
}

TEST(IntegerProducts, OfNoTermsAreZero) {
  const NDArray zero = parse("int8[] 3");
  EXPECT_TRUE(
      matches(evaluate("matmul_integer", {parse("int8[2,0]"), parse("int8[0,3]"), zero, zero})[0], "int32[2,3] 0"));
}

TEST(IntegerConvolutions, AreExactAtAnySize) {
  Random random(3);
  for (int round = 0; round < 40; ++round) {
    const PlainConvolution plain{WindowShape::draw(random, random.between(1, 2), 13), random.between(1, 2),
                                 random.pick({1, 3, 8, 30, 64}), random.pick({1, 16, 35}), random.pick({1, 1, 1, 2})};
    expectExact("conv_integer", someByteConvolution(plain, random), random);
  }
}

TEST(Quantize, Saturates) {
  const Arrays inputs{parse("float32[5] inf -inf 1e30 -1e30 127.5"), parse("float32[] 1"), parse("int8[] 0")};
  EXPECT_TRUE(matches(evaluate("quantize", inputs)[0], "int8[5] 127 -128 127 -128 127"));
}

TEST(DynamicQuantize, TakesAnEmptyArray) {
  const Arrays outputs = evaluate("dynamic_quantize", {parse("float32[0,3]")});
  EXPECT_TRUE(matches(outputs[0], "uint8[0,3]"));
  EXPECT_TRUE(matches(outputs[1], "float32[] 1"));
}

TEST(QuantizedOps, NameWhatIsWrong) {
  const NDArray x = parse("uint8[2,3] 1");
  const NDArray zero = parse("uint8[] 0");
  const NDArray one = parse("float32[] 1");
  expectRefusals({
      {[&] { x.matmulInteger(x, zero, zero); }, "has 3 columns, but the right one has 2 rows"},
      {[&] { x.matmulInteger(x.transpose(), parse("int8[] 0"), zero); }, "both int8 or both uint8"},
      {[&] { x.matmulInteger(parse("int32[3,2] 1"), zero, zero); }, "it takes int8 or uint8"},
      {[&] { x.matmulInteger(x.transpose(), zero, parse("uint8[5] 0")); }, "the right zero point"},
      {[&] { x.dequantize(parse("float32[2] 1"), zero); }, "the scale"},
      {[&] { x.dequantize(parse("float32[2,1] 1"), zero, 1, 2); }, "the scale"},
      {[&] { x.dequantize(one, zero, 1, -1); }, "a block cannot have -1 elements"},
      {[&] { one.dequantize(one, zero); }, "it takes integers"},
      {[&] { one.quantize(zero, zero); }, "a scale is a float and a zero point an integer"},
  });
}

}  // namespace
}  // namespace sd::test
