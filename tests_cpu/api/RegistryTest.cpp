// The registry, and the macros that a user's own ops are written with.
#include <NativeOps.h>
#include <gmock/gmock.h>

#include <cmath>

#include "support/Calls.h"
#include "support/Refusals.h"

namespace sd::ops {

DECLARE_CUSTOM_OP(test_affine, 2, 1, true, 1, -1);
CUSTOM_OP_IMPL(test_affine, 2, 1, true, 1, -1) {
  BROADCAST_CHECK_EMPTY(INPUT_VARIABLE(0), INPUT_VARIABLE(1), OUTPUT_VARIABLE(0));
  REQUIRE_TRUE(INT_ARG(0) >= 0, 0, "%s got %i", "100%n", INT_ARG(0));
  if (INT_ARG(0) == 1) return ND4J_STATUS_BAD_PARAMS;
  if (INT_ARG(0) == 2) throw std::logic_error("its own exception");
  NDArray* x = INPUT_VARIABLE(0);
  const double scale = T_ARG(block.getIArguments()->at(0) == 3 ? 1 : 0);
  *OUTPUT_NULLIFIED(0) += *x * scale + *INPUT_VARIABLE(1);
  return Status::OK();
}
DECLARE_SHAPE_FN(test_affine) {
  Nd4jLong* shape = nullptr;
  COPY_SHAPE(inputShape->at(0), shape);
  return SHAPELIST(CONSTANT(shape));
}
DECLARE_TYPES(test_affine) {
  getOpDescriptor()
      ->setAllowedInputTypes(0, {ALL_FLOATS})
      ->setAllowedInputTypes(DataType::ANY)
      ->setAllowedOutputTypes(DataType::INHERIT);
}
DECLARE_SYN(TestAffine, test_affine);

}  // namespace sd::ops

namespace sd::test {
namespace {

using testing::HasSubstr;

ops::OpRegistrator& registry() { return ops::OpRegistrator::getInstance(); }

std::string nameOf(const ops::DeclarableOp* op) { return op == nullptr ? "" : op->name(); }

TEST(Registry, HashesAreLibnd4js) {
  EXPECT_EQ(nameOf(registry().getOperation(-5176033361941572836)), "add");
  EXPECT_EQ(nameOf(registry().getOperation(-3164944494647988086)), "Pow");
  EXPECT_EQ(nameOf(registry().getOperation(1694446072664024973)), "Pow_bp");
  EXPECT_EQ(nameOf(registry().getOperation(-1612811903677013297)), "tf_atan2");
  EXPECT_EQ(nameOf(registry().getOperation(3909658894160647641)), "reduce_sum");
  EXPECT_EQ(ops::hashOpName("pow"), -8435582881490000507);
  EXPECT_EQ(registry().getOperation("pow"), nullptr);
}

TEST(Registry, KnowsSynonyms) {
  const std::vector<std::array<const char*, 2>> synonyms{
      {"Sub", "subtract"},    {"sub", "subtract"}, {"RSub", "reversesubtract"},
      {"Mul", "multiply"},    {"Div", "divide"},   {"RDiv", "reversedivide"},
      {"RealDiv", "realdiv"}, {"set", "assign"},   {"copy", "assign"},
      {"equal", "equals"},    {"Cast", "cast"},    {"squareddifference", "squaredsubtract"}};
  for (const auto& [synonym, name] : synonyms) EXPECT_EQ(nameOf(registry().getOperation(synonym)), name);
}

TEST(Registry, KnowsForeignNames) {
  struct Case {
    const char* name;
    const char* inTensorFlow;
    const char* inOnnx;
  };
  const std::vector<Case> cases{
      // The op that a model's node becomes.
      {"AddV2", "add", ""},
      {"Maximum", "maximum", ""},
      {"Max", "reduce_max", "maximum"},
      {"Mean", "reduce_mean", ""},
      {"Pow", "Pow", "Pow"},
      {"Round", "rint", "rint"},
      {"BatchNormalization", "", "batchnorm"},
      {"GatherElements", "", "gather_elements"},
      // libnd4j's namesakes.
      {"RealDiv", "realdiv", "realdiv"},
      {"Mod", "mod", "mod"},
      {"Selu", "selu", "selu"},
      {"Fill", "fill", ""},
      // These become formulas, or ops that have no name in the registry.
      {"OnesLike", "", ""},
      {"If", "", ""},
      {"", "", ""},
  };
  for (const auto& [name, inTensorFlow, inOnnx] : cases) {
    EXPECT_EQ(nameOf(registry().getOperationByTensorFlowName(name)), inTensorFlow) << name;
    EXPECT_EQ(nameOf(registry().getOperationByOnnxName(name)), inOnnx) << name;
  }
}

TEST(Registry, ListsRecordsInLibnd4jsFormatAndKeepsOldListings) {
  const char* first = getAllCustomOps();
  const std::string listing = ";" + std::string(first);
  EXPECT_THAT(listing, HasSubstr(";add:-5176033361941572836:2:1:0:0:0:;"));
  EXPECT_THAT(listing, HasSubstr(";Pow_bp:1694446072664024973:3:2:0:0:0:;"));
  EXPECT_THAT(listing, HasSubstr(";Mul:" + std::to_string(ops::hashOpName("multiply")) + ":2:1:0:0:0:;"));
  EXPECT_THAT(listing, HasSubstr(";TestAffine:" + std::to_string(ops::hashOpName("test_affine")) + ":2:1:1:1:-1:;"));

  EXPECT_FALSE(registry().registerOperation("test_affine", *registry().getOperation("Pow")));
  EXPECT_EQ(nameOf(registry().getOperation("test_affine")), "test_affine");
  EXPECT_TRUE(registry().registerOperation("test_power", *registry().getOperation("Pow")));
  EXPECT_THAT(getAllCustomOps(), HasSubstr(";test_power:-3164944494647988086:"));
  EXPECT_EQ(first, listing.substr(1));
}

TEST(UserOp, RunsThroughTheCApiAndItsFailuresBecomeErrors) {
  const Arrays inputs{parse("float32[2] 1 2"), parse("int8[] 1")};
  EXPECT_TRUE(matches(evaluate("TestAffine", inputs, {.t = {10}, .i = {0}})[0], "float32[2] 11 21"));

  const Arrays outputs{parse("float32[2] 77")};
  const auto refusal = [&](const Arrays& in, const Arrays& out, const Args& args) {
    const int status = tryExec("test_affine", in, out, args);
    return std::to_string(status) + " " + lastErrorMessage();
  };
  EXPECT_EQ(refusal(inputs, outputs, {.t = {1}, .i = {-4}}),
            "1 test_affine(float32[2], int8[]) -> float32[2]: 100%n got -4");
  EXPECT_THAT(refusal(inputs, outputs, {.t = {1}, .i = {1}}), testing::StartsWith("4 "));
  EXPECT_THAT(refusal(inputs, outputs, {.t = {1}, .i = {2}}), HasSubstr("its own exception"));
  EXPECT_THAT(refusal(inputs, outputs, {.t = {1}, .i = {3}}), HasSubstr("there is no T argument 1"));
  EXPECT_THAT(refusal(inputs, outputs, {.t = {1}, .i = {Long{1} << 32}}), HasSubstr("does not fit in 32 bits"));
  EXPECT_THAT(refusal(inputs, outputs, {.t = {1}}), HasSubstr("needs at least 1 I arguments"));
  EXPECT_THAT(refusal({inputs[1], inputs[0]}, outputs, {.t = {1}, .i = {0}}), HasSubstr("input 0 has type int8"));
  EXPECT_THAT(refusal(inputs, {parse("float64[2]")}, {.t = {1}, .i = {0}}), HasSubstr("output 0 has type float64"));
  EXPECT_TRUE(matches(outputs[0], "float32[2] 77"));
}

TEST(UserOp, ReportsDenseShapesThoughItsShapeFunctionCopiesStrides) {
  const NDArray gapped = parse("float32[6] 1").slice(0, 0, 2, 5);
  const ShapeList shapes = ops::test_affine().outputShapes({&gapped, &gapped}, {.t = {1}, .i = {0}});
  EXPECT_EQ(shapes.shape(0).strides(), (ListView<Long>{1}));
}

class Unregistered final : public ops::BroadcastableOp {
 public:
  explicit Unregistered(std::string_view name) : BroadcastableOp(name, 0, 0, ResultType::Promoted) {}

 private:
  Nd4jStatus validateAndExecute(graph::Context& block) const override {
    block.output(0)->assign(1);
    return Status::OK();
  }
};

TEST(UserOp, IsRecordedOnlyIfRegisteredAndIsRefusedBeforeItWrites) {
  const NDArray x = parse("float32[2] 1 2").requireGradient();
  NDArray z = parse("float32[2] 77");
  for (const char* name : {"nameless", "add"}) {
    EXPECT_THAT([&] { Unregistered(name).execute({&x, &x}, {&z}); }, refusesWith("only a registered op"));
  }
  EXPECT_TRUE(matches(z, "float32[2] 77"));
}

struct IsMultiple {
  template <class T>
  static bool apply(T x, T y) {
    return std::fmod(x, y) == 0;
  }
};

TEST(UserKernels, ThatReturnBoolAreComparisons) {
  NDArray z = parse("bool[4]");
  applyBroadcast(Kernels::of<IsMultiple>(), parse("float64[4] 3 4 6 7"), parse("float64[] 3"), z);
  EXPECT_TRUE(matches(z, "bool[4] 1 0 1 0"));
}

struct Ratio {
  template <class T>
  static T apply(T x, T y) {
    return x / y;
  }
  template <class T>
  static Gradients<T> gradients(T x, T y, T g) {
    return {.dx = g / y, .dy = -g * x / (y * y)};
  }
};

TEST(UserKernels, GetCastsBroadcastingSumsAndTheZeroRule) {
  constexpr Kernels kRatio = Kernels::of<Ratio>();
  NDArray z = parse("float32[2,2]");
  applyBroadcast(kRatio, parse("int8[2,1] 1 3"), parse("uint8[2] 2 4"), z);
  EXPECT_TRUE(matches(z, "float32[2,2] 0.5 0.25 1.5 0.75"));

  NDArray dy = parse("float16[2]");
  applyBroadcastGradients(kRatio, parse("float16[3000,2] 1"), parse("float16[2] 2 0"), parse("float16[3000,2] 1 0"),
                          nullptr, &dy);
  EXPECT_TRUE(matches(dy, "float16[2] -750 0"));
  EXPECT_THROW(applyBroadcast(kRatio, z, z, dy), Error);
  EXPECT_THROW(applyBroadcast(Kernels(), z, z, z), Error);
}

}  // namespace
}  // namespace sd::test
