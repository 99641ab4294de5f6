// ONNX's Loop and Scan.
#include "formats/Exports.h"
#include "support/Models.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

void expectOutputs(const Model& model, const graph::NamedArrays& feeds,
                   const std::map<std::string, std::string>& expected) {
  graph::Request request;
  for (const auto& [name, array] : expected) request.outputs.push_back(name);
  for (const graph::Graph& graph :
       {model.load(), graph::Graph::fromBytes(model.load().toBytes()), throughOnnx(model.load())}) {
    const graph::NamedArrays outputs = graph.prepare(request).run(feeds).outputs;
    for (const auto& [name, array] : expected) EXPECT_TRUE(matches(outputs.at(name), array)) << name;
  }
}

/// It adds the outer `step` to its state while that is below 10, and stacks the turn's number.
Inner counting() {
  Model body = Model::onnx()
                   .input("i", DataType::INT64, Extents{})
                   .input("going", DataType::BOOL, Extents{})
                   .input("sum", kFloat, Extents{});
  body.stored("ten", "float32[] 10").node("Add", {"sum", "step"}, {"next"}).node("Less", {"next", "ten"}, {"below"});
  return {body.node("And", {"going", "below"}, {"goes"}).output("goes").output("next").output("i").body};
}

Model withLoop(const Names& inputs) {
  Model model = Model::onnx().input("step", kFloat, Extents{}).stored("zero", "float32[] 0");
  model.stored("five", "int64[] 5").stored("yes", "bool[] 1").stored("no", "bool[] 0");
  return model.node("Loop", inputs, {"last", "turns"}, {{"body", counting()}});
}

TEST(Loop, TakesACountOrAConditionOrBoth) {
  const auto stepping = [](float step) { return graph::NamedArrays{{"step", NDArray::scalar(step)}}; };
  expectOutputs(withLoop({"five", "yes", "zero"}), stepping(1),
                {{"last", "float32[] 5"}, {"turns", "int64[5] 0 1 2 3 4"}});
  expectOutputs(withLoop({"five", "yes", "zero"}), stepping(6), {{"last", "float32[] 12"}, {"turns", "int64[2] 0 1"}});
  expectOutputs(withLoop({"five", "no", "zero"}), stepping(6), {{"last", "float32[] 0"}, {"turns", "int64[0]"}});
  expectOutputs(withLoop({"", "yes", "zero"}), stepping(0.5), {{"last", "float32[] 10"}});
  expectOutputs(withLoop({"five", "", "zero"}), stepping(6), {{"last", "float32[] 30"}});
}

TEST(Loop, MayGiveAStateAnotherRank) {
  Model body = Model::onnx()
                   .input("i", DataType::INT64, Extents{})
                   .input("going", DataType::BOOL, Extents{})
                   .input("sum", kFloat, {});
  body.node("Add", {"sum", "x"}, {"next"}).output("going").output("next");
  Model model = Model::onnx()
                    .input("turns", DataType::INT64, Extents{})
                    .input("x", kFloat, Extents{2})
                    .stored("zero", "float32[] 0");
  model.node("Loop", {"turns", "", "zero"}, {"z"}, {{"body", Inner{body.body}}});
  expectOutputs(model, {{"turns", parse("int64[] 3")}, {"x", parse("float32[2] 1 2")}}, {{"z", "float32[2] 3 6"}});
  expectOutputs(model, {{"turns", parse("int64[] 0")}, {"x", parse("float32[2] 1 2")}}, {{"z", "float32[] 0"}});
}

TEST(Loop, ThatNeverEndsIsRefused) {
  graph::Graph graph = withLoop({"", "", "zero"}).load();
  graph.setLoopLimit(500);
  EXPECT_THAT(
      [&] {
        graph.prepare({{"last"}}).run({{"step", NDArray::scalar(1.0F)}});
      },
      refusesWith("may take 500 turns"));
}

Model withScan(int opset, const Names& inputs, Attributes attributes) {
  Model body = Model::onnx(opset).input("sum", kFloat, {}).input("slice", kFloat, {});
  body.node("Add", {"sum", "slice"}, {"next"}).node("Neg", {"next"}, {"shown"}).output("next").output("shown");
  attributes.insert({{"body", Inner{body.body}}, {"num_scan_inputs", 1}});
  return Model::onnx(opset)
      .stored("start", "float32[2] 0 10")
      .input("x", kFloat, Extents{-1, -1})
      .node("Scan", inputs, {"last", "all"}, attributes);
}

TEST(Scan, GoesAlongAnyAxisInEitherDirection) {
  const graph::NamedArrays feeds{{"x", parse("float32[2,2] 1 2 3 4")}};
  const Attribute one = Extents{1};
  expectOutputs(withScan(21, {"start", "x"}, {}), feeds,
                {{"last", "float32[2] 4 16"}, {"all", "float32[2,2] -1 -12 -4 -16"}});
  expectOutputs(withScan(21, {"start", "x"}, {{"scan_input_axes", one}, {"scan_output_axes", Extents{-1}}}), feeds,
                {{"all", "float32[2,2] -1 -3 -13 -17"}});
  expectOutputs(withScan(21, {"start", "x"}, {{"scan_input_directions", one}, {"scan_output_directions", one}}), feeds,
                {{"all", "float32[2,2] -4 -16 -3 -14"}});
  expectOutputs(withScan(8, {"", "start", "x"}, {}), feeds,
                {{"last", "float32[2] 3 17"}, {"all", "float32[2,2] -1 -3 -13 -17"}});
}

TEST(Scan, NamesWhatIsWrong) {
  expectRefusals({
      {[] {
         withScan(21, {"start", "x"}, {{"num_scan_inputs", 3}}).load();
       },
       "num_scan_inputs"},
      {[] {
         withScan(21, {"start", "start", "x"}, {}).load();
       },
       "its body"},
      {[] {
         withScan(21, {"start", "x"}, {{"scan_input_axes", Extents{0, 1}}}).load();
       },
       "scan_input_axes must have 1 numbers"},
  });
}

}  // namespace
}  // namespace sd::test
