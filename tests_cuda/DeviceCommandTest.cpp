// The sdops command's --device, in a command that is linked to the stand-in.
#include <gmock/gmock.h>

#include <cstdlib>

#include "support/Models.h"

namespace sd::test {
namespace {

TEST(DeviceCommand, RunsAndMeasuresOnTheDeviceThatItIsGiven) {
  const Folder folder;
  graph::Graph graph;
  (graph.placeholder("x", DataType::FLOAT32, {{2}}) * graph.variable("w", parse("float32[2] 2 3"))).rename("z");
  graph.save(folder.path / "a.fb");
  saveNpy(folder.path / "x.npy", parse("float32[2] 1 -2"));
  const std::vector<std::tuple<std::string, bool, std::string>> cases{
      {"run a.fb -i x=x.npy -f z -o . --device cuda", true, "z.npy"},
      {"bench a.fb -f z --seconds 0 --device cuda:1", true, "on cuda:1"},
      {"bench a.fb -f z --seconds 0 --device cuda:2", false, "cuda:2"},
  };
  for (const auto& [words, succeeds, expected] : cases) {
    const std::string line = "cd '" + folder.path.string() + "' && '" SD_COMMAND "' " + words + " >out 2>&1";
    // NOLINTNEXTLINE(bugprone-command-processor): the command is what is tested
    EXPECT_EQ(std::system(line.c_str()) == 0, succeeds) << words;
    EXPECT_THAT(contentsOf(folder.path / "out"), testing::HasSubstr(expected));
  }
  EXPECT_TRUE(matches(loadNpy(folder.path / "z.npy"), "float32[2] 2 -6"));
}

}  // namespace
}  // namespace sd::test
