#include <SdFit.h>

#include <algorithm>

#include "fitting/Problems.h"

namespace sd::test {
namespace {

constexpr int kFloat64 = static_cast<int>(kDouble);

class FitCApi : public testing::Test {
 protected:
  ~FitCApi() override {
    std::ranges::for_each(arrays_, sdArrayDelete);
    std::ranges::for_each(variables_, sdVariableDelete);
    sdGraphDelete(graph);
  }

  SdArray* own(SdArray* array) { return arrays_.emplace_back(array); }
  SdVariable* own(SdVariable* variable) { return variables_.emplace_back(variable); }
  static NDArray view(const SdArray* array) { return {sdArrayData(array), sdArrayShapeInfo(array)}; }

  SdVariable* node(const char* op, const std::vector<const SdVariable*>& inputs) {
    SdVariable* output = nullptr;
    sdGraphApply(graph, op, inputs.data(), static_cast<int>(inputs.size()), nullptr, &output, 1);
    return own(output);
  }

  SdGraph* graph = sdGraphCreate();

 private:
  std::vector<SdArray*> arrays_;
  std::vector<SdVariable*> variables_;
};

TEST_F(FitCApi, FitsAMeanWithItsErrorAndTrainsIt) {
  SdVariable* mean = own(sdGraphVariable(graph, "mean", own(sdArrayEye(kFloat64, 1))));
  const SdVariable* errors = node("subtract", {own(sdGraphPlaceholder(graph, "x", kFloat64, nullptr, -1)), mean});
  const char* name = "x";
  const SdArray* data = own(sdArrayLinspace(kFloat64, 2, 6, 3));
  int calls = 0;
  SdFitOptions options = sdFitDefaults();
  options.context = &calls;
  options.progress = [](void* context, Nd4jLong iteration, double /*loss*/) {
    return ++*static_cast<int*>(context) == iteration;
  };
  SdFit* fit = sdFit(SD_LEAST_SQUARES, &errors, 1, &name, &data, 1, &options);
  ASSERT_NE(fit, nullptr) << lastErrorMessage();
  EXPECT_EQ(std::tuple(sdFitStop(fit), sdFitIterations(fit), sdFitVariableCount(fit)),
            std::tuple(SD_CONVERGED, calls, 1));
  EXPECT_NEAR(sdFitLoss(fit), 8, 1e-12);
  EXPECT_TRUE(sdFitHasCovariance(fit));
  expectClose(view(own(sdFitCovariance(fit))), {4.0L / 3}, 1e-12);
  expectClose(view(own(sdFitStandardErrors(fit, sdFitVariable(fit, 0)))), {2 / std::sqrt(3.0L)}, 1e-12);
  EXPECT_EQ(sdFitVariable(fit, 1), nullptr);
  sdFitDelete(fit);

  const SdRule rule = sdRuleSgd(1, 0);
  SdOptimizer* optimizer = sdOptimizerForGraph(errors, &rule);
  double loss = 1;
  EXPECT_EQ(sdOptimizerSetRate(optimizer, 0.5) + sdOptimizerStep(optimizer, &name, &data, 1, &loss), 0);
  EXPECT_NEAR(loss, 0, 1e-12);
  expectClose(view(own(sdVariableValue(mean))), {5.5}, 1e-12);
  EXPECT_EQ(std::pair(sdOptimizerSteps(optimizer), sdOptimizerRate(optimizer)), std::pair(1LL, 0.5));
  sdOptimizerDelete(optimizer);
}

TEST_F(FitCApi, BatchesComeInTheArraysOrder) {
  const std::array names{"y", "x"};
  const std::array<const SdArray*, 2> data{own(sdArrayArange(kFloat64, 0, 3, 1)), own(sdArrayEye(kFloat64, 3))};
  std::array<SdArray*, 3> batch{};
  EXPECT_EQ(sdRandomBatches(4, 5, names.data(), data.data(), 2, 2, batch.data(), 1), 2);
  const NDArray order = view(own(sdRandomPermutation(4, 5, 3))).slice(0, 0, 2);
  EXPECT_TRUE(matches(view(own(batch[0])), order.cast(kDouble)));
  EXPECT_TRUE(matches(view(own(batch[1])).argMax({1}), order));
  EXPECT_EQ(batch[2], nullptr);
}

TEST_F(FitCApi, NullPointersAndWrongNumbersAreRefused) {
  const SdVariable* w = own(sdGraphVariable(graph, "w", own(sdArrayEye(kFloat64, 1))));
  const SdRule unknown{7, 1, 0, 0, 1, 0, 0};
  const std::vector<std::pair<std::function<bool()>, std::string>> cases{
      {[&] { return sdFit(3, &w, 1, nullptr, nullptr, 0, nullptr) == nullptr; }, "no goal 3"},
      {[&] { return sdFit(0, nullptr, 0, nullptr, nullptr, 0, nullptr) == nullptr; }, "needs a loss"},
      {[&] { return sdFit(0, &w, 1, nullptr, nullptr, 1, nullptr) == nullptr; }, "null pointer"},
      {[&] { return sdFitStop(nullptr) == -1; }, "the fit is a null pointer"},
      {[&] { return sdOptimizerForGraph(w, nullptr) == nullptr; }, "the rule is a null pointer"},
      {[&] { return sdOptimizerForGraph(w, &unknown) == nullptr; }, "no kind of rule 7"},
      {[&] { return sdOptimizerSave(nullptr, "x") != 0; }, "the optimiser is a null pointer"},
      {[&] { return sdVariableDifferentiate(w, &w, 1, nullptr) != 0; }, "null pointer"},
      {[&] { return sdRandomNormal(0, 0, 99, nullptr, 0, 0, 1) == nullptr; }, "99"},
  };
  for (const auto& [isRefused, cause] : cases) {
    EXPECT_TRUE(isRefused()) << cause;
    EXPECT_THAT(lastErrorMessage(), testing::HasSubstr(cause));
  }
}

}  // namespace
}  // namespace sd::test
