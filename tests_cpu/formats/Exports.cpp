#include "formats/Exports.h"

#include <gmock/gmock.h>

namespace sd::test {
namespace {

void keepForPeers(const graph::Graph& graph, const graph::NamedArrays& feeds, const graph::NamedArrays& results) {
  static int count = 0;
  const char* root = std::getenv("SD_TEST_EXPORTS");
  if (root == nullptr) return;
  std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  std::ranges::replace(name, '/', '-');
  const std::filesystem::path folder = std::filesystem::path(root) / (name + '-' + std::to_string(count++));
  for (const auto& [kind, arrays] : {std::pair{"inputs", &feeds}, std::pair{"outputs", &results}}) {
    std::filesystem::create_directories(folder / kind);
    for (const auto& [key, array] : *arrays) saveNpy(folder / kind / (key + ".npy"), array);
  }
  graph.save(folder / "model.onnx");
}

}  // namespace

graph::Graph throughOnnx(const graph::Graph& graph) {
  return graph::Graph::fromBytes(graph.toBytes(graph::FileFormat::Onnx), graph::FileFormat::Onnx);
}

bool exportsFaithfully(graph::Graph graph, const Names& outputs, const graph::NamedArrays& feeds, double ulps) {
  graph.setOutputs(outputs);
  try {
    graph.toBytes(graph::FileFormat::Onnx);
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("has no ONNX form"));
    return false;
  }
  const graph::Graph imported = throughOnnx(graph);
  graph::NamedArrays needed = feeds;
  std::erase_if(needed, [&](const auto& feed) { return !imported.has(feed.first); });
  const graph::NamedArrays expected = graph.prepare({outputs}).run(feeds).outputs;
  for (const auto& [name, actual] : imported.prepare({outputs}).run(needed).outputs)
    EXPECT_TRUE(matches(actual, expected.at(name), ulps, false, 1)) << name;
  keepForPeers(graph, needed, expected);
  return true;
}

}  // namespace sd::test
