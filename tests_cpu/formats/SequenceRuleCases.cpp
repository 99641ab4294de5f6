// The cases of the rules for quantised numbers, attention and recurrent layers.
#include "formats/RuleCases.h"

namespace sd::test {

// clang-format off
std::vector<RuleCase> onnxQuantizedCases() {
  const std::string half = "float32[] 0.5";
  const std::string one = "uint8[] 1";
  // With those two, it stands for 1, 2 and 4.
  const std::string line = "uint8[1,1,3] 3 5 9";
  const std::string column = "int8[3,1] 1 -1 2";
  const Attributes pairs{{"kernel_shape", Extents{2}}};
  return {
      {"QuantizeLinear", {"float32[4] 0.25 0.75 -9 900", half, one}, {"uint8[4] 1 3 0 255"}},
      {"QuantizeLinear", {"float32[2,2] 4", "float32[2] 1 2"}, {"int8[2,2] 4 4 2 2"}, {{"axis", Long{0}}, {"output_dtype", DataType::INT8}}},
      {"DequantizeLinear", {"int8[1,3] 1 2 3", "float32[1,2] 2 4"}, {"float32[1,3] 2 4 12"}, {{"block_size", 2}}},
      {"DequantizeLinear", {"int32[2] 100000 -1", half}, {"float32[2] 50000 -0.5"}},
      {"DynamicQuantizeLinear", {"float32[3] -1 0 126.5"}, {"uint8[3] 0 2 255", half, "uint8[] 2"}},
      {"MatMulInteger", {line, column, one}, {"int32[1,1,1] 14"}},
      {"MatMulInteger", {line, column, "", "int8[1] 1"}, {"int32[1,1,1] -1"}},
      {"ConvInteger", {line, "int8[1,1,2] 1 -1", one}, {"int32[1,1,3] -2 -2 -4"}, {{"pads", Extents{1, 0}}}},
      {"QLinearMatMul", {line, half, one, column, "float32[] 2", "int8[] 0", "float32[] 0.0625", "int8[] 0"}, {"int8[1,1,1] 127"}},
      {"QLinearConv", {line, half, one, "int8[1,1,2] 1 -1", "float32[1] 2", "int8[1] 0", half, one, "int32[1] 10"}, {"uint8[1,1,2] 17 13"}},
      {"com.microsoft.QuantizeLinear", {"float32[1] 2", half, one}, {"uint8[1] 5"}},
      {"com.microsoft.DequantizeLinear", {line, half, one}, {"float32[1,1,3] 1 2 4"}},
      {"com.microsoft.DynamicQuantizeMatMul", {"float32[1,3] -1 0 126.5", column, half, "", "float32[1] 1"}, {"float32[1,1] 127"}},
      {"com.microsoft.MatMulIntegerToFloat", {line, column, half, "float32[1] 3", one}, {"float32[1,1,1] 21"}},
      {"com.microsoft.QGemm", {"uint8[1,3] 3 5 9", half, one, "int8[1,3] 1 -1 2", half, "int8[] 0", "int32[1] 2", half, one}, {"uint8[1,1] 9"}, {{"transB", 1}}},
      {"com.microsoft.QLinearAdd", {line, half, one, "uint8[] 4", half, "", "float32[] 1", one}, {"uint8[1,1,3] 4 5 7"}},
      {"com.microsoft.QLinearMul", {line, half, one, line, half, one, "float32[] 1"}, {"uint8[1,1,3] 1 4 16"}},
      {"com.microsoft.QLinearAveragePool", {line, half, one, half, one}, {"uint8[1,1,2] 4 7"}, pairs},
      {"com.microsoft.QLinearGlobalAveragePool", {line, half, one, half, one}, {"uint8[1,1,1] 6"}},
      {"com.microsoft.QLinearConcat", {"float32[] 1", one, line, half, one, "uint8[1,1,1] 2", "float32[] 4", one}, {"uint8[1,1,4] 2 3 5 5"}, {{"axis", -1}}},
      {"com.microsoft.QLinearLeakyRelu", {"int8[2] -8 8", half, "", half}, {"int8[2] -2 8"}, {{"alpha", 0.25}}},
      {"com.microsoft.QLinearSoftmax", {"uint8[1,2,2] 7", half, one, "float32[] 0.125", one}, {"uint8[1,2,2] 5"}, {{"axis", 1}, {"opset", 13}}},
      {"com.microsoft.QLinearSoftmax", {"uint8[1,2,2] 7", half, one, "float32[] 0.125", one}, {"uint8[1,2,2] 3"}, {{"axis", 1}, {"opset", 11}}},
      {"com.microsoft.QLinearWhere", {"bool[3] 1 0 1", line, half, one, "uint8[] 4", "float32[] 2", one, "float32[] 1", one}, {"uint8[1,1,3] 2 7 5"}},
      {"com.microsoft.QLinearSigmoid", {line, half, one, "float32[] 0.125", one}, {"uint8[1,1,3] 7 8 9"}},
  };
}

std::vector<RuleCase> onnxSequenceCases() {
  const std::string series = "float32[1,1,3,1] 1 2 6";
  const std::string level = "float32[1,1,3,1] 0";
  const std::string steps = "float32[2,1,1] 1 2";
  const auto linear = [](size_t count) { return Attributes{{"activations", Names(count, "Relu")}, {"hidden_size", 1}}; };
  Attributes both = linear(2);
  both.insert({"direction", "bidirectional"});
  return {
      // Equal scores give the mean of the values that are seen.
      {"Attention", {level, series, series}, {"float32[1,1,3,1] 1 1.5 3"}, {{"is_causal", 1}}},
      {"Attention", {level, series, series, "bool[1,2] 0 1"}, {"float32[1,1,3,1] 2"}},
      {"Attention", {"float32[1,1,2] 0", "float32[1,2,1] 0", "float32[1,2,1] 1 3"}, {"float32[1,1,2] 2"}, {{"q_num_heads", 2}, {"kv_num_heads", 1}}},
      {"Attention", {"float32[1,1,1,1] 0", "float32[1,1,1,1] 5", "float32[1,1,1,1] 7", "", level, series},
       {"float32[1,1,1,1] 4", "float32[1,1,4,1] 0 0 0 5", "float32[1,1,4,1] 1 2 6 7", "float32[1,1,1,4] 0.25"}, {{"qk_matmul_output_mode", 3}, {"is_causal", 1}}},
      {"RotaryEmbedding", {"float32[1,1,1,4] 1 2 3 4", "float32[1,1,2] 0", "float32[1,1,2] 1"}, {"float32[1,1,1,4] -3 -4 1 2"}},
      {"RotaryEmbedding", {"float32[1,1,4] 1 2 3 4", "float32[2,1] 1 0", "float32[2,1] 0 1", "int64[1,1] 1"}, {"float32[1,1,4] -2 1 3 4"},
       {{"interleaved", 1}, {"num_heads", 1}, {"rotary_embedding_dim", 2}}},
      // ONNX's gates are the input, output, forget and candidate gates; or the update, reset and candidate gates.
      {"LSTM", {steps, "float32[1,4,1] 1 2 3 4", "float32[1,4,1] 0"}, {"float32[2,1,1,1] 8 160", "float32[1,1,1] 160", "float32[1,1,1] 40"}, linear(3)},
      {"com.microsoft.DynamicQuantizeLSTM", {steps, "int8[1,1,4] 3 5 7 9", "int8[1,1,4] 0", "", "", "", "", "", "float32[1] 0.5", "int8[1] 1", "float32[1,4] 1", "int8[1,4] 0"},
       {"float32[2,1,1,1] 8 160"}, linear(3)},
      {"RNN", {steps, "float32[1,1,1] 1", "float32[1,1,1] 10", "", "int32[1] 0", "float32[1,1,1] 5"}, {"float32[2,1,1,1] 0", "float32[1,1,1] 0"}, linear(1)},
      {"GRU", {"float32[1,1,1] 1", "float32[1,3,1] 0.25 2 1", "float32[1,3,1] 0 0 1", "", "", "float32[1,1,1] 4"}, {"float32[1,1,1,1] 7.75"}, linear(2)},
      {"RNN", {steps, "float32[2,1,1] 1", "float32[2,1,1] 10", "float32[2,2] 1 0 0 0"}, {"float32[2,2,1,1] 2 21 23 2", "float32[2,1,1] 23 21"}, both},
      {"RNN", {steps, "float32[1,1,1] 1", "float32[1,1,1] 10", "", "int32[1] 1"}, {"float32[2,1,1,1] 1 0", "float32[1,1,1] 1"}, linear(1)},
      {"ReverseSequence", {"int32[3,2] 1 2 3 4 5 6", "int64[2] 2 3"}, {"int32[3,2] 3 6 1 4 5 2"}},
      {"GatherND", {"int32[2,2] 1 2 3 4", "int64[2,2] 1 0 0 -1"}, {"int32[2] 3 2"}},
      {"GatherND", {"int32[2,2] 1 2 3 4", "int64[2,1] 1 0"}, {"int32[2] 2 3"}, {{"batch_dims", 1}}},
  };
}

std::vector<RuleCase> tensorFlowSequenceCases() {
  return {
      {"GatherNd", {"int32[2,2] 1 2 3 4", "int64[1,1] 1"}, {"int32[1,2] 3 4"}},
      {"ReverseSequence", {"int32[2,3] 1 2 3 4 5 6", "int64[2] 2 3"}, {"int32[2,3] 2 1 3 6 5 4"}, {{"seq_dim", 1}}},
  };
}
// clang-format on

}  // namespace sd::test
