// The GPU's several kernels for one job agree: the dense with the general, and both with the host's.
#include "Fixtures.h"
#include "ops/cases/OpTable.h"
#include "support/Draws.h"

namespace sd::test {
namespace {

/// Ordinary values, and for an op that takes any float also the special ones.
NDArray operandOf(const OpRow& row, DataType type, const Extents& extents, Random& random) {
  const Values specials = specialValues(type);
  Values values(std::min<Long>(lengthOf(extents), 257));
  for (Value& value : values)
    value = !row.anyFloat ? random.uniform(0.1, 8) : random.chance(0.2) ? random.pick(specials) : random.uniform(-8, 8);
  return arrayOf(type, extents, values);
}

/// Only the general kernel can write every second element.
NDArray withGaps(const NDArray& like) {
  return NDArray::uninitialized(ShapeInfo(like.dataType(), {like.sizeAt(0), 2 * like.sizeAt(1)}), kGpu)
      .slice(1, 0, like.sizeAt(1), 2);
}

/// Compares bytes, which is quick, and only then values, among which any NaN is as good as another.
testing::AssertionResult haveSameBits(const NDArray& a, const NDArray& b) {
  const NDArray x = a.to(kHost);
  const NDArray y = b.to(kHost);
  if (std::memcmp(x.buffer(), y.buffer(), x.lengthOf() * sizeOf(x.dataType())) == 0) return testing::AssertionSuccess();
  return matches(x, y);
}

class DeviceDenseKernel : public testing::TestWithParam<size_t> {
 protected:
  static void expectSameBits(const std::string& op, const Arrays& inputs, const Args& args = {}) {
    Arrays given;
    // Every other scalar stays on the host.
    for (const NDArray& input : inputs)
      given.push_back(input.rankOf() == 0 && input.e<int>(0) % 2 == 0 ? input : input.to(kGpu));
    Arrays dense;
    Arrays general;
    for (const NDArray& output : outputsFor(op, inputs, args)) {
      dense.push_back(output.to(kGpu));
      general.push_back(output.rankOf() == 2 ? withGaps(output) : dense.back());
    }
    ASSERT_EQ(callWhereTheyAre(op, given, dense, args), ND4J_STATUS_OK) << lastErrorMessage();
    ASSERT_EQ(callWhereTheyAre(op, given, general, args), ND4J_STATUS_OK) << lastErrorMessage();
    for (size_t i = 0; i < dense.size(); ++i)
      EXPECT_TRUE(haveSameBits(dense[i], general[i])) << op << " of " << given.back().shape();
  }

  const OpRow& row = opTable()[GetParam()];
  Random random{3};
};

INSTANTIATE_TEST_SUITE_P(All, DeviceDenseKernel, testing::Range<size_t>(0, opTable().size()),
                         [](const auto& test) { return opTable()[test.param].name; });

TEST_P(DeviceDenseKernel, GivesTheGeneralKernelsBits) {
  for (const DataType type : kAllDataTypes) {
    if (!isFloat(type) && (row.inputs == 1 || row.gives == OpRow::Gives::Float)) continue;
    const bool hasGradient = isFloat(type) && row.hasGradientOp();
    // A whole block of packs, and some elements more.
    const Extents whole{256 / sizeOf(type) + 1, 64};
    const NDArray x = operandOf(row, type, whole, random);
    const NDArray other = operandOf(row, type, whole, random);
    if (row.inputs == 1) {
      expectSameBits(row.name, {x});
      if (hasGradient) expectSameBits(row.name + "_bp", {x, other});
      continue;
    }
    if (hasGradient) expectSameBits(row.name + "_bp", {x, other, operandOf(row, type, whole, random)});
    expectSameBits(row.name, {x, other});
    for (const Extents& part : {Extents{64}, Extents{whole[0], 1}, Extents{}}) {
      const NDArray y = operandOf(row, type, part, random);
      expectSameBits(row.name, {x, y});
      if (isFloat(type)) expectSameBits(row.name, {y, x});
    }
    for (int halves = -9; row.name == "Pow" && hasGradient && halves <= 17; ++halves) {
      const NDArray y = arrayOf(type, {}, {halves / 2.0L});
      expectSameBits("Pow", {x, y});
      expectSameBits("Pow_bp", {x, y, other}, {.b = {1, 0}});
    }
  }
}

TEST(DeviceKernels, CopiesCastsAndChoicesGiveTheHostsBits) {
  Random random(1);
  const Extents whole{5, 13, 264};
  const NDArray mask = filled(DataType::BOOL, whole, [&] { return random.between(0, 1); });
  for (const DataType type : kAllDataTypes) {
    const NDArray x = anyValues(type, whole, random);
    const auto results = [&](Device device) {
      const NDArray a = x.to(device);
      const NDArray kept = mask.to(device);
      const NDArray channel = a.slice(0, 0, 1).slice(2, 0, 1).dup();
      return Arrays{a.dup(),
                    a.slice(0, 1, 1).broadcastTo(whole).dup(),
                    a.cast(DataType::FLOAT32),
                    a.cast(DataType::HALF),
                    a.cast(DataType::BFLOAT16),
                    a.where(kept, a.slice(0, 0, 1)),
                    a.where(kept, channel),
                    channel.where(kept, a),
                    a < channel};
    };
    const Arrays expected = results(kHost);
    const Arrays found = results(kGpu);
    for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(haveSameBits(found[i], expected[i])) << type << ", " << i;
  }
}

/// Small whole numbers, whose sums are exact in any order.
NDArray wholes(DataType type, const Extents& extents) {
  const NDArray period = arrayOf(type, {1009}, {3, -1, 0, 2, -2, 1, 1, -3, 0, 2, -1});
  const Long length = lengthOf(extents);
  return period.broadcastTo({length / 1009 + 1, 1009}).dup().reshape({-1}).slice(0, 0, length).reshape(extents).dup();
}

TEST(DeviceKernels, ReducesInPartsAndInTreesOfParts) {
  const std::vector<std::pair<Extents, Extents>> cases{
      {{300001}, {0}},   {{9000, 64}, {0}},   {{70001, 3}, {0}},      {{3, 40004}, {1}},
      {{2000, 49}, {1}}, {{5, 3001, 9}, {1}}, {{40, 7, 301}, {0, 2}}, {{700, 5, 3, 11}, {0, 2}},
  };
  for (const auto& [shape, axes] : cases) {
    for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE, DataType::INT32}) {
      const auto results = [&axes = axes](const NDArray& x) {
        return Arrays{x.sum(axes), x.max(axes), x.argMin(axes), x.norm1(axes)};
      };
      const NDArray x = wholes(type, shape);
      const Arrays expected = results(x);
      const Arrays found = results(x.to(kGpu));
      for (size_t i = 0; i < expected.size(); ++i)
        EXPECT_TRUE(haveSameBits(found[i], expected[i])) << x.shape() << ", " << i;
    }
  }
}

TEST(DeviceKernels, RowsOfAnyLengthAndFloatTypeAgreeWithTheHost) {
  Random random(2);
  // Around what a thread, a warp and a block hold, with packs and without.
  for (const Long length : {4, 16, 77, 128, 512, 516, 1024, 1028, 4097, 8192, 8193, 16384, 16388}) {
    for (const DataType type : {ALL_FLOATS}) {
      const NDArray x = filled(type, {length > 1000 ? 2 : 9, length}, [&] { return random.uniform(-3, 3); });
      const NDArray gain = filled(type, {length}, [&] { return random.uniform(0.5, 2); });
      const auto results = [&](Device device) {
        const NDArray a = x.to(device);
        const NDArray z = x.softmax().to(device);
        return Arrays{a.softmax(),
                      a.logSoftmax(),
                      a.rmsNorm(gain.to(device), 1e-5),
                      a.standardize({1}),
                      a.logSumExp({1}),
                      a.transpose().dup('c').softmax(0),
                      *ops::OpRegistrator::getInstance().getOperation("softmax_bp")->evaluate({&a, &a, &z}).at(0)};
      };
      const Arrays expected = results(kHost);
      const Arrays found = results(kGpu);
      for (size_t i = 0; i < expected.size(); ++i)
        EXPECT_TRUE(
            matches(found[i].to(kHost), expected[i], sizeOf(type) == 2 ? 1 : 8, false, i == 3 || i == 6 ? 1 : 0))
            << x.shape() << ", " << i;
    }
  }
}

TEST(DeviceKernels, ARowsBitsDoNotDependOnItsAddress) {
  Random random(3);
  const NDArray all = filled(DataType::FLOAT32, {3 * 200 + 1}, [&] { return random.uniform(-3, 3); }).to(kGpu);
  const NDArray shifted = all.slice(0, 1, 600).reshape({3, 200});
  EXPECT_TRUE(haveSameBits(shifted.softmax(), shifted.dup().softmax()));
  EXPECT_TRUE(haveSameBits(shifted.variance({1}), shifted.dup().variance({1})));
}

TEST(DeviceKernels, NarrowProductsAddUpInFloat32) {
  // In either 16-bit type, a running sum of ones stops growing before it reaches 4096.
  for (const char* type : {"float16", "bfloat16"}) {
    const NDArray x = onGpu(type + std::string("[2,3,4096] 1"));
    EXPECT_TRUE(holds(x.matmul(onGpu(type + std::string("[4096,5] 1"))), type + std::string("[2,3,5] 4096")));
  }
}

TEST(DeviceKernels, ABadIndexLeavesTheOutputUntouched) {
  const NDArray table = onGpu("float32[5,3] 1");
  for (const Long count : {3, 5000}) {
    NDArray indices = NDArray(DataType::INT32, {count});
    indices.p(count - 1, 7);
    indices.p(1, 5);
    const NDArray rows = NDArray::uninitialized(ShapeInfo(DataType::FLOAT32, {count, 3}), kGpu).assign(-1);
    for (const NDArray& output : {rows, withGaps(rows).assign(-1)}) {
      EXPECT_NE(callWhereTheyAre("gather", {table, indices.to(kGpu)}, {output}, {.i = {0}}), ND4J_STATUS_OK);
      EXPECT_THAT(lastErrorMessage(), testing::HasSubstr("index 7 is out of range for axis 0 of [5,3]"));
      EXPECT_TRUE(holds(output.max(), "float32[] -1"));
    }
  }
}

}  // namespace
}  // namespace sd::test
