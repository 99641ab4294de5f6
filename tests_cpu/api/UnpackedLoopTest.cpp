// Cheap ops on rows as they lie: with ends that overlap, and so large that their stores pass the caches by.
#include "support/Calls.h"

namespace sd::test {
namespace {

struct Window {
  Long first;
  Long columns;
  Long rowStride;
};

template <class T>
void expectCombination(const std::string& op, int xSign, int ySign, const Window& window) {
  const Long rows = (Long{33} << 20) / Long{sizeof(T)} / window.columns;
  const NDArray x(kDataTypeOf<T>, {rows, window.columns});
  const NDArray y(kDataTypeOf<T>, {rows, 1});
  for (const NDArray& input : {x, y}) {
    T* values = input.bufferAsT<T>();
    for (Long i = 0; i < input.lengthOf(); ++i) values[i] = static_cast<T>(i % 1009 + 1);
  }
  const NDArray memory(kDataTypeOf<T>, {window.first + rows * window.rowStride});
  const NDArray output = memory.slice(0, window.first, 1).view(x.extents(), {window.rowStride, 1});
  ySign == 0 ? exec(op, {x}, {output}, {.i = {0, 1}}) : exec(op, {x, y}, {output});

  std::vector<T> expected(memory.lengthOf());
  for (Long row = 0; row < rows; ++row) {
    for (Long column = 0; column < window.columns; ++column) {
      expected[window.first + row * window.rowStride + column] =
          static_cast<T>(xSign * ((row * window.columns + column) % 1009 + 1) + ySign * (row % 1009 + 1));
    }
  }
  EXPECT_TRUE(std::equal(expected.begin(), expected.end(), memory.bufferAsT<T>()))
      << op << " on " << x.shape() << " from element " << window.first << ", with rows " << window.rowStride
      << " apart";
}

TEST(Streaming, WritesEachElementAndNoOtherAtAnyAlignment) {
  for (const Window& window : std::vector<Window>{
           {0, 5, 5}, {1, 5, 5}, {0, 49, 49}, {4, 3001, 3001}, {4, 3001, 3004}, {0, 203, 208}, {0, 203, 205}}) {
    expectCombination<float>("subtract", 1, -1, window);
    expectCombination<double>("reversesubtract", -1, 1, window);
    expectCombination<int32_t>("permute", 1, 0, window);
  }
}

TEST(RowsInPlace, ChangeEachElementOnceAtAnyLengthAndAlignment) {
  constexpr Long kRows = 70;
  forEachInstructionSet([] {
    for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE}) {
      const NDArray ones = NDArray(type, {kRows, 1}) + 1;
      for (Long length = 8; length < 200; ++length) {
        // With an odd stride, the rows start at every place in a cache line.
        const Long stride = (length + 1) | 1;
        const NDArray memory(type, {kRows, stride});
        const NDArray rows = memory.slice(1, 0, length);
        exec("add", {rows, ones}, {rows});
        std::vector<double> expected(kRows * stride);
        for (Long i = 0; i < kRows * stride; ++i) expected[i] = i % stride < length ? 1 : 0;
        ASSERT_EQ(memory.toVector<double>(), expected) << type << " rows of " << length;
      }
    }
  });
}

}  // namespace
}  // namespace sd::test
