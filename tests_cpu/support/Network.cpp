#include "support/Network.h"

namespace sd::test {

graph::Graph networkOfEachKind() {
  using graph::Variable;
  using Variables = std::vector<Variable>;
  constexpr DataType kType = DataType::FLOAT32;
  graph::Graph graph;
  fitting::Random random(1);
  const auto weight = [&](ListView<Long> extents) { return graph.variable("", random.normal(kType, extents, 0, 0.1)); };
  const auto byte = [&](int8_t value) { return graph.constant("", NDArray::scalar(value)); };

  const Variable ones = graph.constant("", NDArray::ones(kType, {32}));
  const Variable images = graph.placeholder("images", kType, {{-1, 16, -1, -1}})
                              .conv(weight({32, 16, 3, 3}), {1}, {1})
                              .batchNorm(weight({32}), ones, ones, weight({32}))
                              .relu()
                              .maxPool({2, 2})
                              .resizeLinear({3, 2});
  const Variable tokens = images.reshape({-1, 32, 6}).permute({0, 2, 1});
  const Variable mixed = tokens.attention(tokens, tokens, true).permute({1, 0, 2});
  const Variable states =
      mixed.lstm(weight({1, 128, 32}), weight({1, 128, 32}), weight({1, 128}), weight({1, 128}), {})[0];
  const Variables bytes = states.dynamicQuantize();
  const Variable table = graph.constant("", random.integers(DataType::INT8, {32, 128}, -99, 99));
  const Variable sums = bytes[0].matmulInteger(table, bytes[2], byte(0)).cast(kType) * bytes[1];
  const Variable decayed = graph.scan({sums.sum({0})}, {sums},
                                      [](const Variables& given) { return Variables{given[0] * 0.5 + given[1]}; })[0];
  const Variable chosen = graph.ifElse(
      decayed.sum() > 0, {decayed}, [](const Variables& given) { return Variables{given[0].tanh()}; },
      [](const Variables& given) { return Variables{-given[0]}; })[0];
  chosen.pick(chosen > 0).sort().rename("z");
  graph.setOutputs({"z"});
  return graph;
}

NDArray imagesOfSize(Long side) {
  return NDArray::arange(DataType::FLOAT32, 0, static_cast<double>(2 * 16 * side * side), 1)
      .sin()
      .reshape({2, 16, side, side});
}

}  // namespace sd::test
