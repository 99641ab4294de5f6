// The handles of SdGraph.h.
#include <SdGraph.h>
#include <gmock/gmock.h>

#include "support/Calls.h"

namespace sd::test {
namespace {

using testing::HasSubstr;

class Handles : public testing::Test {
 protected:
  template <class Handle>
  Handle* own(Handle* handle, void (*release)(Handle*)) {
    if (handle == nullptr) throw std::runtime_error(lastErrorMessage());
    owned_.emplace_back(handle, release);
    return handle;
  }
  SdArray* own(SdArray* array) { return own(array, &sdArrayDelete); }
  SdGraph* own(SdGraph* graph) { return own(graph, &sdGraphDelete); }
  SdVariable* own(SdVariable* variable) { return own(variable, &sdVariableDelete); }

  SdArray* array(const std::string& text) {
    const NDArray values = parse(text);
    return own(sdArrayDup(own(sdArrayWrap(values.buffer(), values.shapeInfo(), SD_HOST)), 'c'));
  }

  static NDArray view(const SdArray* handle) { return {sdArrayData(handle), sdArrayShapeInfo(handle)}; }

 private:
  std::vector<std::shared_ptr<void>> owned_;
};

TEST_F(Handles, BuildSaveLoadAndRunAGraph) {
  SdGraph* graph = own(sdGraphCreate());
  const std::array<Long, 2> extents{-1, 2};
  const std::array inputs{own(sdGraphPlaceholder(graph, "x", 5, extents.data(), 2)),
                          own(sdGraphVariable(graph, "w", array("float32[2] 0")))};
  SdVariable* product = nullptr;
  ASSERT_EQ(sdGraphApply(graph, "multiply", inputs.data(), 2, nullptr, &product, 1), 1);
  const Long axis = 0;
  const SdArguments arguments{nullptr, 0, &axis, 1, nullptr, 0, nullptr, 0};
  SdVariable* sum = nullptr;
  ASSERT_EQ(sdGraphApply(graph, "reduce_sum", &product, 1, &arguments, &sum, 1), 1);
  own(product);
  ASSERT_EQ(sdVariableRename(own(sum), "sum"), ND4J_STATUS_OK);
  const std::array names{"sum", "w", "x"};
  ASSERT_EQ(sdGraphSetLosses(graph, names.data(), 1), ND4J_STATUS_OK);
  ASSERT_EQ(sdVariableSetValue(inputs[1], array("float32[2] 2 3")), ND4J_STATUS_OK);

  OpaqueResultWrapper* bytes = sdGraphToBytes(graph);
  SdGraph* loaded = own(sdGraphFromBytes(getResultWrapperPointer(bytes), getResultWrapperSize(bytes)));
  deleteResultWrapper(bytes);
  EXPECT_EQ(sdGraphVariables(loaded, nullptr, 0), 4);
  SdVariable* loss = nullptr;
  ASSERT_EQ(sdGraphLosses(loaded, &loss, 1), 1);
  EXPECT_STREQ(sdVariableName(own(loss)), "sum");
  EXPECT_EQ(sdVariableType(loss), SD_ARRAY);
  EXPECT_EQ(sdVariableDataType(loss), 5);
  EXPECT_TRUE(matches(view(own(sdVariableValue(own(sdGraphFind(loaded, "w"))))), "float32[2] 2 3"));

  SdPreparedGraph* prepared =
      own(sdGraphPrepare(loaded, names.data(), 1, &names[1], 1, nullptr, 0, true), &sdPreparedGraphDelete);
  const SdArray* x = array("float32[2,2] 1 2 3 4");
  std::array<SdArray*, 2> results{};
  EXPECT_NE(sdPreparedGraphRun(prepared, &names[2], &x, 1, results.data(), 1), ND4J_STATUS_OK);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("gives 2 results, not 1"));
  ASSERT_EQ(sdPreparedGraphRun(prepared, &names[2], &x, 1, results.data(), 2), ND4J_STATUS_OK);
  EXPECT_TRUE(matches(view(own(results[0])), "float32[2] 8 18"));
  EXPECT_TRUE(matches(view(own(results[1])), "float32[2] 4 6"));
}

TEST_F(Handles, RecordViewsAndOpsForBackward) {
  SdArray* x = array("float32[4] 1 2 3 4");
  ASSERT_EQ(sdArrayRequireGradient(x), ND4J_STATUS_OK);
  const std::array<Long, 3> extents{3, 2, 2};
  const std::array axes{1, 0};
  const SdArray* square = own(sdArrayPermute(own(sdArrayReshape(x, &extents[1], 2)), axes.data(), 2));
  const SdArray* broadcast = own(sdArrayBroadcastTo(own(sdArraySlice(square, 0, 1, 1, 1)), extents.data(), 3));
  SdArray* z = own(sdArrayAllocate(sdArrayShapeInfo(broadcast), sdArrayDevice(x)));
  ASSERT_EQ(sdExecute(ops::hashOpName("square"), &broadcast, 1, &z, 1, nullptr), ND4J_STATUS_OK);
  EXPECT_TRUE(sdArrayIsTracked(z));
  EXPECT_FALSE(sdArrayIsTracked(own(sdArrayDetach(z))));
  ASSERT_EQ(sdArrayBackward(z), ND4J_STATUS_OK);
  EXPECT_TRUE(matches(view(own(sdArrayGradient(x))), "float32[4] 0 24 0 48"));
}

TEST_F(Handles, NullsAndBadCountsAreErrors) {
  SdGraph* graph = own(sdGraphCreate());
  const char* none = nullptr;
  const std::vector<std::pair<std::function<bool()>, std::string>> cases{
      {[&] { return sdArrayData(nullptr) == nullptr; }, "an array is a null pointer"},
      {[&] { return sdArrayAllocate(nullptr, SD_HOST) == nullptr; }, "shapeInfo is a null pointer"},
      {[&] { return sdArrayTo(array("float32[1]"), 0) == nullptr; }, "no CUDA back end"},
      {[&] { return sdArrayPermute(array("float32[1]"), nullptr, 1) == nullptr; }, "axes is a null pointer"},
      {[&] { return sdExecute(1, nullptr, 0, nullptr, 0, nullptr) != 0; }, "unknown op"},
      {[&] { return sdGraphConstant(nullptr, "c", array("float32[1]")) == nullptr; }, "the graph is a null pointer"},
      {[&] { return sdGraphPlaceholder(graph, "p", 5, nullptr, 33) == nullptr; }, "from 0 to 32, not 33"},
      {[&] { return sdGraphApply(graph, nullptr, nullptr, 0, nullptr, nullptr, 0) == -1; }, "the op is a null pointer"},
      {[&] { return sdGraphVariables(graph, nullptr, 3) == -1; }, "null pointer"},
      {[&] { return sdVariableType(nullptr) == -1; }, "a variable is a null pointer"},
      {[&] { return sdGraphPrepare(graph, &none, 1, nullptr, 0, nullptr, 0, true) == nullptr; },
       "a name is a null pointer"},
      {[&] { return sdPreparedGraphRun(nullptr, nullptr, nullptr, 0, nullptr, 0) != 0; }, "null pointer"},
      {[&] { return sdGraphCreateBody(graph, "add", nullptr, 0, 0) == nullptr; }, "none of if_else, loop and scan"},
      {[&] { return sdGraphCreateBody(graph, "loop", nullptr, 0, 0) == nullptr; }, "at least 2 inputs"},
      {[&] { return sdGraphApplyBodies(graph, "scan", nullptr, 0, 0, nullptr, nullptr, 1, nullptr, 0) == -1; },
       "null pointer"},
      {[&] { return sdGraphSetLoopLimit(graph, -1) != 0; }, "cannot be -1"},
      {[&] { return sdGraphLoad(nullptr) == nullptr; }, "the path is a null pointer"},
      {[&] { return sdGraphSave(graph, "") != 0; }, "cannot write"},
  };
  for (const auto& [isRefused, cause] : cases) {
    EXPECT_TRUE(isRefused()) << cause;
    EXPECT_THAT(lastErrorMessage(), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace sd::test
