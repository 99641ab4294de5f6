// Finds, for each column, the Box-Cox power that makes its values most nearly normal.
#include "Example.h"

namespace {

using sd::graph::Graph;
constexpr sd::DataType kDouble = sd::DataType::DOUBLE;
constexpr sd::Long kColumns = 10;

Graph build() {
  Graph graph;
  const auto x = graph.placeholder("x", kDouble, {{-1, kColumns}});
  const auto lambda = graph.variable("lambda", sd::NDArray(kDouble, {kColumns}).assign(1));
  const auto y = (x.pow(lambda) - 1) / lambda;
  const auto variance = (y - y.mean({0})).apply("square").mean({0});
  const auto logLikelihood = (lambda - 1) * x.apply("log").mean({0}) - variance.apply("log") / 2;
  (-logLikelihood.sum()).rename("loss");
  return graph;
}

void show(const Graph& graph) {
  // A sum of twelve even draws is close to normal, so the power 0.5 undoes the square.
  const sd::NDArray x = example::uniform(kDouble, {12, 20000, kColumns}, -0.1, 0.9).sum({0}).pow(2);
  example::descend(graph, "lambda", {{"x", x}}, 2, 40);
  std::cout << "The data are squares of normal values. lambda is " << graph["lambda"].value() << '\n';
}

}  // namespace

int main(int count, char** arguments) { return example::run(count, arguments, build, show); }
