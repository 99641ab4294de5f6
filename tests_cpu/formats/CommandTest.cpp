// The sdops command, as a shell would start it.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>

#include <set>

#include "support/Models.h"

namespace sd::test {
namespace {

using testing::HasSubstr;

class Command : public testing::Test {
 protected:
  Command() { saveNpy(at("x=1.npy"), parse("float32[2] 1 -2")); }

  std::string at(const std::string& name) const { return folder.path / name; }

  std::string modelWith(const Names& outputs) const {
    Model model = Model::onnx();
    model.input("in=put", DataType::FLOAT32, Extents{-1}).node("Abs", {"in=put"}, {"inner"});
    for (const std::string& name : outputs) model.node("Neg", {"inner"}, {name}).output(name);
    return folder.write("a model.onnx", model.bytes());
  }

  int sdops(Names words) {
    words.insert(words.begin(), SD_COMMAND);
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, folder.write("out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 2, folder.write("err", "").c_str(), O_WRONLY, 0);
    pid_t child = 0;
    int status = -1;
    if (posix_spawn(&child, SD_COMMAND, &actions, nullptr, pointers.data(), environ) == 0) waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    out = contentsOf(at("out"));
    err = contentsOf(at("err"));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  Folder folder;
  const std::string feed = "in=put=" + at("x=1.npy");
  std::string out;
  std::string err;
};

TEST_F(Command, RunsAndConverts) {
  ASSERT_EQ(sdops({"convert", modelWith({"y"}), at("a.fb")}), 0) << err;
  for (const std::string& model : {modelWith({"y"}), at("a.fb")}) {
    ASSERT_EQ(sdops({"run", model, "--input", feed, "--output", at("new/folder")}), 0) << err;
    EXPECT_TRUE(matches(loadNpy(at("new/folder/y.npy")), "float32[2] -1 -2"));
    EXPECT_EQ(std::filesystem::remove_all(at("new")), 3);
  }
  ASSERT_EQ(sdops({"run", at("a.fb"), "-i", feed, "--fetch", "inner", "-o", at("new"), "--threads", "1"}), 0) << err;
  EXPECT_TRUE(matches(loadNpy(at("new/inner.npy")), "float32[2] 1 2"));
}

TEST_F(Command, ConvertsToOnnxWithTheNamedOutputs) {
  ASSERT_EQ(sdops({"convert", modelWith({"y"}), at("b.ONNX"), "--fetch", "inner"}), 0) << err;
  const graph::Graph converted = graphOf(contentsOf(at("b.ONNX")), graph::FileFormat::Onnx);
  ASSERT_EQ(converted.outputs().size(), 1);
  EXPECT_EQ(converted.outputs()[0].name(), "inner");
  EXPECT_FALSE(converted.has("y"));
  EXPECT_EQ(sdops({"convert", modelWith({"y"}), at("c.onnx"), "--fetch", "outer"}), 1);
  EXPECT_THAT(err, HasSubstr("no variable 'outer'"));
}

TEST_F(Command, ConvertsToNoOtherFormat) {
  for (const char* name : {"b.npy", "b.PB"}) {
    EXPECT_EQ(sdops({"convert", modelWith({"y"}), at(name)}), 1);
    EXPECT_THAT(err, HasSubstr("Use a name that ends in .fb"));
    EXPECT_FALSE(std::filesystem::exists(at(name)));
  }
}

TEST_F(Command, WritesAllOutputsOrNone) {
  namespace fs = std::filesystem;
  Names outputs{"a", "b", "z"};
  for (int i = 0; i < 100; ++i) outputs.push_back("n" + std::to_string(i));
  const Names run{"run", modelWith(outputs), "-i", feed, "-o", at("results")};
  const fs::path last = at("results/z.npy");
  const std::vector<std::pair<std::function<void()>, std::string>> obstacles{
      {[&] { fs::create_directory(last); }, "not a regular file"},
      {[&] { fs::permissions(folder.write("results/z.npy", ""), fs::perms::owner_read); }, "read-only"},
      {[&] { fs::create_symlink("lost/z.npy", last); }, "No such file"},
      {[&] { fs::create_symlink("a.npy", last); }, "another of the files"},
      {[&] { fs::create_symlink("../a model.onnx", last); }, "stands for an ONNX model"},
  };
  folder.write("results/a.npy", "old");
  for (const auto& [make, cause] : obstacles) {
    make();
    EXPECT_EQ(sdops(run), 1);
    EXPECT_THAT(err, HasSubstr(cause));
    EXPECT_EQ(out, "");
    EXPECT_EQ(contentsOf(at("results/a.npy")), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(at("results")), {}), 2);
    fs::remove(last);
  }
  ASSERT_EQ(sdops(run), 0) << err;
  EXPECT_TRUE(matches(loadNpy(at("results/a.npy")), "float32[2] -1 -2"));
  EXPECT_EQ(std::distance(fs::directory_iterator(at("results")), {}), outputs.size());
  EXPECT_EQ(sdops({"run", run[1], "-i", feed, "-o", at("new/" + std::string(300, 'x'))}), 1);
  EXPECT_FALSE(fs::exists(at("new")));
}

TEST_F(Command, RunsWhatIsSupportedOfAModel) {
  Model model = Model::onnx();
  model.input("in=put", DataType::FLOAT32, Extents{-1}).node("Neg", {"in=put"}, {"y"}).node("DeformConv", {"y"}, {"z"});
  const std::string file = folder.write("a.onnx", model.output("y").output("z").bytes());
  ASSERT_EQ(sdops({"convert", file, at("a.fb")}), 0) << err;
  for (const std::string& each : {file, at("a.fb")}) {
    EXPECT_EQ(sdops({"run", each, "-i", feed, "-o", at("results")}), 1);
    EXPECT_THAT(err, HasSubstr("'z' needs what is unsupported: the op DeformConv"));
    ASSERT_EQ(sdops({"run", each, "-i", feed, "-o", at("results"), "--fetch", "y"}), 0) << err;
    EXPECT_TRUE(matches(loadNpy(at("results/y.npy")), "float32[2] -1 2"));
  }
}

TEST_F(Command, LimitsTheTurnsOfLoops) {
  graph::Graph graph;
  const auto negating = [](const std::vector<graph::Variable>& a) { return std::vector{-a[0]}; };
  graph.scan({}, {graph.placeholder("in=put", kFloat)}, negating)[0].rename("y");
  graph.save(at("scan.fb"));
  EXPECT_EQ(sdops({"run", at("scan.fb"), "-i", feed, "-o", at("new"), "--loop-limit", "1"}), 1);
  EXPECT_THAT(err, HasSubstr("may take 1 turns"));
  ASSERT_EQ(sdops({"run", at("scan.fb"), "-i", feed, "-o", at("new"), "--loop-limit", "2", "--bfloat16"}), 0) << err;
  EXPECT_TRUE(matches(loadNpy(at("new/y.npy")), "float32[2] -1 2"));
}

TEST_F(Command, EscapesNames) {
  const std::string tooLong(300, 'x');
  const Names names{"../up", "/root", "a/b", "a%2Fb", "..", "line\nbreak", "y:1", tooLong + "1", tooLong + "2"};
  ASSERT_EQ(sdops({"run", modelWith(names), "--input", feed, "--output", at("results")}), 0) << err;
  std::set<std::string> files;
  for (const auto& file : std::filesystem::directory_iterator(at("results"))) files.insert(file.path().filename());
  EXPECT_EQ(files.size(), names.size());
  EXPECT_THAT(files, testing::IsSupersetOf({"%2E.%2Fup.npy", "a%2Fb.npy", "a%252Fb.npy", "y:1.npy"}));
  EXPECT_EQ(std::ranges::count(out, '\n'), names.size());
}

TEST_F(Command, DescribesAndMeasures) {
  const std::vector<std::pair<Names, std::string>> cases{
      {{"--version"}, "sdops 0."},
      {{"run", "--help"}, "NAME=FILE.npy"},
      {{"info", modelWith({"y"})}, "  Abs  1\n  Neg  1\nUnsupported: none\n"},
      {{"info", SD_SOURCE_FOLDER "/tests_cpu/formats/format-1.fb"}, "Format: SameDiff"},
      {{"info", modelWith({"y"}), "--plan", "--shape", "in=put=70"}, "abs + neg over [70], for 'y'"},
      {{"bench", modelWith({"y"}), "--seconds", "0"}, "100.0%  abs + neg"},
      {{"bench", modelWith({"y"}), "--seconds", "0", "--shape", "in=put=70"}, "float32[70]"},
  };
  for (const auto& [words, expected] : cases) {
    EXPECT_EQ(sdops(words), 0) << err;
    EXPECT_THAT(out, HasSubstr(expected));
  }
}

TEST_F(Command, NamesAWrongUse) {
  EXPECT_EQ(sdops({"convert", modelWith({"y"}), modelWith({"y"})}), 1);
  EXPECT_THAT(err, HasSubstr("would replace the model"));
  EXPECT_EQ(sdops({"info", modelWith({"y"}), "--shape", "in=put=70"}), 2);
  EXPECT_THAT(err, HasSubstr("requires --plan"));
  for (const char* device : {"gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    EXPECT_EQ(sdops({"bench", modelWith({"y"}), "--device", device}), 2);
    EXPECT_THAT(err, HasSubstr("is not cpu, cuda or cuda:N"));
  }
  EXPECT_EQ(sdops({"bench", modelWith({"y"}), "--device", "cuda:999"}), 1);
  EXPECT_THAT(err, testing::ContainsRegex("CUDA|cuda:999"));
  EXPECT_EQ(sdops({"fly"}), 2);
  EXPECT_THAT(err, HasSubstr("fly"));
  EXPECT_EQ(sdops({}), 2);
  EXPECT_THAT(err, HasSubstr("info, run, convert or bench"));
}

TEST_F(Command, RefusesInOneLineAndWritesNothing) {
  saveNpy(at("wide.npy"), parse("float64[2] 1"));
  saveNpy(at("square.npy"), parse("float32[2,2] 1"));
  const Names run{"run", modelWith({"y"}), "--output", at("results")};
  const std::vector<std::pair<Names, std::string>> cases{
      {{}, "'in=put' has no array: it takes float32[-1]"},
      {{"-i", "in=put=" + at("wide.npy")}, "takes float32[-1], not float64[2]"},
      {{"-i", "in=put=" + at("square.npy")}, "takes float32[-1], not float32[2,2]"},
      {{"-i", "other\n=" + at("wide.npy")}, "The model takes 'in=put'"},
      {{"-i", "in=put=" + at("lost.npy")}, "No such file"},
      {{"-i", feed, feed}, "given twice"},
      {{"--fast"}, "--help"},
  };
  for (auto [words, cause] : cases) {
    words.insert(words.begin(), run.begin(), run.end());
    EXPECT_GT(sdops(words), 0);
    EXPECT_THAT(err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(err, '\n'), 1) << err;
    EXPECT_FALSE(std::filesystem::exists(at("results")));
  }
}

}  // namespace
}  // namespace sd::test
