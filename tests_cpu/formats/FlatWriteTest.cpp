// Saving graphs.
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "formats/FlatFiles.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

namespace fs = std::filesystem;
using graph::Graph;
using graph::Variable;

auto saved(const Graph& graph) {
  const Bytes bytes = graph.toBytes();
  return unpack<FlatGraph>(bytes.data(), bytes.size());
}

TEST(FlatWrite, UsesTheFormsThatSameDiffLoads) {
  Graph graph;
  const Variable x = graph.placeholder("x", DataType::FLOAT32, {{-1, 3}});
  const Variable slope = x.apply("exp").pow(2).apply("PowDerivative", 3).cast(DataType::INT64);
  graph.apply("reduce_sum", {slope, graph.constant("axes", parse("int32[1] 1"))}, {.t = {1}})[0].mean().rename("loss");
  graph.setLosses({"loss"});
  const auto file = saved(graph);

  std::vector<std::pair<OpType, Long>> forms;
  for (const auto& node : file->nodes) {
    forms.emplace_back(node->opType, node->opNum);
    EXPECT_FALSE(node->opName.empty());
    EXPECT_EQ(file->variables.at(node->output.at(0))->name, node->outputNames.at(0));
    EXPECT_EQ(file->variables.at(node->output.at(0))->id->first, node->id);
  }
  EXPECT_EQ(forms, (decltype(forms){{OpType::TRANSFORM_STRICT, 23},
                                    {OpType::CUSTOM, -3164944494647988086},
                                    {OpType::SCALAR, 32},
                                    {OpType::CUSTOM, ops::hashOpName("cast")},
                                    {OpType::REDUCE_SAME, 0},
                                    {OpType::CUSTOM, ops::hashOpName("cast")},
                                    {OpType::REDUCE_FLOAT, 0}}));
  EXPECT_NE(file->nodes[2]->scalar, nullptr);
  EXPECT_EQ(file->nodes[3]->properties.at(0)->s.at(0), "LONG");
  EXPECT_EQ(file->nodes[4]->dimensions, std::vector{1});
  EXPECT_EQ(file->nodes[4]->properties.at(0)->b.at(0), 1);
  EXPECT_EQ(file->nodes[6]->dimensions, std::vector{2147483647});
  EXPECT_EQ(file->nodes[6]->helpers, std::vector{file->nodes[5]->id});
  EXPECT_EQ(file->nodes[6]->original->inputPaired.at(0)->first, file->nodes[4]->id);
  EXPECT_EQ(file->placeholders, std::vector<std::string>{"x"});
  EXPECT_EQ(file->variables[0]->shape, (std::vector<int64_t>{-1, 3}));
  EXPECT_EQ(file->lossVariables, std::vector<std::string>{"loss"});
}

TEST(FlatWrite, HidesFromSameDiffWhatItWouldMisread) {
  const std::vector<std::tuple<const char*, std::vector<const char*>, const char*>> cases{
      {"reverse", {"float32[1,2] 1 2", "int64[1] 1"}, "float32[1,2] 2 1"},
      {"expand_dims", {"float32[2] 1 2", "int64[2] 0 2"}, "float32[1,2,1] 1 2"},
      {"range", {"int32[] 10", "int32[] 6", "int32[] -3"}, "int32[2] 10 7"},
      {"elu", {"float32[2] -inf 2", "float32[] 3"}, "float32[2] -3 2"},
      {"clipbyvalue", {"float32[2] 1 9", "float32[] 2", "float32[] 3"}, "float32[2] 2 3"},
  };
  for (const auto& [op, inputs, expected] : cases) {
    Graph graph;
    graph::NamedArrays feeds;
    std::vector<Variable> fed;
    for (const char* text : inputs) {
      const NDArray input = parse(text);
      feeds.emplace(fed.emplace_back(graph.placeholder("", input.dataType(), input.extents())).name(), input);
    }
    graph.apply(op, fed)[0].rename("z");
    EXPECT_EQ(saved(graph)->nodes.at(0)->opName, op + std::string(" (only for sdops)"));
    EXPECT_TRUE(matches(Graph::fromBytes(graph.toBytes()).prepare({{"z"}}).run(feeds).outputs.at("z"), expected));
  }
}

TEST(FlatWrite, KeepsWhatSdopsDoesNotUseAndAddsWhatIsNew) {
  FlatFile file = twoConstants();
  file.variables[1]->variabletype = VarType::VARIABLE;
  file.variables[1]->controlDeps = {"x"};
  file.constant(9, "text", parse("int8[2] 7")).ndarray->dtype = 50;
  FlatNodeT& node = file.node(3, "z", OpType::SCALAR, 31, {2});
  node.name = "power";
  node.scalar = flatArray(parse("float32[] 2"));
  node.properties.emplace_back(std::make_unique<FlatPropertiesT>())->d = {2.0};
  file.trainingConfig = R"({"updater": "Adam"})";
  UpdaterStateT& state = *file.updaterState.emplace_back(std::make_unique<UpdaterStateT>());
  state.paramName = "y";
  state.updaterStateKeys = {"M"};
  state.updaterStateValues.push_back(flatArray(parse("float32[2] 8 9")));

  const Graph loaded = Graph::fromBytes(file.bytes());
  loaded["y"].setValue(parse("float32[2] 3 4"));
  (loaded["z"] * loaded["power/scalar"]).rename("power");
  EXPECT_THAT([&] { loaded["y"].rename("w"); }, refusesWith("keeps its name"));
  EXPECT_THAT([&] { Graph(loaded).constant("text", parse("int8[]")); }, refusesWith("already has a variable 'text'"));
  const auto again = saved(loaded);

  EXPECT_EQ(again->trainingConfig, file.trainingConfig);
  EXPECT_EQ(again->updaterState.at(0)->updaterStateKeys, state.updaterStateKeys);
  EXPECT_EQ(again->updaterState.at(0)->updaterStateValues.at(0)->buffer, state.updaterStateValues[0]->buffer);
  EXPECT_EQ(again->variables.at(1)->controlDeps, std::vector<std::string>{"x"});
  EXPECT_EQ(again->variables.at(2)->ndarray->buffer, (Bytes{7, 7}));
  EXPECT_EQ(again->nodes.at(0)->opNum, 31);
  EXPECT_EQ(again->nodes.at(0)->properties.at(0)->d, std::vector{2.0});
  EXPECT_NE(again->nodes.at(0)->name, "power") << "SameDiff would take the new variable for its output";
  EXPECT_TRUE(matches(Graph::fromBytes(loaded.toBytes()).prepare({.outputs = {"power"}}).run().outputs.at("power"),
                      "float32[2] 18 32"));
}

TEST(FlatWrite, WhatTheFirstReleaseSavedStillOpens) {
  const Graph graph = Graph::load(fs::path(SD_TEST_DATA) / "format-1.fb");
  const graph::Results results =
      graph.prepare({.outputs = {"median"}, .gradients = {"w"}}).run({{"x", parse("float32[2,2] 1 2 3 4")}});
  EXPECT_TRUE(matches(results.outputs.at("median"), "float64[] 3"));
  EXPECT_TRUE(matches(results.gradients.at("w"), "float32[2] 10 -20"));
}

TEST(FlatWrite, APlaceholderKeepsRankZero) {
  Graph graph;
  graph.placeholder("number", DataType::FLOAT32, Extents()).neg().rename("y");
  graph.placeholder("any", DataType::FLOAT32);
  const Graph loaded = Graph::fromBytes(Graph::fromBytes(graph.toBytes()).toBytes());
  EXPECT_EQ(loaded["number"].extents(), Extents());
  EXPECT_EQ(loaded["any"].extents(), std::nullopt);
  EXPECT_THAT(
      [&] {
        loaded.prepare({{"y"}}).run({{"number", parse("float32[2] 1")}});
      },
      refusesWith("takes float32[]"));
}

/// Without the marks of what they spell out, sdops runs the nodes that SameDiff would.
TEST(FlatWrite, GivesSameDiffNoNegativeIndex) {
  for (const std::optional<Extents>& extents : {std::optional(Extents{2, 3}), std::optional<Extents>()}) {
    Graph graph;
    const Variable x = graph.placeholder("x", DataType::FLOAT32, extents);
    x.gather(graph.placeholder("i", DataType::INT8, {{-1}}), -1).rename("y");
    FlatFile file;
    static_cast<FlatGraphT&>(file) = *saved(graph);
    FlatNodeT& last = *file.nodes.back();
    last.original = nullptr;
    last.helpers.clear();
    const std::string indices = file.nodes.at(file.nodes.size() - 2)->outputNames.at(0);
    const auto results = Graph::fromBytes(file.bytes())
                             .prepare({{"y", indices}})
                             .run({{"x", parse("float32[2,3] 1 2 3 4 5 6")}, {"i", parse("int8[3] -1 1 -3")}});
    EXPECT_TRUE(matches(results.outputs.at(indices), "int64[3] 2 1 0"));
    EXPECT_TRUE(matches(results.outputs.at("y"), "float32[2,3] 3 2 1 6 5 4"));
  }
}

class SavedFile : public testing::Test {
 protected:
  SavedFile() {
    fs::create_directory(folder);
    graph.variable("w", parse("float32[5000] 1"));
  }
  ~SavedFile() override { fs::remove_all(folder); }

  fs::path folder = fs::temp_directory_path() / ("sdops-test-" + std::to_string(getpid()));
  fs::path file = folder / "a $graph; %s.fb";
  Graph graph;
};

TEST_F(SavedFile, AFailedSaveLeavesTheOldFileWhole) {
  graph.save(file);
  graph["w"].value().assign(2);
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &limit), 0);
  const rlimit small{1000, limit.rlim_max};
  ASSERT_NE(std::signal(SIGXFSZ, SIG_IGN), SIG_ERR);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  EXPECT_THAT([&] { graph.save(file); }, refusesWith("a $graph; %s.fb: File too large"));
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
  EXPECT_TRUE(matches(Graph::load(file)["w"].value(), "float32[5000] 1"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), fs::directory_iterator()), 1);
}

TEST_F(SavedFile, ASaveKeepsLinksAndPermissions) {
  Graph().save(file);
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(file, folder / "link");
  graph.save(folder / "link");
  EXPECT_EQ(Graph::load(file).variables().size(), 1);
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(SavedFile, ASaveMakesALinksTargetAndRespectsAReadOnlyFile) {
  fs::create_symlink(file.filename(), folder / "link");
  graph.save(folder / "link");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  fs::permissions(file, fs::perms::owner_read);
  EXPECT_THAT([&] { Graph().save(file); }, refusesWith("it is read-only"));
  EXPECT_EQ(Graph::load(file).variables().size(), 1);
  fs::create_symlink("circle", folder / "circle");
  EXPECT_THAT([&] { graph.save(folder / "circle"); }, refusesWith("symbolic links"));
}

TEST_F(SavedFile, ASaveKeepsTheOwner) {
  graph.save(file);
  if (chown(file.c_str(), 1234, 5678) != 0) GTEST_SKIP() << "only root can give a file away";
  graph.save(file);
  struct stat saved {};
  ASSERT_EQ(stat(file.c_str(), &saved), 0);
  EXPECT_EQ(std::pair(saved.st_uid, saved.st_gid), std::pair(1234U, 5678U));
}

TEST_F(SavedFile, AKilledSaveLeavesNothing) {
  const auto saveUntilKilled = [&] {
    const rlimit small{1000, 1000};
    const rlimit none{0, 0};
    static_cast<void>(std::signal(SIGXFSZ, SIG_DFL));
    setrlimit(RLIMIT_CORE, &none);
    setrlimit(RLIMIT_FSIZE, &small);
    graph.save(file);
  };
  EXPECT_EXIT(saveUntilKilled(), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_TRUE(fs::is_empty(folder));
}

/// Only the large tests write such a file. This one is made by hand, from the manual.
TEST_F(SavedFile, ArraysMayFollowTheFlatBuffer) {
  const auto load = [&](Long firstOffset, Long secondOffset, size_t bytes, Long moreLength = 0) {
    FlatFile flat = twoConstants();
    std::string elements;
    for (const size_t place : {0, 1}) {
      FlatArrayT& array = *flat.variables[place]->ndarray;
      elements.append(array.buffer.begin(), array.buffer.end());
      array.buffer.clear();
      array.offset = place == 0 ? firstOffset : secondOffset;
    }
    const Bytes tables = flat.bytes();
    const Long length = std::ssize(tables) + moreLength;
    std::ofstream(file, std::ios::binary) << "\xffSDOPS\x01\n"
                                          << std::string(reinterpret_cast<const char*>(&length), 8)
                                          << std::string(tables.begin(), tables.end()) << elements.substr(0, bytes);
    return Graph::load(file);
  };
  for (const Graph& each : {load(0, 16, 24), Graph::fromBytes(load(0, 16, 24).toBytes())}) {
    EXPECT_TRUE(matches(each["x"].value(), "float32[2,2] 1 2 3 4"));
    EXPECT_TRUE(matches(each["y"].value(), "float32[2] 2 0.5"));
  }
  expectRefusals({
      {[&] { load(0, 16, 23); }, "variable 'y': the file is cut or corrupt"},
      {[&] { load(0, 0, 16); }, "variable 'y': the file is cut or corrupt"},
      {[&] { load(std::numeric_limits<Long>::max(), 16, 24); }, "variable 'x': the file is cut or corrupt"},
      {[&] { load(-1, 16, 24); }, "it has 0 bytes"},
      {[&] { load(0, 16, 24, 25); }, "its header gives it"},
      {[&] { load(0, 16, 24, -100000); }, "its header gives it"},
  });
}

TEST_F(SavedFile, BadPathsAreRefusedByName) {
  graph.save(file);
  expectRefusals({
      {[&] { Graph::load(folder / "absent"); }, "absent: No such file"},
      {[&] { Graph::load(folder); }, "Is a directory"},
      {[&] { graph.save(folder / "absent" / "x"); }, "x: No such file"},
      {[&] { graph.save(folder); }, "not a regular file"},
      {[&] { fs::resize_file(file, Long{3} << 30), Graph::load(file); }, "the limit is 2147483646"},
      {[&] { fs::resize_file(file, 100), Graph::load(file); }, "%s.fb: the graph is cut or corrupt"},
      {[&] { fs::resize_file(file, 0), Graph::load(file); }, "cut or corrupt"},
  });
}

}  // namespace
}  // namespace sd::test
