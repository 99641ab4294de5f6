// More than 2^31 elements, and graph files of more than 2 GiB. This takes 5 GiB, so ctest runs it only with `-C large`.
#include <gtest/gtest.h>
#include <sd/sdops.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <span>

namespace sd {
namespace {

constexpr Long kRows = (Long{1} << 31) / 3 + 1000;

Long peakBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return Long{usage.ru_maxrss} << 10;
}

/// This test comes first, since it reads the process's peak memory.
TEST(Large, AGraphOfOver2GiBIsSavedAndLoadedWithoutACopy) {
  constexpr Long kElements = 60'000'000;
  constexpr int kArrays = 10;
  const auto file = std::filesystem::temp_directory_path() / ("sdops-large-" + std::to_string(getpid()) + ".fb");
  {
    graph::Graph graph;
    graph.variable("transposed", NDArray::create<Long>({2, 3}, {1, 2, 3, 4, 5, 6}).dup('f'));
    graph.constant("empty", NDArray(DataType::HALF, {0, 3}));
    graph::Variable total = graph.placeholder("x", DataType::FLOAT32, {{1}});
    for (int i = 1; i <= kArrays; ++i)
      total = total + graph.variable("", NDArray(DataType::FLOAT32, {kElements}).assign(i)).mean() * 2;
    total.rename("total");
    EXPECT_THROW(graph.toBytes(), Error);
    graph.save(file);
  }
  // The second load is of a file that a loaded graph saved.
  for (int round = 0; round < 2; ++round) {
    const graph::Graph graph = graph::Graph::load(file);
    const auto results = graph.prepare({{"total"}}).run({{"x", NDArray::create<float>({1}, {7})}});
    EXPECT_EQ(results.outputs.at("total").e<float>(0), 7 + kArrays * (kArrays + 1));
    EXPECT_EQ(graph["transposed"].value().toVector<Long>(), (std::vector<Long>{1, 2, 3, 4, 5, 6}));
    EXPECT_EQ(graph["empty"].extents(), (std::vector<Long>{0, 3}));
    graph.save(file);
  }
  EXPECT_LT(peakBytes(), (kArrays + 2) * kElements * 4);
  const std::filesystem::path model = file.string() + ".onnx";
  graph::Graph::load(file).save(model);
  EXPECT_EQ(graph::Graph::load(model)
                .prepare({{"total"}})
                .run({{"x", NDArray::create<float>({1}, {7})}})
                .outputs.at("total")
                .e<float>(0),
            7 + kArrays * (kArrays + 1));
  EXPECT_TRUE(std::filesystem::remove(model) && std::filesystem::remove(model.string() + ".data"));
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_THROW(graph::Graph::load(file), Error);
  std::filesystem::remove(file);
}

TEST(Large, ElementsPast2To31AreComputedAndSummed) {
  NDArray x(DataType::INT8, {kRows, 3});
  x += NDArray::create<int8_t>({3}, {1, 2, 3});
  x.p(x.lengthOf() - 1, 5);
  x.powi(2);
  const std::span elements(x.bufferAsT<int8_t>(), x.lengthOf());
  EXPECT_EQ(std::count(elements.begin(), elements.end(), 9), kRows - 1);
  EXPECT_EQ(elements.back(), 25);

  NDArray sums(DataType::INT64, {3});
  ops::reduce_sum().execute({&x}, {&sums}, {}, {0});
  EXPECT_EQ(sums.toVector<Long>(), (std::vector{kRows, 4 * kRows, 9 * kRows + 16}));

  const NDArray backwards = x.slice(0, kRows - 1, kRows, -1) * int8_t{2};
  EXPECT_EQ(backwards.e<int>(2), 50);
  EXPECT_EQ(backwards.e<int>(backwards.lengthOf() - 1), 18);
}

TEST(Large, GradientsSumMoreThan2To32Terms) {
  constexpr Long kSide = 66000;
  const NDArray x = NDArray(DataType::FLOAT32, {kSide, 1}).assign(1);
  const NDArray y = NDArray(DataType::FLOAT32, {kSide}).assign(3);
  const NDArray g = NDArray::scalar(1.0F).broadcastTo({kSide, kSide});
  ResultSet gradients = ops::Pow_bp().evaluate({&x, &y, &g});
  EXPECT_EQ(gradients.at(0)->toVector<float>(), std::vector<float>(kSide, 3 * kSide));
  EXPECT_EQ(ops::reduce_sum().evaluate({&g}).at(0)->e<float>(0), static_cast<float>(kSide * kSide));
}

}  // namespace
}  // namespace sd
