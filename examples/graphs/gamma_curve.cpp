// Learns the exponent of sRGB's transfer curve for each colour. At a black pixel the power's slope is infinite, but
// `select` gives it no weight there, and a zero weight contributes zero.
#include "Example.h"

namespace {

using sd::graph::Graph;
constexpr sd::DataType kFloat = sd::DataType::FLOAT32;

Graph build() {
  Graph graph;
  const auto x = graph.placeholder("x", kFloat, {{-1, -1, 3}});
  const auto target = graph.placeholder("target", kFloat, {{-1, -1, 3}});
  const auto gamma = graph.variable("gamma", sd::NDArray::create<float>({3}, {0.3, 0.5, 0.7}));
  const auto encoded =
      graph.apply("select", {x <= 0.0031308, 12.92 * x, 1.055 * x.pow(gamma) - 0.055})[0].rename("encoded");
  (encoded - target).apply("square").mean().rename("loss");
  return graph;
}

void show(const Graph& graph) {
  const sd::NDArray x = example::uniform(kFloat, {1080, 1920, 3}, 0, 1);
  x.slice(0, 0, 140).assign(0);
  const sd::NDArray standard = sd::NDArray(kFloat, {3}).assign(1 / 2.4);
  const sd::NDArray target =
      graph.prepare({.outputs = {"encoded"}}).run({{"x", x}, {"gamma", standard}}).outputs.at("encoded");
  const sd::NDArray slopes = graph.prepare({.gradients = {"x"}}).run({{"x", x}, {"target", target}}).gradients.at("x");
  std::cout << "The gradient at a black pixel is " << slopes.e<float>(0) << '\n';
  example::descend(graph, "gamma", {{"x", x}, {"target", target}}, 5, 20);
  std::cout << "sRGB has 0.416667. gamma is " << graph["gamma"].value() << '\n';
}

}  // namespace

int main(int count, char** arguments) { return example::run(count, arguments, build, show); }
