// Gradients as values, Hessians and their products, in graphs, in files and on the tape.
#include "fitting/Problems.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Variable;

/// `formula` is generic, and gives a loss of x. Its Hessian must be the differences of the plain backward pass.
template <class Formula>
void expectHessian(const NDArray& point, Formula formula) {
  const Long size = point.lengthOf();
  const auto gradientAt = [&](NDArray x) {
    formula(x.requireGradient()).backward();
    return x.gradient().reshape({size});
  };
  std::vector<NDArray> rows = NDArray::eye(kDouble, size).unstack();
  for (NDArray& row : rows) {
    const NDArray step = row.reshape(point.extents()) * 1e-5;
    row = (gradientAt(point + step) - gradientAt(point - step)) / 2e-5;
  }
  const NDArray expected = rows[0].stack(0, std::span(rows).subspan(1));
  const NDArray vector = fitting::Random(1).normal(kDouble, point.extents());
  const auto expectNear = [](const NDArray& actual, const NDArray& wanted) {
    ASSERT_EQ(actual.extents(), wanted.extents());
    EXPECT_LE((actual.detach() - wanted).abs().max().e<double>(0), 1e-6) << actual << wanted;
  };
  const NDArray product = expected.matmul(vector.reshape({size})).reshape(point.extents());

  const NDArray tracked = point.dup().requireGradient();
  const NDArray loss = formula(tracked);
  expectNear(loss.hessian(tracked), expected);
  expectNear(loss.hessianTimes(tracked, vector), product);
  (loss.differentiate(tracked) * vector).backward();
  expectNear(tracked.gradient(), product);

  Graph graph;
  const Variable x = graph.variable("x", point);
  formula(x).hessian(x).rename("hessian");
  formula(x).hessianTimes(x, graph.constant("", vector)).rename("product");
  for (const Graph& one : {graph, Graph::fromBytes(graph.toBytes())}) {
    const graph::NamedArrays outputs = one.prepare({{"hessian", "product"}}).run().outputs;
    expectNear(outputs.at("hessian"), expected);
    expectNear(outputs.at("product"), product);
  }
}

#define SD_LOSS(...) [](const auto& x) { return __VA_ARGS__; }

TEST(Derivatives, HessiansMatchDifferencesOfGradients) {
  const NDArray point = parse("float64[2,3] 0.5 1.25 2  0.75 1.5 0.25");
  expectHessian(point, SD_LOSS(x.pow(x.mean({0})).sum()));
  expectHessian(point, SD_LOSS((x.pow(3) - 8).pow(2).mean()));
  expectHessian(point, SD_LOSS(x.matmul(x.transpose()).tanh().logSumExp()));
  expectHessian(point, SD_LOSS((x.softmax() * x.reverse()).norm2()));
  expectHessian(point, SD_LOSS(x.crossEntropy(x.argMax({1})) + x.crossEntropy(x.square())));
  expectHessian(point, SD_LOSS(x.binaryCrossEntropy(x.sin().square()) + x.huberError(x.mean(), 0.4)));
  expectHessian(point, SD_LOSS(x.standardize({1}).concat(0, {x.exp()}).cumsum(0).variance()));
  expectHessian(point, SD_LOSS(x.gather(x.argMin({0})).cube().max({1})));
  expectHessian(point, SD_LOSS(x * 2));
  expectHessian(point, SD_LOSS(x));
}

TEST(Derivatives, GoToAnyOrderAndAlongAnyValue) {
  const NDArray x = parse("float32[] 2").requireGradient();
  const NDArray unused = parse("float16[2] 1").requireGradient();
  const NDArray square = x * x;
  const NDArray y = square.pow(2);
  NDArray derivative = y;
  for (const double expected : {32, 48, 48, 24, 0, 0})
    EXPECT_EQ((derivative = derivative.differentiate(x)).e<double>(0), expected);
  const std::vector<NDArray> both = y.differentiate({square, unused});
  EXPECT_TRUE(matches(both[0].detach(), "float32[] 8"));
  EXPECT_TRUE(matches(both[1].detach(), "float16[2] 0"));
  y.backward();
  EXPECT_TRUE(matches(x.gradient(), "float32[] 32"));
}

TEST(Derivatives, AGradientPenaltyTrainsInAGraph) {
  Graph graph;
  const Variable x = graph.placeholder("x", kDouble);
  const Variable w = graph.variable("w", parse("float64[] 1"));
  const Variable slope = (x * x * w).differentiate(x);
  EXPECT_TRUE(fitting::leastSquares(slope - x * 5, {{"x", parse("float64[3] 1 2 3")}}).converged());
  expectClose(w.value(), {2.5}, 1e-14);
}

TEST(Derivatives, RefusalsLeaveTheGraphAsItWas) {
  Graph graph;
  const Variable x = graph.placeholder("x", kDouble, {{-1}});
  const Variable median = x.percentile(50).square();
  const Variable three = graph.constant("", parse("float64[3] 1"));
  const Variable two = graph.constant("", parse("float64[2] 1"));
  const NDArray tracked = parse("float64[2] 1").requireGradient();
  expectRefusals({
      {[&] { median.differentiate(x); }, "percentile has no gradient"},
      {[&] { median.hessian(x); }, "whose number is known"},
      {[&] { three.hessianTimes(three, two); }, "the vector has shape [2]"},
      {[&] { median.differentiate(Graph().placeholder("x", kDouble)); }, "belongs to another graph"},
      {[&] { tracked.differentiate(tracked.detach()); }, "call requireGradient()"},
      {[&] { tracked.gradient(); }, "call backward()"},
  });
  EXPECT_EQ(graph.variables().size(), 5);
}

}  // namespace
}  // namespace sd::test
