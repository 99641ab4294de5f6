// Contexts, data buffers, shape inference and threads through the C API.
#include <NativeOps.h>
#include <gmock/gmock.h>

#include <memory>

#include "support/Calls.h"

// One test asks for more memory than there is, which AddressSanitizer otherwise treats as fatal.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" SD_EXPORT const char* __asan_default_options() { return "allocator_may_return_null=1"; }

namespace sd::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<Long>;
using Buffer = std::unique_ptr<OpaqueDataBuffer, decltype(&deleteDataBuffer)>;

constexpr int kFloat32 = 5;

Buffer owned(OpaqueDataBuffer* buffer) { return {buffer, &deleteDataBuffer}; }

std::span<float> floatsOf(const Buffer& buffer, size_t count) {
  return {static_cast<float*>(dbPrimaryBuffer(buffer.get())), count};
}

Words resultShape(const char* op, std::vector<Words> inputs) {
  std::vector<Nd4jPointer> table;
  table.reserve(inputs.size());
  for (Words& words : inputs) table.push_back(words.data());
  OpaqueShapeList* list = calculateOutputShapes(nullptr, ops::hashOpName(op), table.data(),
                                                static_cast<int>(table.size()), nullptr, 0, nullptr, 0);
  if (list == nullptr) return {};
  const Long* shape = getShape(list, 0);
  Words words(shape, shape + 2 * shape[0] + 4);
  EXPECT_EQ(getShape(list, getShapeListSize(list)), nullptr);
  deleteShapeList(list);
  return words;
}

TEST(OutputShapes, AreWrittenAsLibnd4jWritesThem) {
  const Words matrix{2, 2, 3, 3, 1, 8192, 1, 99};
  const Words fortran{2, 2, 3, 1, 2, 8192, 1, 102};
  const Words scalar{0, 8192, 1, 99};
  const Words shapeless{0, 8200, 1, 99};
  struct Row {
    const char* op;
    std::vector<Words> inputs;
    Words expected;
    const char* why;
  };
  const std::vector<Row> rows{
      {"Pow", {matrix, fortran}, matrix, "equal shapes take x's order"},
      {"Pow", {fortran, matrix}, fortran, "equal shapes take x's order"},
      {"Pow", {{2, 1, 1, 1, 1, 8192, 1, 99}, fortran}, fortran, "a scalar has no say in the order"},
      {"Pow", {{2, 2, 3, 1, 2, 8192, 1, 99}, scalar}, fortran, "strides outrank the order field"},
      {"Pow", {{2, 2, 3, 30, -2, 8192, 1, 99}, scalar}, matrix, "results are dense"},
      {"Pow", {scalar, {0, 0, 1, 16384, 1, 99}}, {0, 16384, 1, 99}, "both rank-0 encodings are read"},
      {"Pow", {matrix, {0, 1, 1, 16384, 1, 99}}, matrix, "a rank-0 float takes the array's type"},
      {"Pow", {matrix, {1, 1, 1, 16384, 1, 99}}, {2, 2, 3, 3, 1, 16384, 1, 99}, "one of rank 1 does not"},
      {"Pow", {{2, 0, 1, 1, 1, 8192, 1, 99}, {1, 3, 1, 8192, 1, 99}}, {2, 0, 3, 0, 0, 8200, 1, 99}, "empty"},
      {"Pow", {matrix, shapeless}, shapeless, "empty with no shape"},
      {"Pow", {matrix, {1, 2, 1, 8192, 1, 99}}, {}, "no broadcast"},
      {"less", {matrix, scalar}, {2, 2, 3, 3, 1, 524288, 1, 99}, "comparisons give bool"},
      {"add", {{0, 8421376, 1, 99}, {0, 8650752, 1, 99}}, {0, 8650752, 1, 99}, "unsigned types"},
      {"Pow_bp", {fortran, scalar, matrix}, fortran, "dx is like x"},
      {"reduce_sum", {matrix, {0, 131072, 1, 99}}, {}, "axes in an array need its data"},
  };
  for (const Row& row : rows) EXPECT_EQ(resultShape(row.op, row.inputs), row.expected) << row.why;
}

TEST(ExecCustomOp, IgnoresHintsAndLeadingOnesAndLeavesGapsAlone) {
  std::array<float, 5> x{2, 9, 3, 9, 4};
  std::array<float, 5> z{7, 7, 7, 7, 7};
  double y = 2;
  Words xShape{1, 3, 2, 8192, 1, 99};
  Words yShape{0, 0, 0, 16384, 0, 0};
  Words zShape{3, 1, 1, 3, 77, 0, 2, 8192, 1, 102};
  std::array<Nd4jPointer, 3> buffers{x.data(), &y, z.data()};
  std::array<Nd4jPointer, 3> shapes{xShape.data(), yShape.data(), zShape.data()};
  ASSERT_EQ(execCustomOp(nullptr, -3164944494647988086, buffers.data(), shapes.data(), 2, &buffers[2], &shapes[2], 1,
                         nullptr, 0, nullptr, 0, nullptr, 0, false),
            0);
  EXPECT_THAT(z, ElementsAre(4, 7, 9, 7, 16));
}

TEST(ExecCustomOp, TakesEmptyArraysWithNullData) {
  const NDArray shapeless(nullptr, ShapeInfo::shapeless(DataType::FLOAT32));
  const NDArray empty(nullptr, ShapeInfo(DataType::FLOAT32, {0, 3}));
  EXPECT_EQ(tryExec("Pow", {shapeless, parse("float32[2]")}, {shapeless}), ND4J_STATUS_OK);
  EXPECT_EQ(tryExec("Pow", {empty, parse("float32[3]")}, {empty}), ND4J_STATUS_OK);
  EXPECT_EQ(tryExec("Pow", {empty, parse("float32[3]")}, {shapeless}), ND4J_STATUS_OK);
  EXPECT_NE(tryExec("Pow", {shapeless, parse("float32[]")}, {parse("float32[]")}), ND4J_STATUS_OK);
}

TEST(ExecCustomOp, CastsTheResultToTheOutput) {
  const auto into = [](const char* op, const char* x, const char* y, const char* output) {
    NDArray z = parse(output);
    exec(op, {parse(x), parse(y)}, {z});
    return z;
  };
  EXPECT_TRUE(matches(into("add", "int8[] 100", "int8[] 100", "int32[]"), "int32[] -56"));
  EXPECT_TRUE(matches(into("add", "float16[] 2048", "float16[] 1", "float32[]"), "float32[] 2048"));
  EXPECT_TRUE(matches(into("Pow", "float32[2] 2.5 1e9", "int8[] 2", "int16[2]"), "int16[2] 6 32767"));
  EXPECT_TRUE(matches(into("less", "int8[2] 1 3", "int8[] 2", "float64[2]"), "float64[2] 1 0"));
  EXPECT_TRUE(matches(into("assign", "int64[]", "uint64[] 9007199254740993", "int64[]"), "int64[] 9007199254740993"));
}

TEST(ExecCustomOp, AnUnwantedGradientNeedsNoOutputAndNoFloatOperand) {
  const NDArray dx = parse("float32[2]");
  exec("Pow_bp", {parse("float32[2] 2 3"), parse("int32[] 3"), parse("float32[2] 1")}, {dx}, {.b = {1, 0}});
  EXPECT_TRUE(matches(dx, "float32[2] 12 27"));
}

class GraphContext : public testing::Test {
 protected:
  std::unique_ptr<OpaqueContext, decltype(&deleteGraphContext)> holder{createGraphContext(1), &deleteGraphContext};
  OpaqueContext* context = holder.get();
  NDArray x = parse("float32[3] 1 2 3");
  NDArray y = parse("float32[] 2");
  NDArray z = parse("float32[3]");

  static void* shapeOf(const NDArray& array) { return const_cast<Long*>(array.shapeInfo()); }
  void setInput(int index, const NDArray& array) const {
    setGraphContextInputArray(context, index, array.buffer(), shapeOf(array), nullptr, nullptr);
  }
  void setOutput(int index, const NDArray& array) const {
    setGraphContextOutputArray(context, index, array.buffer(), shapeOf(array), nullptr, nullptr);
  }
  int run(const char* op) const { return execCustomOp2(nullptr, ops::hashOpName(op), context); }
};

TEST_F(GraphContext, RunsAsJavaDrivesIt) {
  OpaqueRandomGenerator* generator = getGraphContextRandomGenerator(context);
  setRandomGeneratorStates(generator, 5, -6);
  ctxAllowHelpers(context, true);
  ctxSetExecutionMode(context, 2);
  setOutput(0, z);
  setInput(1, y);
  setInput(0, x);
  ASSERT_EQ(run("Pow"), ND4J_STATUS_OK);
  EXPECT_TRUE(matches(z, "float32[3] 1 4 9"));
  ASSERT_EQ(run("multiply"), ND4J_STATUS_OK);
  EXPECT_TRUE(matches(z, "float32[3] 2 4 6"));
  EXPECT_EQ(getRandomGeneratorRootState(generator), 5);
  EXPECT_EQ(getRandomGeneratorNodeState(generator), -6);
}

TEST_F(GraphContext, AMissingOutputIsHiddenOrInPlace) {
  setInput(0, x);
  setInput(1, y);
  ASSERT_EQ(run("Pow"), ND4J_STATUS_OK);
  EXPECT_TRUE(matches(x, "float32[3] 1 2 3"));
  markGraphContextInplace(context, true);
  ASSERT_EQ(run("Pow"), ND4J_STATUS_OK);
  EXPECT_TRUE(matches(x, "float32[3] 1 4 9"));
}

TEST_F(GraphContext, ArgumentsAreCopiedAndSurviveAPurge) {
  std::array wanted{false, true};
  setGraphContextBArguments(context, wanted.data(), 2);
  wanted = {true, false};
  setInput(5, x);
  setInput(std::numeric_limits<int>::min(), x);
  ctxPurge(context);
  for (const int index : {0, 2}) setInput(index, x);
  setInput(1, y);
  setOutput(0, z);
  setOutput(1, y);
  ASSERT_EQ(run("multiply_bp"), ND4J_STATUS_OK);
  EXPECT_TRUE(matches(z, "float32[3] 0"));
  EXPECT_TRUE(matches(y, "float32[] 14"));
  setGraphContextOutputArray(context, 0, nullptr, nullptr, nullptr, nullptr);
  EXPECT_EQ(run("multiply_bp"), ND4J_STATUS_OK) << "an unwanted output may be anything";

  double q = 100;
  Long axis = -1;
  ctxPurge(context);
  setGraphContextTArguments(context, &q, 1);
  setGraphContextIArguments(context, &axis, 1);
  setInput(0, x);
  setOutput(0, y);
  ASSERT_EQ(run("percentile"), ND4J_STATUS_OK);
  EXPECT_TRUE(matches(y, "float32[] 3"));
}

TEST_F(GraphContext, ARefusedSettingBlocksTheOpUntilItIsMended) {
  setInput(1, y);
  setOutput(0, z);
  EXPECT_EQ(run("Pow"), ND4J_STATUS_VALIDATION);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("input 0: it is not set"));
  setInput(0, x);
  setGraphContextInputArray(context, 0, x.buffer(), nullptr, nullptr, nullptr);
  EXPECT_EQ(run("Pow"), ND4J_STATUS_VALIDATION);
  setInput(0, x);
  EXPECT_EQ(run("Pow"), ND4J_STATUS_OK);
  setInput(2000000000, x);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("the index must be from 0 to 1023"));
}

TEST_F(GraphContext, BuffersHonourViewsBoundsGrowthAndClosing) {
  Buffer whole = owned(allocateDataBuffer(6, kFloat32, true));
  const Buffer tail = owned(dbCreateView(whole.get(), 12, 12));
  std::copy_n(x.bufferAsT<float>(), 3, floatsOf(whole, 3).begin());
  setGraphContextInputBuffer(context, 0, whole.get(), shapeOf(x), nullptr);
  setInput(1, y);
  setGraphContextOutputBuffer(context, 0, tail.get(), shapeOf(z), nullptr);
  dbExpand(whole.get(), 7);
  ASSERT_EQ(run("Pow"), ND4J_STATUS_OK);
  EXPECT_THAT(floatsOf(whole, 7), ElementsAre(1, 2, 3, 1, 4, 9, 0));

  const Buffer late = owned(dbCreateView(tail.get(), 8, 20));
  whole.reset();
  EXPECT_THAT(floatsOf(late, 2), ElementsAre(9, 0));
  setGraphContextOutputBuffer(context, 0, late.get(), shapeOf(z), nullptr);
  EXPECT_NE(run("Pow"), ND4J_STATUS_OK);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("reaches outside its data buffer of 28 bytes"));

  dbClose(tail.get());
  EXPECT_EQ(dbPrimaryBuffer(late.get()), nullptr);
  EXPECT_NE(run("Pow"), ND4J_STATUS_OK);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("is closed"));
}

TEST_F(GraphContext, AnArrayStaysInsideItsView) {
  const Buffer whole = owned(allocateDataBuffer(8, kFloat32, false));
  setInput(0, x);
  setInput(1, y);
  struct Case {
    Long bytes;
    Long stride;
  };
  for (const auto [bytes, stride] : {Case{8, 1}, Case{11, 1}, Case{0, 1}, Case{16, 2}, Case{12, -1}}) {
    std::array<Long, 6> shape{1, 3, stride, 8192, 0, 99};
    const Buffer view = owned(dbCreateView(whole.get(), bytes, 12));
    setGraphContextOutputBuffer(context, 0, view.get(), shape.data(), nullptr);
    EXPECT_NE(run("Pow"), ND4J_STATUS_OK);
    EXPECT_THAT(lastErrorMessage(), HasSubstr("reaches outside its view"));
    execPairwiseTransform(nullptr, 0, view.get(), shape.data(), nullptr, whole.get(), x.shapeInfo(), nullptr,
                          whole.get(), x.shapeInfo(), nullptr, nullptr);
    EXPECT_THAT(lastErrorMessage(), HasSubstr("reaches outside its view"));
    EXPECT_THAT(floatsOf(whole, 8), testing::Each(0));
  }
  const Buffer grown = owned(dbCreateView(whole.get(), 4, 12));
  dbExpand(grown.get(), 3);
  setGraphContextOutputBuffer(context, 0, grown.get(), shapeOf(z), nullptr);
  ASSERT_EQ(run("Pow"), ND4J_STATUS_OK);
  EXPECT_THAT(floatsOf(whole, 8), ElementsAre(0, 0, 0, 1, 4, 9, 0, 0));
}

TEST(DataBuffer, BorrowsWithoutFreeing) {
  std::array<float, 3> first{1, 2, 3};
  std::array<float, 4> second{};
  const Buffer buffer = owned(dbCreateExternalDataBuffer(3, kFloat32, first.data(), nullptr));
  EXPECT_EQ(dbPrimaryBuffer(buffer.get()), first.data());
  dbSetPrimaryBuffer(buffer.get(), second.data(), 4);
  EXPECT_EQ(dbPrimaryBuffer(owned(dbCreateView(buffer.get(), 4, 12)).get()), &second[3]);
  EXPECT_EQ(dbSpecialBuffer(buffer.get()), nullptr);
  EXPECT_EQ(dbLocality(buffer.get()), 0);
  dbClose(buffer.get());
}

TEST(DataBuffer, RefusesWhatCannotBe) {
  EXPECT_EQ(dbPrimaryBuffer(owned(dbAllocateDataBuffer(0, kFloat32, false)).get()), nullptr);
  EXPECT_EQ(allocateDataBuffer(-1, kFloat32, false), nullptr);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("negative"));
  EXPECT_EQ(allocateDataBuffer(1, 50, false), nullptr);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("unsupported data type"));
  EXPECT_EQ(allocateDataBuffer(Long{1} << 58, kFloat32, false), nullptr);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("out of memory"));
  EXPECT_EQ(dbCreateView(owned(allocateDataBuffer(2, kFloat32, false)).get(), 8, 4), nullptr);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("reaches outside"));
}

TEST(Threads, FollowOpenMP) {
  withThreads(1, [] {
    setOmpNumThreads(3);
    EXPECT_EQ(ompGetMaxThreads(), 3);
    EXPECT_EQ(ompGetNumThreads(), 1);
    setOmpNumThreads(0);
    EXPECT_THAT(lastErrorMessage(), HasSubstr("a thread count must be from 1"));
    EXPECT_EQ(ompGetMaxThreads(), 3);
  });
}

}  // namespace
}  // namespace sd::test
