// The library's ops: by class, by name, by foreign name and by number.
#include <gmock/gmock.h>

#include "../Numbers.h"
#include "OpCases.h"

namespace release {
namespace {

using sd::DataType;
using sd::NDArray;
using sd::ops::DeclarableOp;
using sd::ops::OpRegistrator;
using testing::Contains;
using testing::IsSupersetOf;
using Names = std::vector<std::string>;

std::string nameOf(const DeclarableOp* op) { return op == nullptr ? "no op" : op->name(); }

TEST(Ops, RunByClassAndByName) {
  const OpRegistrator& registry = OpRegistrator::getInstance();
  for (const OpCase& one : opCases()) {
    SCOPED_TRACE(one.name);
    std::vector<NDArray> arrays;
    std::vector<const NDArray*> inputs;
    arrays.reserve(one.inputs.size());
    inputs.reserve(one.inputs.size());
    for (const Values& values : one.inputs) inputs.push_back(&arrays.emplace_back(vectorOf(values)));

    const DeclarableOp* registered = registry.getOperation(one.name);
    ASSERT_EQ(nameOf(registered), one.name);
    EXPECT_EQ(registry.getOperation(one.op->getOpHash()), registered);
    EXPECT_EQ(one.op->getOpHash(), sd::ops::hashOpName(one.name));
    EXPECT_THAT(registry.names(), Contains(one.name));
    for (const DeclarableOp* op : {registered, static_cast<const DeclarableOp*>(one.op.get())}) {
      sd::ResultSet results = op->evaluate(inputs, one.t, one.i);
      ASSERT_EQ(static_cast<size_t>(results.size()), one.outputs.size());
      for (int i = 0; i < results.size(); ++i) EXPECT_TRUE(holds(*results.at(i), one.outputs[i], one.ulps));
    }
  }
}

TEST(Ops, KeepTheirSynonyms) {
  const std::vector<std::pair<std::string, Names>> synonyms{
      {"subtract", {"Sub", "sub"}}, {"reversesubtract", {"RSub"}},
      {"multiply", {"Mul"}},        {"squaredsubtract", {"squareddifference"}},
      {"divide", {"Div"}},          {"reversedivide", {"RDiv"}},
      {"realdiv", {"RealDiv"}},     {"assign", {"set", "copy"}},
      {"equals", {"equal"}},        {"cast", {"Cast"}},
  };
  OpRegistrator& registry = OpRegistrator::getInstance();
  for (const auto& [op, names] : synonyms) {
    for (const std::string& name : names) {
      EXPECT_EQ(nameOf(registry.getOperation(name)), op);
      EXPECT_EQ(nameOf(registry.getOperation(sd::ops::hashOpName(name))), op);
      EXPECT_THAT(registry.names(), Contains(name));
    }
  }
  EXPECT_THAT(registry.getAllCustomOperations(), testing::HasSubstr("Mul:" + printed(sd::ops::multiply().getOpHash())));
  EXPECT_EQ(registry.getOperation("no such op"), nullptr);
}

TEST(Ops, KeepTheirForeignNames) {
  struct Case {
    std::string op;
    Names tensorFlow;
    Names onnx;
  };
  const std::vector<Case> cases{
      {"Pow", {"Pow"}, {"Pow"}},
      {"add", {"Add", "AddV2"}, {"Add"}},
      {"subtract", {"Sub"}, {"Sub"}},
      {"multiply", {"Mul"}, {"Mul"}},
      {"squaredsubtract", {"SquaredDifference"}, {}},
      {"divide", {"Div"}, {"Div"}},
      {"realdiv", {"RealDiv"}, {"RealDiv"}},
      {"divide_no_nan", {"DivNoNan"}, {}},
      {"floordiv", {"FloorDiv"}, {"FloorDiv"}},
      {"truncatediv", {"TruncateDiv"}, {}},
      {"mod", {"Mod"}, {"Mod"}},
      {"floormod", {"FloorMod"}, {"FloorMod"}},
      {"maximum", {"Maximum"}, {"Max"}},
      {"minimum", {"Minimum"}, {"Min"}},
      {"tf_atan2", {"Atan2"}, {}},
      {"igamma", {"Igamma"}, {}},
      {"igammac", {"Igammac"}, {}},
      {"equals", {"Equal"}, {"Equal"}},
      {"not_equals", {"NotEqual"}, {}},
      {"less", {"Less"}, {"Less"}},
      {"less_equal", {"LessEqual"}, {"LessOrEqual", "LessEqual"}},
      {"greater", {"Greater"}, {"Greater"}},
      {"greater_equal", {"GreaterEqual"}, {"GreaterOrEqual", "GreaterEqual"}},
      {"boolean_and", {"LogicalAnd"}, {"And"}},
      {"boolean_or", {"LogicalOr"}, {"Or"}},
      {"boolean_xor", {"LogicalXor"}, {"Xor"}},
      {"assign", {"Assign"}, {"GivenTensorFill"}},
      {"select", {"SelectV2", "Select"}, {"Where"}},
      {"identity", {"Identity"}, {"Identity"}},
      {"neg", {"Neg"}, {"Neg"}},
      {"abs", {"Abs"}, {"Abs"}},
      {"square", {"Square"}, {}},
      {"sqrt", {"Sqrt"}, {"Sqrt"}},
      {"exp", {"Exp"}, {"Exp"}},
      {"expm1", {"Expm1"}, {}},
      {"log", {"Log"}, {"Log"}},
      {"log1p", {"Log1p"}, {}},
      {"sigmoid", {"Sigmoid"}, {"Sigmoid"}},
      {"cast", {"Cast"}, {"Cast"}},
      {"reduce_sum", {"Sum"}, {"ReduceSum"}},
      {"reduce_mean", {"Mean"}, {"ReduceMean"}},
  };
  const OpRegistrator& registry = OpRegistrator::getInstance();
  for (const auto& [op, tensorFlow, onnx] : cases) {
    for (const std::string& name : tensorFlow) EXPECT_EQ(nameOf(registry.getOperationByTensorFlowName(name)), op);
    for (const std::string& name : onnx) EXPECT_EQ(nameOf(registry.getOperationByOnnxName(name)), op);
  }
}

TEST(Ops, RunIntoGivenArraysAndSkipUnwantedOutputs) {
  const sd::ops::multiply_bp op;
  const NDArray x = matrix();
  const NDArray y = NDArray::create<float>({3}, {1, 0, 2});
  NDArray dx(DataType::FLOAT32, {2, 3});
  NDArray dy(DataType::DOUBLE, {3});
  EXPECT_EQ(op.execute({&x, &y, &x}, {&dx, &dy}), sd::Status::OK());
  EXPECT_TRUE(holds(dx, {1, 0, 6, 4, 0, 12}));
  EXPECT_TRUE(holds(dy, {17, 29, 45}));

  const std::array wanted{false, true};
  const sd::Arguments onlyDy{.b = wanted};
  EXPECT_TRUE(!op.wantsOutput(onlyDy, 0) && op.wantsOutput(onlyDy, 1));
  op.executeWith({&y, &y, &y}, {nullptr, &dy}, onlyDy);
  EXPECT_TRUE(holds(dy, {1, 0, 4}));
  for (sd::ResultSet results : {op.evaluateWith({&x, &y, &x}, onlyDy), op.evaluate({&x, &y, &x}, {}, {}, wanted, {})}) {
    EXPECT_EQ(results.status(), ND4J_STATUS_OK);  // NOLINT(readability-static-accessed-through-instance): as libnd4j
    EXPECT_EQ(results.at(0), nullptr);
    EXPECT_TRUE(holds(*results.at(1), {17, 29, 45}));
  }
  EXPECT_EQ(listOf(op.outputShapes({&x, &y, &x}).shape(1).extents()), Extents{3});
  EXPECT_EQ(sd::ResultSet({x, std::nullopt}).at(0)->buffer(), x.buffer());
}

TEST(Ops, KeepTheirResultTypesAndIntegerRules) {
  struct Case {
    std::string op;
    DataType type;
    double z;
  };
  const std::vector<Case> cases{
      {"divide", DataType::INT16, -1},     {"floordiv", DataType::INT16, -2},     {"mod", DataType::INT16, -3},
      {"floormod", DataType::INT16, 1},    {"realdiv", DataType::FLOAT32, -1.75}, {"less", DataType::BOOL, 1},
      {"boolean_and", DataType::INT16, 1}, {"Pow", DataType::INT16, 2401},
  };
  const NDArray x = NDArray::create<int8_t>({1}, {-7});
  const NDArray y = NDArray::create<uint8_t>({1}, {4});
  for (const auto& [op, type, z] : cases) {
    sd::ResultSet results = OpRegistrator::getInstance().getOperation(op)->evaluate({&x, &y});
    EXPECT_EQ(results.at(0)->dataType(), type) << op;
    EXPECT_TRUE(holds(*results.at(0), {z})) << op;
  }
}

TEST(Ops, RefuseWithAStatus) {
  const NDArray x = matrix();
  const NDArray y = vectorOf({1, 2});
  try {
    sd::ops::add().evaluate({&x, &y});
    FAIL();
  } catch (const sd::Error& error) {
    EXPECT_EQ(error.status(), ND4J_STATUS_KERNEL_FAILURE);
  }
}

TEST(Numbers, NameTheSameFunctors) {
  using sd::BroadcastOpsTuple;
  struct Case {
    const char* name;
    BroadcastOpsTuple made;
    BroadcastOpsTuple spelt;
    std::array<int, 3> numbers;
    double x, y, z, ulps;
  };
#define ROW(FUNCTOR, OP, SCALAR, PAIRWISE, BROADCAST, ...)               \
  {#FUNCTOR,                                                             \
   BroadcastOpsTuple::FUNCTOR(),                                         \
   {sd::scalar::FUNCTOR, sd::pairwise::FUNCTOR, sd::broadcast::FUNCTOR}, \
   {SCALAR, PAIRWISE, BROADCAST},                                        \
   __VA_ARGS__},
  const std::vector<Case> cases{NUMBERED_FUNCTORS(ROW)};
#undef ROW
  for (const Case& one : cases) {
    SCOPED_TRACE(one.name);
    for (const BroadcastOpsTuple& op : {one.made, one.spelt})
      EXPECT_EQ((std::array<int, 3>{op.s, op.p, op.b}), one.numbers);
    const NDArray x = NDArray::scalar(one.x).broadcastTo({2, 2});
    for (const Extents& extents : std::vector<Extents>{{}, {2, 2}, {2}}) {
      const NDArray y = NDArray::scalar(one.y).broadcastTo(extents);
      EXPECT_TRUE(holds(x.applyTrueBroadcast(one.made, y), Values(4, one.z), one.ulps));
    }
  }
}

TEST(Numbers, MixInOneTuple) {
  constexpr auto kMixed =
      sd::BroadcastOpsTuple::custom(sd::scalar::Ops::Add, sd::pairwise::Ops::Multiply, sd::broadcast::Ops::Subtract);
  const NDArray x = matrix();
  NDArray z(DataType::FLOAT32, {2, 3});
  x.applyTrueBroadcast(kMixed, 1, z);
  EXPECT_TRUE(holds(z, {2, 3, 4, 5, 6, 7}));
  sd::applyBroadcast(kMixed.kernelsFor(x, x), x, x, z);
  EXPECT_TRUE(holds(z, {1, 4, 9, 16, 25, 36}));
  EXPECT_TRUE(holds(x.applyTrueBroadcast(kMixed, x.slice(0, 0, 1)), {0, 0, 0, 3, 3, 3}));
  EXPECT_TRUE(holds(x.applyTrueBroadcast(sd::BroadcastOpsTuple::Assign(), 9), Values(6, 9)));
}

}  // namespace
}  // namespace release
