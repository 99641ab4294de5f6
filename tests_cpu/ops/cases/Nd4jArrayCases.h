#pragma once

#include "support/Calls.h"

namespace sd::test {

/// A call of an op by name, and all its outputs.
struct NamedCall {
  std::string op;
  std::vector<std::string> inputs;
  std::vector<std::string> expected;
  Args args = {};
};

// clang-format off
/// ND4J's ops on order, indices, diagonals and bits.
inline std::vector<NamedCall> nd4jArrayCases() {
  const std::string table = "float32[3] 10 20 30";
  const std::string data = "float32[4] 1 -2 3 4";
  const std::string wide = "int32[2,3] 1 2 3 4 5 6";
  const std::vector<std::string> updated{table, "int32[3] 2 0 2", "float32[3] 1 15 2"};
  const std::vector<std::string> tuples{"float32[2,2] 1 2 3 4", "int64[2,2] 1 0 0 1", "float32[2] 7 8"};
  const std::vector<std::string> sorted{data, "int32[4] 0 0 2 2"};
  const std::vector<std::string> unsorted{data, "int32[4] 2 0 2 0"};
  return {
      {"unique", {"int32[5] 5 1 5 2 1"}, {"int32[3] 5 1 2", "int64[5] 0 1 0 2 1"}},
      {"unique_with_counts", {"int32[5] 5 1 5 2 1"}, {"int32[3] 5 1 2", "int64[5] 0 1 0 2 1", "int64[3] 2 2 1"}},
      {"histogram", {data}, {"int64[3] 1 1 2"}, {.i = {3}}},
      {"bincount", {"int32[4] 1 3 1 0"}, {"int32[4] 1 2 0 1"}},
      {"bincount", {"int32[4] 1 3 1 0", data}, {"float32[2] 4 4"}, {.i = {0, 2}}},
      {"bincount", {"int32[2] 1 1", "int32[] 4", "int32[] 9"}, {"int32[4] 0 2 0 0"}},
      {"scatter_upd", updated, {"float32[3] 15 20 2"}},
      {"scatter_sub", updated, {"float32[3] -5 20 27"}},
      {"scatter_sub", {"int64[2] 5", "int32[1] 0", "uint8[1] 1"}, {"int64[2] 4 5"}},
      {"scatter_mul", updated, {"float32[3] 150 20 60"}},
      {"scatter_min", updated, {"float32[3] 10 20 1"}},
      {"scatter_max", updated, {"float32[3] 15 20 30"}},
      {"scatter_nd", {"int32[3,1] 2 0 2", table, "int64[1] 4"}, {"float32[4] 20 0 40 0"}},
      {"scatter_nd_update", tuples, {"float32[2,2] 1 8 7 4"}},
      {"scatter_nd_add", tuples, {"float32[2,2] 1 10 10 4"}},
      {"scatter_nd_sub", tuples, {"float32[2,2] 1 -6 -4 4"}},
      {"segment_sum", sorted, {"float32[3] -1 0 7"}},
      {"segment_prod", sorted, {"float32[3] -2 1 12"}},
      {"segment_min", sorted, {"float32[3] -2 0 3"}},
      {"segment_max", sorted, {"float32[3] 1 0 4"}},
      {"segment_mean", sorted, {"float32[3] -0.5 0 3.5"}},
      {"unsorted_segment_sum", {data, unsorted[1], "int32[] 4"}, {"float32[4] 2 0 4 0"}},
      {"unsorted_segment_prod", unsorted, {"float32[3] -8 1 3"}, {.i = {3}}},
      {"unsorted_segment_min", unsorted, {"float32[3] -2 3.4028235e38 1"}, {.i = {3}}},
      {"unsorted_segment_max", unsorted, {"float32[3] 4 -3.4028235e38 3"}, {.i = {3}}},
      {"unsorted_segment_mean", unsorted, {"float32[3] 1 0 2"}, {.i = {3}}},
      {"unsorted_segment_sqrt_n", {data, "int32[4] 1"}, {"float32[2] 0 3"}, {.i = {2}}},
      {"roll", {wide}, {"int32[2,3] 5 6 1 2 3 4"}, {.i = {2}}},
      {"roll", {wide}, {"int32[2,3] 6 4 5 3 1 2"}, {.i = {1, 0, 1}}},
      {"roll", {wide, "int32[1] -1", "int32[1] 1"}, {"int32[2,3] 2 3 1 5 6 4"}},
      {"repeat", {"int32[2] 1 2"}, {"int32[4] 1 1 2 2"}, {.i = {2, 0}}},
      {"repeat", {wide}, {"int32[2,3] 1 1 3 4 4 6"}, {.i = {2, 0, 1, 1}}},
      {"diag", {"int32[1,2] 1 2"}, {"int32[2,2] 1 0 0 2"}},
      {"diag", {"int32[1,1,2] 1 2"}, {"int32[1,1,2,1,1,2] 1 0 0 2"}},
      {"diag_by_rank", {"int32[1] 7"}, {"int32[2,2] 0 7 0 0"}, {.i = {1}}},
      {"diag_by_rank", {wide}, {"int32[1] 4"}, {.i = {-1}}},
      {"diag_part", {"int32[1,2,1,2] 1 2 3 4"}, {"int32[1,2] 1 4"}},
      {"matrix_diag", {"int32[1,2] 1 2"}, {"int32[1,2,2] 1 0 0 2"}},
      {"matrix_diag_part", {"int32[1,2,3] 1 2 3 4 5 6"}, {"int32[1,2] 1 5"}},
      {"matrix_set_diag", {wide, "int32[2] 8 9"}, {"int32[2,3] 8 2 3 4 9 6"}},
      {"matrix_band_part", {wide}, {"int32[2,3] 1 2 0 0 5 6"}, {.i = {0, 1}}},
      {"matrix_band_part", {wide, "int64[] -1", "int64[] 0"}, {"int32[2,3] 1 0 0 4 5 0"}},
      {"trace", {"int32[2,2,2] 1 2 3 4 5 6 7 8"}, {"int32[2] 5 13"}},
      {"tensormmul", {wide, "int32[2] 1 10"}, {"int32[3] 41 52 63"}, {.i = {1, 0, 1, 0}}},
      {"cyclic_shift_bits", {"int8[3] -127 1 6", "int8[3] 1 7 8"}, {"int8[3] 3 -128 6"}},
      {"cyclic_rshift_bits", {"uint16[2] 3 6", "uint16[2] 1 0"}, {"uint16[2] 32769 6"}},
  };
}

/// ND4J's ops on matrices, which only a CPU has.
inline std::vector<NamedCall> nd4jMatrixCases() {
  const std::string square = "float64[2,2] 4 2 2 5";
  return {
      {"lstsq", {"float64[2,1] 1 1", "float64[2,1] 1 3"}, {"float64[1,1] 2"}},
      {"lstsq", {"float64[2,1] 1 1", "float64[2,1] 1 3"}, {"float64[1,1] 1"}, {.t = {2}}},
      {"logdet", {square}, {"float64[] 2.772588722239781"}},
      {"log_matrix_determinant", {"float64[1,1,1] -1"}, {"float64[1] 0"}},
      {"lu", {"float32[2,2] 1 2 2 6"}, {"float32[2,2] 2 6 0.5 -1", "int32[2] 1 0"}},
      {"svd", {"float32[1,2] 3 4"}, {"float32[1] 5"}, {.i = {0, 0, 16}}},
      {"svd", {"float32[1,2] 3 4"}, {"float32[1] 5", "float32[1,1] 1", "float32[2,1] 0.6 0.8"}, {.i = {0, 1, 16}}},
      {"solve", {"float64[2,2] 1 2 0 1", "float64[2,1] 1 5"}, {"float64[2,1] 1 3"}, {.b = {true}}},
      {"triangular_solve", {square, "float64[2,1] 8 10"}, {"float64[2,1] 1 2"}, {.b = {false, false}}},
      {"eig", {"float64[1,1] 3"}, {"float64[1,2] 3 0", "float64[1,1,2] 1 0"}},
  };
}
// clang-format on

/// Runs the case as a call, as a graph's node, and from that graph's file.
inline void expectOutputs(const NamedCall& row) {
  SCOPED_TRACE(row.op);
  Arrays inputs;
  graph::Graph graph;
  std::vector<graph::Variable> variables;
  for (const std::string& text : row.inputs) variables.push_back(graph.variable("", inputs.emplace_back(parse(text))));
  const Arrays outputs = evaluate(row.op, inputs, row.args);
  const std::vector<graph::Variable> nodes = graph.apply(row.op, variables, argumentsOf(row.args));
  for (size_t i = 0; i < row.expected.size(); ++i) {
    EXPECT_TRUE(matches(outputs.at(i), row.expected[i], 4));
    for (const graph::Graph& one : {graph, graph::Graph::fromBytes(graph.toBytes())})
      EXPECT_TRUE(matches(one.prepare({{nodes.at(i).name()}}).run().outputs.at(nodes[i].name()), row.expected[i], 4));
  }
}

}  // namespace sd::test
