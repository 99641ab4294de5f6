// Bad calls get a status and a message that names the cause, and leave the outputs alone.
#include <NativeOps.h>
#include <gmock/gmock.h>

#include <limits>
#include <thread>

#include "support/Calls.h"

namespace sd::test {
namespace {

using testing::HasSubstr;

/// A valid call of Pow_bp, for a test to spoil.
struct RawCall {
  using Words = std::vector<Long>;

  Long hash = ops::hashOpName("Pow_bp");
  std::array<std::array<float, 6>, 5> data{};
  Words x{2, 2, 3, 3, 1, 8192, 1, 99};
  Words y{1, 3, 1, 8192, 1, 99};
  Words g = x;
  Words dx = x;
  Words dy = y;
  std::array<Nd4jPointer, 5> buffers{data[0].data(), data[1].data(), data[2].data(), data[3].data(), data[4].data()};
  Nd4jPointer* inputTable = buffers.data();
  int inputs = 3;
  int outputs = 2;
  int tCount = 0;

  std::array<Nd4jPointer, 5> shapes() {
    const auto pointer = [](Words& words) { return words.empty() ? nullptr : words.data(); };
    return {pointer(x), pointer(y), pointer(g), pointer(dx), pointer(dy)};
  }

  int direct() {
    auto table = shapes();
    return execCustomOp(nullptr, hash, inputTable, table.data(), inputs, buffers.data() + 3, table.data() + 3, outputs,
                        nullptr, tCount, nullptr, 0, nullptr, 0, false);
  }

  int throughContext() {
    OpaqueContext* context = createGraphContext(1);
    ctxShapeFunctionOverride(context, true);
    for (int i = 0; i < inputs; ++i) setGraphContextInputArray(context, i, buffers[i], shapes()[i], nullptr, nullptr);
    for (int i = 0; i < outputs; ++i)
      setGraphContextOutputArray(context, i, buffers[3 + i], shapes()[3 + i], nullptr, nullptr);
    setGraphContextTArguments(context, nullptr, tCount);
    const int status = execCustomOp2(nullptr, hash, context);
    deleteGraphContext(context);
    return status;
  }
};

TEST(Refusal, NamesTheCauseAndWritesNothing) {
  constexpr Long kHuge = std::numeric_limits<Long>::max();
  struct Row {
    void (*spoil)(RawCall&);
    int status;
    const char* message;
    bool directOnly = false;
  };
  // clang-format off
  const std::vector<Row> rows{
      {[](RawCall& c) { c.hash = 12345; }, 1, "unknown op: none is registered under hash 12345"},
      {[](RawCall& c) { c.hash = ops::hashOpName("pow"); }, 1, "unknown op"},
      {[](RawCall& c) { c.inputs = 0; }, 20, "takes 3 inputs, but got 0"},
      {[](RawCall& c) { c.inputs = 2; }, 20, "takes 3 inputs, but got 2"},
      {[](RawCall& c) { c.inputs = 4; }, 20, "takes 3 inputs, but got 4"},
      {[](RawCall& c) { c.inputs = -1; }, 1, "the number of inputs must be from 0 to 1024, not -1", true},
      {[](RawCall& c) { c.inputs = 1 << 30; }, 1, "the number of inputs must be from 0 to 1024", true},
      {[](RawCall& c) { c.outputs = 1; }, 1, "gives 2 outputs, but got 1", true},
      {[](RawCall& c) { c.inputTable = nullptr; }, 1, "the table of inputs is a null pointer", true},
      {[](RawCall& c) { c.tCount = 1; }, 1, "the table of T arguments is a null pointer"},
      {[](RawCall& c) { c.buffers[1] = nullptr; }, 1, "Pow_bp: input 1: the data of float32[3] is a null pointer"},
      {[](RawCall& c) { c.buffers[4] = nullptr; }, 1, "Pow_bp: output 1: the data of float32[3] is a null pointer"},
      {[](RawCall& c) { c.g = {}; }, 1, "Pow_bp: input 2: the shapeInfo is a null pointer"},
      {[](RawCall& c) { c.x[0] = 33; }, 1, "input 0: rank 33 is outside 0 to 32"},
      {[](RawCall& c) { c.dy[0] = -1; }, 1, "output 1: rank -1 is outside"},
      {[](RawCall& c) { c.y[1] = -3; }, 1, "shape [-3] has a negative extent"},
      {[](RawCall& c) { c.x[1] = c.x[2] = Long{1} << 32; }, 1, "overflows the address space"},
      {[](RawCall& c) { c.y[1] = Long{1} << 62; }, 1, "overflows the address space"},
      {[](RawCall& c) { c.y[2] = kHuge; }, 1, "overflow the address space"},
      {[](RawCall& c) { c.y[2] = -kHuge - 1; }, 1, "overflow the address space"},
      {[](RawCall& c) { c.y[3] = 0; }, 20, "unsupported data type"},
      {[](RawCall& c) { c.y[3] = 1048576; }, 20, "unsupported data type"},
      {[](RawCall& c) { c.y[3] = 8192 | 2; }, 20, "unsupported data type"},
      {[](RawCall& c) { c.y[3] = 8192 | 16384; }, 20, "unsupported data type"},
      {[](RawCall& c) { c.y[3] = 8200; }, 1, "flagged empty, but its extents are [3]"},
      {[](RawCall& c) { c.y[1] = 2; }, 50,
       "Pow_bp(float32[2,3], float32[2], float32[2,3]) -> float32[2,3], float32[3]: shapes [2,3] and [2] do not broadcast"},
      {[](RawCall& c) { c.g = c.y; }, 1, "the upstream gradient has shape [3], but must have shape [2,3]"},
      {[](RawCall& c) { c.dy = c.x; }, 1, "output 1 has shape [2,3], but must have shape [3]"},
      {[](RawCall& c) { c.dx = {2, 3, 2, 2, 1, 8192, 1, 99}; }, 1, "output 0 has shape [3,2]"},
      {[](RawCall& c) { c.dx[3] = 2; }, 1, "output 0 overlaps itself"},
      {[](RawCall& c) { c.dy[2] = 0; }, 1, "output 1 overlaps itself"},
      {[](RawCall& c) { c.buffers[4] = c.data[3].data() + 3; }, 1, "outputs 0 and 1 overlap"},
      {[](RawCall& c) { c.dy[3] = 131072; }, 20, "a gradient has no meaning in int32"},
  };
  // clang-format on
  ASSERT_EQ(RawCall().direct(), ND4J_STATUS_OK);
  ASSERT_EQ(RawCall().throughContext(), ND4J_STATUS_OK);
  for (const Row& row : rows) {
    for (const bool direct : {true, false}) {
      if (row.directOnly && !direct) continue;
      SCOPED_TRACE(std::string(row.message) + (direct ? ", direct" : ", through a context"));
      RawCall call;
      for (auto& values : call.data) values.fill(1.5);
      const auto before = call.data;
      row.spoil(call);
      EXPECT_EQ(direct ? call.direct() : call.throughContext(), direct || row.status != 1 ? row.status : 20);
      EXPECT_EQ(lastErrorCode(), 1);
      EXPECT_THAT(lastErrorMessage(), HasSubstr(row.message));
      EXPECT_EQ(call.data, before);
    }
  }
}

TEST(Refusal, CoversEachOpsOwnArguments) {
  struct Row {
    const char* op;
    std::vector<const char*> inputs;
    const char* output;
    Args args;
    const char* message;
  };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<Row> rows{
      {"percentile", {"float32[4]"}, "float32[]", {}, "needs at least 1 T arguments"},
      {"percentile", {"float32[4]"}, "float32[]", {.t = {100.5}}, "q must be from 0 to 100, not 100.5"},
      {"percentile", {"float32[4]"}, "float32[]", {.t = {nan}}, "q must be from 0 to 100"},
      {"percentile", {"float32[4]"}, "float32[]", {.t = {5, 3}}, "the interpolation must be"},
      {"percentile", {"float32[4]"}, "float32[]", {.t = {5}, .i = {1}}, "axis 1 is out of range for rank 1"},
      {"percentile", {"float32[]"}, "float32[]", {.t = {5}}, "rank 1 or more"},
      {"percentile", {"float32[0]"}, "float32[]", {.t = {5}}, "an empty slice has no percentile"},
      {"reduce_sum", {"float32[2,2]"}, "float32[2]", {.i = {1, -1}}, "axis 1 is named twice"},
      {"reduce_sum", {"float32[2,2]", "float32[1]"}, "float32[2]", {}, "the axes must be at most 32 integers"},
      {"reduce_sum_bp", {"float32[2,3]", "float32[3]"}, "float32[2,3]", {.i = {1}}, "the upstream gradient has shape"},
      {"reduce_mean_bp", {"int32[2]", "float32[]"}, "int32[2]", {}, "a gradient has no meaning in int32"},
      {"cast", {"float32[2]"}, "int32[2]", {}, "needs at least 1 I arguments"},
      {"cast", {"float32[2]"}, "int32[2]", {.i = {50}}, "unsupported data type number 50"},
      {"select", {"bool[3]", "float32[2]", "float32[2]"}, "float32[2]", {}, "do not broadcast"},
      {"meshgrid", {}, "float32[2]", {}, "takes 1 or more inputs"},
      {"meshgrid", {"float32[2]", "float32[2]"}, "float32[2,2]", {}, "gives 2 outputs, but got 1"},
      {"meshgrid", std::vector<const char*>(33, "int8[1]"), "int8[1]", {}, "takes at most 32 inputs"},
      {"igamma",
       {"int32[2]", "int32[2]"},
       "int32[2]",
       {},
       "output 0 has type int32, but the op has a meaning only for"},
      {"im2col", {"float32[4,4]"}, "float32[1]", {.i = {1, 1, 1, 1, 0, 0, 1, 1, 0}}, "must have 4 axes"},
      {"im2col", {"int8[1,1,4,4]"}, "int8[1]", {.i = {1, 1, 0, 1, 0, 0, 1, 1, 0}}, "a stride must be from 1"},
      {"maxpool2d", {"int8[1,1,4,4]"}, "int8[1]", {.i = {3, 1, 1, 1, 0, 0, 2, 1, 0}}, "a window spans 5 pixels"},
      {"avgpool2d", {"int8[1,1,4,4]"}, "int8[1]", {.i = {1, 1, 1, 1, 0, 0, 1, 1, 3}}, "the padding mode must be"},
      {"pnormpool2d", {"int8[1,1,4,4]"}, "int8[1]", {.i = {1, 1, 1, 1, 0, 0, 1, 1, 0, 0}}, "p must be at least 1"},
      {"col2im", {"int8[1,1,1,1,1,1]"}, "int8[1]", {.i = {1, 1, 0, 0, -1, 1, 1, 1}}, "extent cannot be -1"},
      {"add", {"float32[0]", "float32[1]"}, "float32[1]", {}, "but must have shape [0]"},
      {"add", {"float32[2]", "float32[2]"}, "float32[2,1]", {}, "but must have shape [2]"},
  };
  for (const Row& row : rows) {
    Arrays inputs;
    for (const char* text : row.inputs) inputs.push_back(parse(text));
    const std::string filled = std::string(row.output) + " 77";
    const NDArray output = parse(filled);
    EXPECT_NE(tryExec(row.op, inputs, {output}, row.args), ND4J_STATUS_OK) << row.message;
    EXPECT_THAT(lastErrorMessage(), testing::AllOf(testing::StartsWith(row.op), HasSubstr(row.message)));
    EXPECT_TRUE(matches(output, filled));
  }
}

TEST(Refusal, OfIntricateStridesIsQuick) {
  // A subset-sum problem: 30 strides of about the same size.
  Random random(1);
  Extents strides;
  while (strides.size() < 30) strides.push_back(random.between(Long{1} << 50, Long{1} << 51));
  float element = 0;
  const NDArray z(&element, ShapeInfo(DataType::FLOAT32, Extents(30, 2), strides));
  EXPECT_NE(tryExec("neg", {parse("float32[]").broadcastTo(z.extents())}, {z}), ND4J_STATUS_OK);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("too intricate"));
}

TEST(LastError, OutlivesASuccessIsResetByReadingAndBelongsToItsThread) {
  RawCall bad;
  bad.hash = 1;
  ASSERT_NE(bad.direct(), ND4J_STATUS_OK);
  ASSERT_EQ(RawCall().direct(), ND4J_STATUS_OK);
  std::thread([] {
    EXPECT_EQ(lastErrorCode(), 0);
    EXPECT_STREQ(lastErrorMessage(), "");
  }).join();
  EXPECT_EQ(lastErrorCode(), 1);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("unknown op"));
  EXPECT_EQ(lastErrorCode(), 0);
}

TEST(Refusal, NullHandlesAreErrors) {
  const std::vector<void (*)()> calls{
      [] { execCustomOp2(nullptr, ops::hashOpName("Pow"), nullptr); },
      [] { setGraphContextInputArray(nullptr, 0, nullptr, nullptr, nullptr, nullptr); },
      [] { setGraphContextIArguments(nullptr, nullptr, 0); },
      [] { markGraphContextInplace(nullptr, true); },
      [] { ctxPurge(nullptr); },
      [] { getRandomGeneratorRootState(getGraphContextRandomGenerator(nullptr)); },
      [] { getShapeListSize(nullptr); },
      [] { getShape(nullptr, 0); },
      [] { calculateOutputShapes(nullptr, ops::hashOpName("Pow"), nullptr, 2, nullptr, 0, nullptr, 0); },
      [] { dbPrimaryBuffer(nullptr); },
      [] { dbCreateView(nullptr, 0, 0); },
      [] { dbClose(nullptr); },
      [] {
        execScalar(nullptr, 31, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                   nullptr);
      },
  };
  for (const auto& call : calls) {
    call();
    EXPECT_EQ(lastErrorCode(), 1);
    EXPECT_THAT(lastErrorMessage(), HasSubstr("null pointer"));
  }
}

}  // namespace
}  // namespace sd::test
