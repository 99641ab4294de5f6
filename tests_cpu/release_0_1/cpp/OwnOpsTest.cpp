// Ops and kernels that are written by hand, with what lies under the macros.
#include "Checks.h"

namespace release {
namespace {

using sd::DataType;
using sd::ListView;
using sd::Long;
using sd::NDArray;
using sd::ResultType;
using sd::ShapeList;
using sd::graph::Context;
using sd::ops::OpDescriptor;

/// The sum of its inputs.
class Total : public sd::ops::DeclarableOp {
 public:
  Total() : DeclarableOp(OpDescriptor("own_total", 1, 1, true, 0, 0)) { getOpDescriptor()->setOptionalInputs(1); }

 protected:
  ShapeList calculateOutputShape(const ShapeList* inputShape, Context& /*block*/) const override {
    return ShapeList::of(inputShape->at(0));
  }

  Nd4jStatus validateAndExecute(Context& block) const override {
    NDArray* z = block.zeroedOutput(0);
    for (int i = 0; i < block.width(); ++i) *z += *block.input(i);
    return sd::Status::OK();
  }
};

void subtractTwice(const void* const* inputs, void* const* outputs, Long count) {
  const auto* x = static_cast<const int32_t*>(inputs[0]);
  const auto* y = static_cast<const int32_t*>(inputs[1]);
  for (Long i = 0; i < count; ++i) static_cast<int32_t*>(outputs[0])[i] = x[i] - 2 * y[i];
}

class SubtractTwice : public sd::ops::BroadcastableOp {
 public:
  SubtractTwice() : BroadcastableOp("own_subtract_twice", 0, 0, ResultType::Promoted) {}

 protected:
  ShapeList calculateOutputShape(const ShapeList* inputShape, Context& block) const override {
    return BroadcastableOp::calculateOutputShape(inputShape, block);
  }

  Nd4jStatus validateAndExecute(Context& block) const override {
    sd::Kernels kernels{.forward = {}, .gradients = {}, .resultType = ResultType::Promoted, .cost = 2};
    const sd::InnerLoop loop = subtractTwice;
    kernels.forward[DataType::INT32] = loop;
    sd::applyBroadcast(kernels, *block.input(0), *block.input(1), *block.output(0));
    return ND4J_STATUS_OK;
  }
};

TEST(OwnOps, DeriveFromTheOpClasses) {
  static const Total total;
  auto& registry = sd::ops::OpRegistrator::getInstance();
  EXPECT_TRUE(registry.registerOperation("own_total", total));
  EXPECT_FALSE(registry.registerOperation("own_total", total));
  sd::graph::Graph graph;
  graph.constant("x", vectorOf({1, 2})).apply("own_total", 10).rename("z");
  EXPECT_TRUE(holds(graph.prepare({.outputs = {"z"}}).run().outputs.at("z"), {11, 12}));

  const NDArray x = NDArray::create<int32_t>({2, 1}, {10, 20});
  const NDArray y = NDArray::create<int16_t>({2}, {1, 2});
  EXPECT_TRUE(holds(*SubtractTwice().evaluate({&x, &y}).at(0), {8, 6, 18, 16}));
}

TEST(OwnOps, RestrictTheirTypes) {
  constexpr DataType kAllowed = DataType::FLOAT32;
  const std::vector<std::function<OpDescriptor*(OpDescriptor*)>> rules{
      [](OpDescriptor* op) { return op->setAllowedInputTypes(kAllowed); },
      [](OpDescriptor* op) { return op->setAllowedInputTypes(0, kAllowed); },
      [](OpDescriptor* op) { return op->setAllowedInputTypes({ALL_FLOATS}); },
      [](OpDescriptor* op) { return op->setAllowedInputTypes(0, {ALL_FLOATS}); },
      [](OpDescriptor* op) { return op->setAllowedOutputTypes(kAllowed); },
      [](OpDescriptor* op) { return op->setAllowedOutputTypes(0, kAllowed); },
      [](OpDescriptor* op) { return op->setAllowedOutputTypes({ALL_FLOATS}); },
      [](OpDescriptor* op) { return op->setAllowedOutputTypes(0, {ALL_FLOATS}); },
      [](OpDescriptor* op) { return op->setSameMode(true); },
  };
  const NDArray floats = matrix();
  const NDArray integers = floats.cast(DataType::INT32);
  for (const auto& rule : rules) {
    Total total;
    EXPECT_NO_THROW(total.evaluate({&integers, &floats}));
    EXPECT_EQ(rule(total.getOpDescriptor()), total.getOpDescriptor());
    EXPECT_TRUE(holds(*total.evaluate({&floats}).at(0), valuesOf(floats)));
    EXPECT_THROW(total.evaluate({&integers, &floats}), sd::Error);
  }
}

TEST(OwnOps, AreDescribed) {
  OpDescriptor op("own", 2, 3, true, 4, -1);
  EXPECT_EQ(op.name(), "own");
  EXPECT_EQ(op.getHash(), sd::ops::hashOpName("own"));
  EXPECT_TRUE(op.getNumberOfInputs() == 2 && op.getNumberOfOutputs() == 3 && op.allowsInplace());
  EXPECT_TRUE(op.getNumberOfTArgs() == 4 && op.getNumberOfIArgs() == -1);
  EXPECT_TRUE(!op.hasOptionalOutputs() && op.resultType() == ResultType::Promoted);
  op.setOutputsOptional()->setResultType(ResultType::Logical);
  EXPECT_TRUE(op.hasOptionalOutputs() && op.resultType() == ResultType::Logical);
}

TEST(OwnOps, SeeTheirCallInAContext) {
  NDArray x = matrix();
  const std::array<const NDArray*, 2> inputs{&x, &x};
  const std::array<NDArray*, 1> outputs{&x};
  const Values t{0.5};
  const Extents i{3, Long{1} << 40};
  const std::array b{true};
  const std::array d{DataType::HALF};
  const sd::Arguments arguments{.t = t, .i = i, .b = b, .d = d};
  Context block(inputs, outputs, arguments);
  EXPECT_TRUE(block.width() == 2 && block.outputWidth() == 1 && block.input(1) == &x && block.output(0) == &x);
  EXPECT_TRUE(block.tArgument(0) == 0.5 && block.iArgument(1) == i[1] && block.intArgument(0) == 3);
  EXPECT_TRUE(block.bArgument(0) && block.dArgument(0) == DataType::HALF);
  EXPECT_THROW(block.intArgument(1), sd::Error);
  EXPECT_THROW(block.tArgument(1), sd::Error);
  EXPECT_EQ(block.arguments().i.size(), 2U);

  const ListView<double>* floats = block.getTArguments();
  const ListView<Long>* integers = block.getIArguments();
  const ListView<bool>* booleans = block.getBArguments();
  const ListView<DataType>* types = block.getDArguments();
  EXPECT_TRUE(floats->at(0) == 0.5 && integers->at(0) == 3 && booleans->at(0) && types->at(0) == DataType::HALF);

  const Long* copy = block.copyShape(x.shapeInfo());
  EXPECT_NE(copy, x.shapeInfo());
  EXPECT_EQ(printed(sd::ShapeInfo(copy)), "float32[2,3]");
}

/// 3x + y^2, whose dx reads neither input and whose dy reads only y.
struct Uneven {
  template <class T>
  static T apply(T x, T y) {
    return 3 * x + y * y;
  }

  template <class T>
  static sd::Gradients<T> gradients(T /*x*/, T y, T g) {
    return {3 * g, 2 * y * g};
  }
};

TEST(OwnKernels, SumTheirGradients) {
  sd::Kernels kernels = sd::Kernels::of<Uneven>();
  EXPECT_TRUE(kernels.resultType == ResultType::Float && kernels.gradients[DataType::DOUBLE] != nullptr);
  kernels.gradientReads = {0, 2};
  const NDArray y = vectorOf({1, 2, INFINITY});
  const NDArray g = NDArray::create<double>({2, 3}, {1, 1, 0, 2, 3, 0});
  NDArray dy(DataType::DOUBLE, {3});
  sd::applyBroadcastGradients(kernels, matrix(), y, g, nullptr, &dy);
  EXPECT_TRUE(holds(dy, {6, 16, 0}));
}

TEST(OwnKernels, InferTheirResults) {
  const sd::ShapeInfo x(DataType::INT8, {2, 1});
  const sd::ShapeInfo y(DataType::INT32, {3});
  EXPECT_EQ(printed(sd::broadcastResult(x, y)), "int32[2,3]");
  EXPECT_EQ(sd::broadcastResult(x, y, ResultType::Float).dataType(), DataType::DOUBLE);
  EXPECT_EQ(sd::broadcastResult(x, y, ResultType::Comparison).dataType(), DataType::BOOL);
  EXPECT_EQ(sd::broadcastResult(x, y, ResultType::Logical).dataType(), DataType::INT32);
}

}  // namespace
}  // namespace release
