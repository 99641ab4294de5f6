// Ops from a library that is loaded while the program runs.
#include <NativeOps.h>
#include <dlfcn.h>

#include "Checks.h"

namespace release {
namespace {

using sd::DataType;
using sd::NDArray;
using sd::graph::Graph;

class Plugin : public testing::Test {
 protected:
  void SetUp() override {
    void* library = dlopen(PLUGIN, RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    ASSERT_NE(dlsym(library, "pluginAnswer"), nullptr);
  }

  const sd::ops::OpRegistrator& registry = sd::ops::OpRegistrator::getInstance();
  const NDArray x = vectorOf({2, -3});
  const NDArray y = vectorOf({3});
};

TEST_F(Plugin, IsFoundUnderEachName) {
  for (const auto* op :
       {registry.getOperation("plugin_mix"), registry.getOperation("PluginMix"),
        registry.getOperationByTensorFlowName("PluginTf"), registry.getOperationByOnnxName("PluginOnnx")}) {
    ASSERT_NE(op, nullptr);
    EXPECT_TRUE(holds(*op->evaluate({&x, &y}).at(0), {8, -12}));
  }
}

TEST_F(Plugin, ChoosesItsResultTypes) {
  const NDArray bytes = x.cast(DataType::INT8);
  const NDArray none(DataType::DOUBLE, {0});
  const auto* mix = registry.getOperation("plugin_mix");
  const auto* opposite = registry.getOperation("plugin_opposite");
  EXPECT_EQ(mix->evaluate({&bytes, &bytes}).at(0)->dataType(), DataType::FLOAT32);
  EXPECT_TRUE(mix->evaluate({&none, &y}).at(0)->isEmpty());
  sd::ResultSet results = opposite->evaluate({&x, &y});
  EXPECT_EQ(results.at(0)->dataType(), DataType::BOOL);
  EXPECT_TRUE(holds(*results.at(0), {0, 1}));
  EXPECT_THROW(opposite->evaluate({&bytes, &bytes}), sd::Error);
}

TEST_F(Plugin, ReadsItsArguments) {
  const auto* affine = registry.getOperation("plugin_affine");
  NDArray z = NDArray::create<float>({2}, {9, 9});
  affine->execute({&x}, {&z}, {3}, {1, 2}, {true}, {DataType::FLOAT32});
  EXPECT_TRUE(holds(z, {-3.5, 4}));
  EXPECT_THROW(affine->execute({&x}, {&z}, {3}, {1, 0}, {true}, {DataType::FLOAT32}), sd::Error);
}

TEST_F(Plugin, RunsThroughTheCApi) {
  NDArray z = x.dup();
  std::array<Nd4jPointer, 2> buffers{z.buffer(), y.buffer()};
  std::array<Nd4jPointer, 2> shapes{const_cast<Nd4jLong*>(z.shapeInfo()), const_cast<Nd4jLong*>(y.shapeInfo())};
  EXPECT_EQ(execCustomOp(nullptr, sd::ops::hashOpName("plugin_mix"), buffers.data(), shapes.data(), 2, buffers.data(),
                         shapes.data(), 1, nullptr, 0, nullptr, 0, nullptr, 0, false),
            ND4J_STATUS_OK);
  EXPECT_TRUE(holds(z, {8, -12}));
}

TEST_F(Plugin, HasGradientsOnTheTape) {
  const NDArray w = y.dup().requireGradient();
  registry.getOperation("plugin_mix")->evaluate({&x, &w}).at(0)->backward();
  EXPECT_TRUE(holds(w.gradient(), {-1}));
}

TEST_F(Plugin, RunsInANewGraphAndInAStoredOne) {
  Graph built;
  const auto mixed = built.variable("x", x).apply("plugin_mix", built.variable("y", y));
  built.apply("plugin_affine", {mixed}, {{3}, {1, 2}, {true}, {DataType::FLOAT32}}).at(0).rename("z");
  built.setLosses({"z"});
  for (const Graph& graph : {built, Graph::load(STORED "/plugin.fb")}) {
    const auto [outputs, gradients] = graph.prepare({.outputs = {"z"}, .gradients = {"x", "y"}}).run();
    EXPECT_EQ(outputs.at("z").dataType(), DataType::FLOAT32);
    EXPECT_TRUE(holds(outputs.at("z"), {-12.5, 17.5}));
    EXPECT_TRUE(holds(gradients.at("x"), {-6, -6}));
    EXPECT_TRUE(holds(gradients.at("y"), {1.5}));
  }
}

}  // namespace
}  // namespace release
