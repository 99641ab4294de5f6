// Generalised-mean pooling, with an exponent to learn for each channel.
#include "Example.h"

namespace {

using sd::graph::Graph;
constexpr sd::DataType kFloat = sd::DataType::FLOAT32;
constexpr sd::Long kChannels = 512;

sd::NDArray exponents(double value) { return sd::NDArray(kFloat, {kChannels, 1, 1}).assign(value); }

Graph build() {
  Graph graph;
  const auto x = graph.placeholder("x", kFloat, {{-1, kChannels, -1, -1}});
  const auto target = graph.placeholder("target", kFloat, {{-1, kChannels, 1, 1}});
  const auto p = graph.variable("p", exponents(3));
  const auto pooled = x.apply("maximum", 1e-6).pow(p).mean({2, 3}, true).pow(1 / p).rename("pooled");
  (pooled - target).apply("square").mean().rename("loss");
  return graph;
}

void show(const Graph& graph) {
  const sd::NDArray x = example::uniform(kFloat, {64, kChannels, 7, 7}, -1, 3);
  const sd::NDArray target =
      graph.prepare({.outputs = {"pooled"}}).run({{"x", x}, {"p", exponents(4)}}).outputs.at("pooled");
  example::descend(graph, "p", {{"x", x}, {"target", target}}, 8000, 40);
  std::cout << "The target was pooled with p = 4. The mean of the learnt p is " << graph["p"].value().mean().e<float>(0)
            << '\n';
}

}  // namespace

int main(int count, char** arguments) { return example::run(count, arguments, build, show); }
