// Files that release 0.1 wrote. Each is checked as it loads, and again after this release has saved it.
#include <cstring>
#include <limits>

#include "OpCases.h"

namespace release {
namespace {

using sd::DataType;
using sd::NDArray;
using sd::graph::Graph;
using sd::graph::VariableType;

std::vector<Graph> versionsOf(const std::string& file) {
  const Graph graph = Graph::load(STORED "/" + file);
  return {graph, Graph::fromBytes(graph.toBytes())};
}

// It has a node for each of the cases, from the constants OP/in0, OP/in1, ... to OP/out0, ...
TEST(StoredGraphs, KeepEveryOp) {
  for (const Graph& graph : versionsOf("ops.fb")) {
    for (const OpCase& one : opCases()) {
      SCOPED_TRACE(one.name);
      for (size_t i = 0; i < one.inputs.size(); ++i) {
        EXPECT_TRUE(holds(graph[one.name + "/in" + std::to_string(i)].value(), one.inputs[i]));
      }
      for (size_t i = 0; i < one.outputs.size(); ++i) {
        const std::string name = one.name + "/out" + std::to_string(i);
        EXPECT_TRUE(holds(graph.prepare({.outputs = {name}}).run().outputs.at(name), one.outputs[i], one.ulps));
      }
    }
  }
}

template <class T>
void expectBits(const Graph& graph, const std::array<T, 4>& expected) {
  const auto variable = graph[printed(sd::kDataTypeOf<T>)];
  const NDArray value = variable.value().dup();
  ASSERT_EQ(printed(value.shape()), variable.name() + "[2,2]");
  EXPECT_EQ(variable.variableType(), VariableType::Variable);
  EXPECT_EQ(std::memcmp(value.buffer(), static_cast<const void*>(expected.data()), sizeof expected), 0) << value;
}

template <class... T>
void expectIntegers(const Graph& graph) {
  (expectBits<T>(graph, {std::numeric_limits<T>::min(), 1, 0, std::numeric_limits<T>::max()}), ...);
}

template <class... T>
void expectFloats(const Graph& graph) {
  (expectBits<T>(graph, {T(-0.0F), T(0.1F), T(-INFINITY), T(NAN)}), ...);
}

TEST(StoredGraphs, KeepEveryTypeAndLayout) {
  for (const Graph& graph : versionsOf("arrays.fb")) {
    expectIntegers<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t>(graph);
    expectFloats<sd::float16, sd::bfloat16, float, double>(graph);
    const std::vector<std::tuple<std::string, std::string, Values>> constants{
        {"columns", "float32[2,3]", {1, 2, 3, 4, 5, 6}},
        {"empty", "float64[0,3]", {}},
        {"größe λ", "int32[]", {7}},
    };
    for (const auto& [name, shape, values] : constants) {
      EXPECT_EQ(graph[name].variableType(), VariableType::Constant);
      EXPECT_EQ(printed(graph[name].value().shape()), shape);
      EXPECT_TRUE(holds(graph[name].value(), values));
    }
    EXPECT_TRUE(graph["shapeless"].value().rankOf() == 0 && graph["shapeless"].value().isEmpty());
  }
}

TEST(StoredGraphs, KeepAModelWhole) {
  struct Case {
    std::string name;
    VariableType kind;
    std::string shape;
    Values values;
  };
  const std::vector<Case> cases{
      {"x", VariableType::Placeholder, "float32[2,3]", {1, 2, 3, 4, 5, 6}},  // declared as [-1,3]
      {"any", VariableType::Placeholder, "float64[2,1]", {1, 0.5}},          // of any shape
      {"axes", VariableType::Placeholder, "int32[1]", {1}},
      {"w", VariableType::Variable, "float32[3]", {1, -1, 2}},
      {"first", VariableType::Constant, "int64[1]", {0}},
      {"product", VariableType::Array, "float32[2,3]", {1, -2, 6, 4, -5, 12}},  // x * w
      {"shifted", VariableType::Array, "float32[2,3]", {2, -1, 7, 5, -4, 13}},  // plus a number
      {"loss", VariableType::Array, "float32[]", {22}},                         // its sum
      {"penalty", VariableType::Array, "float32[3]", {1, 1, 4}},                // w * w
      {"kept", VariableType::Array, "float32[1,3]", {2.5, -3.5, 9}},            // a mean that keeps its axis
      {"byConstant", VariableType::Array, "float32[3]", {5, -7, 18}},           // sums whose axes are inputs
      {"byFeed", VariableType::Array, "float32[2]", {5, 11}},
      {"slope", VariableType::Array, "float32[3]", {2, -2, 4}},                  // PowDerivative(w, 2)
      {"positive", VariableType::Array, "bool[3]", {1, 0, 1}},                   // w > 0
      {"anyPositive", VariableType::Array, "bool[]", {1}},                       // its reduce_sum
      {"masked", VariableType::Array, "float32[3]", {1, 0, 2}},                  // positive * w
      {"mixed", VariableType::Array, "float64[2,3]", {1, -1, 2, 0.5, -0.5, 1}},  // any * w
      {"onlyDy", VariableType::Array, "float32[3]", {17, 29, 45}},               // multiply_bp(x, w, x) without dx
  };
  const sd::graph::NamedArrays feeds{{"x", matrix()},
                                     {"any", NDArray::create<double>({2, 1}, {1, 0.5})},
                                     {"axes", NDArray::create<int32_t>({1}, {1})}};
  for (const Graph& graph : versionsOf("model.fb")) {
    for (const auto& [name, kind, shape, values] : cases) {
      SCOPED_TRACE(name);
      const NDArray value = graph.prepare({.outputs = {name}}).run(feeds).outputs.at(name);
      EXPECT_EQ(graph[name].variableType(), kind);
      EXPECT_EQ(graph[name].dataType(), value.dataType());
      EXPECT_EQ(printed(value.shape()), shape);
      EXPECT_TRUE(holds(value, values));
    }
    EXPECT_EQ(graph.losses(), (std::vector<std::string>{"loss", "penalty"}));
    EXPECT_TRUE(holds(graph.prepare({.gradients = {"w"}}).run(feeds).gradients.at("w"), {7, 5, 13}));

    const auto copy = graph.prepare({.outputs = {"x"}});
    EXPECT_EQ(copy.run({{"x", NDArray(DataType::FLOAT32, {5, 3})}}).outputs.at("x").lengthOf(), 15);
    EXPECT_THROW(copy.run({{"x", NDArray(DataType::FLOAT32, {5, 4})}}), sd::Error);
  }
}

// Release 0.1 saved a node that no feed can run: a [-1,3] placeholder plus a constant of shape [4].
TEST(StoredGraphs, LoadWithANodeThatCannotRun) {
  for (const Graph& graph : versionsOf("misfit.fb")) {
    EXPECT_EQ(graph["misfit"].variableType(), VariableType::Array);
    EXPECT_TRUE(holds(graph["four"].value(), {1, 2, 3, 4}));
    EXPECT_TRUE(holds(graph.prepare({.outputs = {"sum"}}).run({{"x", matrix()}}).outputs.at("sum"), {21}));
  }
}

}  // namespace
}  // namespace release
