// A program that took names which release 0.1 left free. It is one of its own, since its ops keep those names.
#include "Checks.h"

namespace sd::ops {

// Twice the usual one, so that no other op can pass for it.
DECLARE_CUSTOM_OP(tanh, 1, 1, false, 0, 0);
CUSTOM_OP_IMPL(tanh, 1, 1, false, 0, 0) {
  const NDArray* x = INPUT_VARIABLE(0);
  for (Long i = 0; i < x->lengthOf(); ++i) OUTPUT_VARIABLE(0)->p(i, 2 * std::tanh(x->e<double>(i)));
  return Status::OK();
}
DECLARE_SHAPE_FN(tanh) { return SHAPELIST(inputShape->shape(0).dense()); }
DECLARE_TYPES(tanh) { getOpDescriptor()->setTensorFlowNames({"Tanh"})->setOnnxNames({"Tanh"}); }

DECLARE_CUSTOM_OP(tanh_bp, 2, 1, false, 0, 0);
CUSTOM_OP_IMPL(tanh_bp, 2, 1, false, 0, 0) {
  const NDArray z = *tanh().evaluate({INPUT_VARIABLE(0)}).at(0);
  OUTPUT_VARIABLE(0)->assign(*INPUT_VARIABLE(1) * (2 - z * z / 2));
  return Status::OK();
}
DECLARE_SHAPE_FN(tanh_bp) { return SHAPELIST(inputShape->shape(0).dense()); }
DECLARE_TYPES(tanh_bp) {}

// A class of one of these names in this namespace would hide C's function.
double ownMath(double x) { return erf(x) + erfc(x) + sin(x) + cos(x) + floor(x) + ceil(x) + round(x) + lgamma(x + 1); }

}  // namespace sd::ops

namespace release {
namespace {

using sd::NDArray;
using sd::graph::Graph;

TEST(OwnNames, LeaveCsFunctionsVisible) {
  EXPECT_EQ(sd::ops::ownMath(0), 2);
  using namespace sd::ops;
  EXPECT_EQ(erf(0.0) + cos(0.0), 1);
}

TEST(OwnNames, StayWithTheProgramsOps) {
  const auto& registry = sd::ops::OpRegistrator::getInstance();
  const sd::ops::tanh own;
  const NDArray x = vectorOf({0, 100});
  const std::vector<const sd::ops::DeclarableOp*> found{
      &own,
      registry.getOperation("tanh"),
      registry.getOperation(own.getOpHash()),
      registry.getOperationByTensorFlowName("Tanh"),
      registry.getOperationByOnnxName("Tanh"),
  };
  for (const auto* op : found) {
    ASSERT_NE(op, nullptr);
    EXPECT_TRUE(holds(*op->evaluate({&x}).at(0), {0, 2}));
  }
}

TEST(OwnNames, CanBeTakenWhileTheProgramRuns) {
  auto& registry = sd::ops::OpRegistrator::getInstance();
  static const sd::ops::tanh own;
  EXPECT_TRUE(registry.registerOperation("softsign", own));
  EXPECT_EQ(registry.getOperation("softsign"), &own);
}

TEST(OwnNames, StayInGraphsAndTheirFiles) {
  Graph built;
  built.variable("x", vectorOf({0, 100})).apply("tanh").rename("z");
  built.setLosses({"z"});
  for (const Graph& graph : {built, Graph::fromBytes(built.toBytes()), Graph::load(STORED "/own-tanh.fb")}) {
    const auto [outputs, gradients] = graph.prepare({.outputs = {"z"}, .gradients = {"x"}}).run();
    EXPECT_TRUE(holds(outputs.at("z"), {0, 2}));
    EXPECT_TRUE(holds(gradients.at("x"), {2, 0}));
  }
}

}  // namespace
}  // namespace release
