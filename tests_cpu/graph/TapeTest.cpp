// Eager gradients.
#include <thread>

#include "support/Calls.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

NDArray tracked(const std::string& text) { return parse(text).requireGradient(); }

BroadcastOpsTuple withScalarOp(scalar::Ops op) { return BroadcastOpsTuple::custom(op, pairwise::Add, broadcast::Add); }

TEST(Tape, GivesGradientsAndLetsALoopUpdateItsWeights) {
  const NDArray x = parse("float64[3] 1 2 3");
  const NDArray w = tracked("float64[] 1");
  const NDArray broadcast = w.broadcastTo({3});
  for (int step = 0; step < 200; ++step) {
    (x.pow(broadcast) - x * x).pow(2).mean().backward();
    w.detach() -= w.gradient() * 0.01;
  }
  EXPECT_NEAR(w.e<double>(0), 2, 1e-9);
}

TEST(Tape, FollowsViewsCopiesAndCasts) {
  const std::vector<std::pair<std::function<NDArray(const NDArray&)>, std::string>> cases{
      {[](auto& x) { return x; }, "1"},
      {[](auto& x) { return -x.transpose() * parse("float32[3,2] 1 2 3 4 5 6"); }, "-1 -3 -5 -2 -4 -6"},
      {[](auto& x) { return x.slice(1, 2, 2, -2) * parse("float32[2] 10 20"); }, "20 0 10 20 0 10"},
      {[](auto& x) {
         return x.slice(0, 1, 1).broadcastTo({4, 5, 3});
       },
       "0 0 0 20 20 20"},
      {[](auto& x) { return x.transpose().reshape({6}) * parse("float32[6] 1 2 3 4 5 6"); }, "1 3 5 2 4 6"},
      {[](auto& x) { return x.dup('f').cast(DataType::DOUBLE) * x.cast(DataType::INT8); }, "1 2 3 4 5 6"},
      {[](auto& x) { return x * (x > 3) + x.detach(); }, "0 0 0 1 1 1"},
      {[](auto& x) { return x.slice(0, 0, 0).sum(); }, "0"},
      {[](auto& x) { return parse("float32[] 2").applyTrueBroadcast(withScalarOp(scalar::ReversePow), x); },
       "2 4 6 8 10 12"},
      {[](auto& x) { return *ops::square().evaluate({&x}).at(0); }, "2 4 6 8 10 12"},
  };
  for (const auto& [formula, expected] : cases) {
    const NDArray x = tracked("float32[2,3] 1 2 3 4 5 6");
    formula(x).backward();
    EXPECT_TRUE(matches(x.gradient(), parse("float32[2,3] " + expected), 0, false)) << expected;
  }
}

TEST(Tape, RecordsACallIntoTheCallersArrayAndCopiesBorrowedMemory) {
  const NDArray x = tracked("float32[2] 1 2");
  std::array<float, 2> memory{3, 4};
  const NDArray borrowed(memory.data(), x.shape());
  NDArray z = parse("float32[2]");
  ops::multiply().execute({&x, &borrowed}, {&z});
  memory = {0, 0};
  z.backward();
  EXPECT_TRUE(matches(x.gradient(), "float32[2] 3 4"));
}

TEST(Tape, FollowsACallIntoAnArrayOfAnotherRankOrType) {
  const ops::OpRegistrator& registry = ops::OpRegistrator::getInstance();
  const NDArray x = tracked("float64[2,3] 0.1 0.7 0.3 0.4 0.5 0.6");
  NDArray turned = parse("float64[1,3,2]");
  registry.getOperation("permute")->execute({&x}, {&turned}, {}, {1, 0});
  NDArray largest = parse("bfloat16[]");
  registry.getOperation("reduce_max")->execute({&x}, {&largest});
  ((turned * parse("float64[2] 2 4")).sum() + largest).backward();
  EXPECT_TRUE(matches(x.gradient(), "float64[2,3] 2 3 2 4 4 4"));
}

TEST(Tape, CopiesBorrowedMemoryThatItAlsoViews) {
  for (const bool viewFirst : {false, true}) {
    std::array<float, 2> memory{1, 2};
    const NDArray x = NDArray(memory.data(), ShapeInfo(DataType::FLOAT32, {2})).requireGradient();
    const NDArray squares = x.pow(2).sum();
    const NDArray viewed = x.permute({0}).sum();
    const NDArray loss = viewFirst ? viewed + squares : squares + viewed;
    memory = {0, 0};
    loss.backward();
    EXPECT_TRUE(matches(x.gradient(), "float32[2] 3 5"));
  }
}

TEST(Tape, RecordsOpsThatHaveOnlyANumber) {
  const NDArray z = tracked("float32[2] 5 -5").applyTrueBroadcast(withScalarOp(scalar::FMod), 3);
  EXPECT_TRUE(z.isTracked());
  EXPECT_TRUE(matches(z.detach(), "float32[2] 2 -2"));
}

TEST(Tape, RefusesWritesThatWouldSpoilIt) {
  NDArray x = tracked("float32[2] 1 2");
  NDArray c = parse("float32[2] 3 4");
  NDArray plain = parse("float32[2] 0");
  NDArray z = x * c;
  const std::string isTracked = "in place to float32[2], which is tracked for gradients";
  const std::string isNeeded = "which the tape still needs";
  expectRefusals({
      {[&] { x += 1; }, isTracked},
      {[&] { z.powi(2); }, isTracked},
      {[&] { x.assign(0); }, isTracked},
      {[&] { x.p(0, 1); }, isTracked},
      {[&] { x.transpose() *= 2; }, isTracked},
      {[&] { ops::neg().execute({&plain}, {&x}); }, isTracked},
      {[&] { c += 1; }, isNeeded},
      {[&] { c.slice(0, 1, 1).assign(0); }, isNeeded},
      {[&] { x.detach() += 1; }, isNeeded},
      {[&] {
         ops::add().execute({&plain, &x}, {&plain});
       },
       "in place to an input that the tape needs"},
      {[&] { plain += x; }, "cannot be recorded"},
      {[&] { x.view({1}, {1}); }, "cannot be recorded"},
      {[&] { z.requireGradient(); }, "detach() it first"},
      {[&] { parse("int32[1]").requireGradient(); }, "needs a float type"},
      {[&] { plain.backward(); }, "not computed from any array that requires a gradient"},
      {[&] { x.gradient(); }, "has no gradient"},
      {[&] { ops::percentile().evaluate({&z}, {50}).at(0)->backward(); }, "percentile has no gradient"},
  });
  EXPECT_NE(tryExec("neg", {plain}, {c}), ND4J_STATUS_OK) << "through the C API too";
  EXPECT_EQ(z.toVector<int>(), (std::vector{3, 8}));

  z.backward();
  EXPECT_TRUE(matches(x.gradient(), "float32[2] 3 4"));
  EXPECT_TRUE(matches(c += 1, "float32[2] 4 5"));
  EXPECT_THAT([&] { (z * 2).backward(); }, refusesWith("has freed the tape"));
  static_cast<void>(x * c);
  EXPECT_TRUE(matches(c += 1, "float32[2] 5 6")) << "a tape that is dropped needs nothing";
}

TEST(Tape, GuardsExactlyTheBytesOfOverlappingWindows) {
  Random random(1);
  const NDArray memory = parse("float32[24] 1");
  const NDArray x = tracked("float32[] 1");
  std::vector<std::tuple<Long, Long, NDArray>> tapes;
  for (int round = 0; round < 300; ++round) {
    const Long first = random.between(0, 20);
    const Long count = random.between(1, 4);
    tapes.emplace_back(first, first + count, x * memory.slice(0, first, count));
    while (tapes.size() > 4) tapes.erase(tapes.begin() + random.between(0, 4));
    for (Long i = 0; i < memory.lengthOf(); ++i) {
      const bool needed = std::any_of(tapes.begin(), tapes.end(), [&](const auto& tape) {
        return i >= std::get<0>(tape) && i < std::get<1>(tape);
      });
      ASSERT_EQ(tryExec("neg", {memory.slice(0, i, 1)}, {}, {.inplace = true}) != ND4J_STATUS_OK, needed);
    }
  }
}

TEST(Tape, ThreadsMayShareATrackedArray) {
  const NDArray w = tracked("float32[3] 1 2 3");
  std::vector<std::jthread> threads;
  while (threads.size() < 8) {
    threads.emplace_back([&] {
      for (int round = 0; round < 50; ++round) {
        (w * w).backward();
        EXPECT_TRUE(matches(w.gradient(), "float32[3] 2 4 6"));
      }
    });
  }
}

TEST(Tape, ThreadsMayDifferentiateOneResult) {
  const NDArray x = tracked("float32[3] 1 2 3");
  const NDArray y = x.pow(3);
  std::vector<std::jthread> threads;
  while (threads.size() < 4) {
    threads.emplace_back([&] {
      for (int round = 0; round < 200; ++round) EXPECT_TRUE(matches(y.differentiate(x).detach(), "float32[3] 3 12 27"));
    });
  }
}

TEST(Tape, AChainOf100000CallsIsDifferentiatedOrJustFreed) {
  for (const bool differentiate : {true, false}) {
    const NDArray x = tracked("float64[2] 1");
    NDArray y = x;
    for (int i = 0; i < 100000; ++i) y = y + x;
    if (differentiate) y.backward();
    EXPECT_TRUE(matches(differentiate ? x.gradient() : y, "float64[2] 100001"));
  }
}

}  // namespace
}  // namespace sd::test
