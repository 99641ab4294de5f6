// The focal loss of a detector's logits, which all but ignores the examples that are already right.
#include "Example.h"

namespace {

using sd::graph::Graph;
constexpr sd::DataType kFloat = sd::DataType::FLOAT32;

Graph build() {
  Graph graph;
  const auto p = graph.placeholder("x", kFloat).apply("sigmoid");
  (-(1 - p).pow(1.5) * p.apply("log")).sum().rename("loss");
  return graph;
}

void show(const Graph& graph) {
  sd::NDArray x = example::uniform(kFloat, {2, 20000, 80}, -6, 6);
  x.p(0, -4);
  x.p(1, 4);
  const sd::graph::Results results = graph.prepare({.outputs = {"loss"}, .gradients = {"x"}}).run({{"x", x}});
  const sd::NDArray& slopes = results.gradients.at("x");
  std::cout << "loss " << results.outputs.at("loss").e<float>(0) << "\nThe gradient is " << slopes.e<float>(0)
            << " at the logit -4, and " << slopes.e<float>(1) << " at 4\n";
}

}  // namespace

int main(int count, char** arguments) { return example::run(count, arguments, build, show); }
