// L-BFGS and Levenberg-Marquardt, against Newton's method in long double and against known minima.
#include "fitting/Problems.h"

namespace sd::test {
namespace {

using fitting::Fit;
using fitting::Stop;
using graph::Graph;
using graph::Variable;

Variable scalarIn(Graph& graph, const char* name, double value) { return graph.variable(name, NDArray::scalar(value)); }

TEST(Fit, ALogisticRegressionIsRightInAnyUnits) {
  for (const auto& [rows, columns, spread] : {std::tuple{60, 2, 1.0}, {200, 5, 1e12}, {400, 20, 1e8}, {700, 60, 1e8}}) {
    const Regression truth(rows, columns, spread, true, columns);
    const LinearModel model(columns);
    const Fit fit = fitting::maximizeLikelihood(model.prediction.binaryCrossEntropy(model.y), truth.data);
    EXPECT_TRUE(fit.converged()) << columns << " columns stopped by " << static_cast<int>(fit.stop());
    const NDArray distances = (model.w.value() - vectorOf(truth.weights)) / vectorOf(truth.standardErrors);
    EXPECT_LE(distances.abs().max().e<double>(0), 1e-6) << columns << " columns";
    expectClose(fit.standardErrors("w"), truth.standardErrors, 1e-6);
  }
}

TEST(Fit, AMeanLikelihoodHasTheErrorsOfTheSum) {
  const Regression truth(90, 3, 10, true, 1);
  const LinearModel model(3);
  const Variable losses = model.prediction.binaryCrossEntropy(model.y);
  const Variable prior = (model.w.square() * 1e-12).mean();
  const Variable mean = losses.mean();
  for (const Variable& loss :
       {losses.mean(), losses.mean() * 90, (-losses).mean() * -1, losses.reshape({9, 10}).mean({1}).mean(),
        losses.sum() + prior, losses.mean() + prior, (losses / 2).mean() + (losses / 2).mean()})
    expectClose(fitting::maximizeLikelihood(loss, truth.data).standardErrors("w"), truth.standardErrors, 1e-9);
  for (const Variable& loss :
       {losses.mean() + losses.sum(), losses.mean() / 2, mean + mean * 0.5, losses.reshape({9, 10}).mean({1})})
    EXPECT_THAT([&] { fitting::maximizeLikelihood(loss, truth.data); }, refusesWith("write it with sum()"));
}

TEST(Fit, ColumnsThatNearlyAgreeAreToldApart) {
  for (int seed = 1; seed <= 8; ++seed) {
    fitting::Random random(seed);
    const NDArray noise = random.normal(kDouble, {400, 60});
    const NDArray y = noise.sum({1}) + random.normal(kDouble, {400});
    std::vector<double> losses;
    for (const auto& [type, offset] : {std::pair{kDouble, 0.0}, {DataType::FLOAT32, 300.0}, {kDouble, 1e8}}) {
      LinearModel model(60, type);
      const Variable errors = model.prediction + model.graph.variable("b", NDArray(type, {})) - model.y;
      const Fit fit = fitting::minimize(errors.square(), {{"x", (noise + offset).cast(type)}, {"y", y.cast(type)}});
      EXPECT_TRUE(fit.converged()) << offset << " at seed " << seed;
      losses.push_back(fit.loss());
      EXPECT_NEAR(fit.loss() / losses[0], 1, 1e-2) << offset << " at seed " << seed;
    }
  }
}

TEST(Fit, LeavesSaddlesAndMaxima) {
  using Loss = Variable (*)(const Variable& a, const Variable& b);
  const std::vector<std::pair<Loss, double>> cases{
      {[](const Variable& a, const Variable& b) { return a.cos() + b.square(); }, -1},
      {[](const Variable& a, const Variable& b) { return (a * b - 1).square() + 1; }, 1},
      {[](const Variable& a, const Variable& b) { return (a + b - 1).square() + ((a - b).square() - 4).square() + 1; },
       1},
  };
  for (const auto& [loss, lowest] : cases) {
    Graph graph;
    const Fit fit = fitting::minimize(loss(scalarIn(graph, "a", 0), scalarIn(graph, "b", 0)));
    EXPECT_TRUE(fit.converged());
    EXPECT_NEAR(fit.loss(), lowest, 1e-12);
  }
}

TEST(Fit, ATinyStartIsLeft) {
  for (const auto& [type, start] : {std::pair{DataType::FLOAT32, 1e-4}, {kDouble, 1e-20}}) {
    Graph graph;
    const Variable w = graph.variable("w", arrayOf(type, {}, {start}));
    EXPECT_TRUE(fitting::leastSquares(w - graph.constant("", arrayOf(type, {2}, {4e6, 6e6}))).converged());
    expectClose(w.value(), {5e6}, 1e-6);
  }
}

TEST(Fit, LeastSquaresAreRightInAnyUnits) {
  for (const Long columns : {1, 3, 30}) {
    const Regression truth(80, columns, 1e16, false, 2);
    const LinearModel model(columns);
    const Fit fit = fitting::leastSquares(model.prediction - model.y, truth.data);
    EXPECT_TRUE(fit.converged());
    expectClose(model.w.value(), truth.weights, 1e-9);
    expectClose(fit.standardErrors("w"), truth.standardErrors, 1e-10);
    expectClose((fit.covariance() * NDArray::eye(kDouble, columns)).sum({0}).sqrt(), truth.standardErrors, 1e-10);
  }
}

TEST(Fit, Float32ConvergesAsFarAsItCan) {
  for (const bool logistic : {false, true}) {
    const Regression truth(300, 4, 1e3, logistic, 3);
    const LinearModel model(4, DataType::FLOAT32);
    graph::NamedArrays data;
    for (const auto& [name, array] : truth.data) data.emplace(name, array.cast(DataType::FLOAT32));
    const Fit fit = logistic ? fitting::maximizeLikelihood(model.prediction.binaryCrossEntropy(model.y).sum(), data)
                             : fitting::leastSquares(model.prediction - model.y, data);
    EXPECT_TRUE(fit.converged());
    expectClose(model.w.value(), truth.weights, 1e-4);
    expectClose(fit.standardErrors("w"), truth.standardErrors, 1e-4);
  }
}

TEST(Fit, CurvesAreFoundFromFarOff) {
  using Curve = std::function<Variable(const Variable& x, const std::vector<Variable>& b)>;
  const std::vector<std::tuple<Curve, Values, Values>> cases{
      {[](auto& x, auto& b) { return b[0] * x.pow(b[1]); }, {3e-5, 2.5}, {1, 1}},
      {[](auto& x, auto& b) { return b[0] * (1 - (-b[1] * x).exp()); }, {2e6, 0.05}, {1, 1}},
      {[](auto& x, auto& b) { return b[0] * (1 - (-b[1] * x).exp()); }, {3, 0.2}, {0, 0}},
      {[](auto& x, auto& b) { return b[0] * (b[1] / (x + b[2])).exp(); }, {0.01, 500, 40}, {1, 2000, 500}},
      {[](auto& x, auto& b) { return b[0] * (b[1] * (x - b[2])).sigmoid(); }, {70, 0.4, 12}, {10, 0.1, 5}},
      {[](auto& x, auto& b) { return (b[0] + b[1] * x) / (1 + b[2] * x * x); }, {5, -2, 0.03}, {0, 0, 0}},
  };
  for (const auto& [curve, truth, start] : cases) {
    Graph graph;
    std::vector<Variable> b;
    std::vector<Variable> exact;
    for (const Value value : start) b.push_back(graph.variable("", arrayOf(kDouble, {}, {value})));
    for (const Value value : truth) exact.push_back(graph.constant("", arrayOf(kDouble, {}, {value})));
    const Variable x = graph.constant("x", NDArray::linspace(kDouble, 0, 30, 25));
    EXPECT_TRUE(fitting::leastSquares(curve(x, b) - curve(x, exact)).converged()) << truth[0];
    for (size_t i = 0; i < b.size(); ++i) expectClose(b[i].value(), {truth[i]}, 1e-9);
  }
}

TEST(Fit, RosenbrocksValleyIsFollowedInFewAndManyDimensions) {
  for (const Long pairs : {1, 500}) {
    Graph graph;
    const Variable x = graph.variable("x", arrayOf(kDouble, {pairs}, {-1.2, 0.3, 2}));
    const Variable y = graph.variable("y", arrayOf(kDouble, {pairs}, {1}));
    const Fit fit = fitting::minimize((y - x * x).square() * 100 + (1 - x).square());
    EXPECT_TRUE(fit.converged());
    EXPECT_LT(fit.iterations(), 400);
    expectClose(x.value(), Values(pairs, 1), 1e-8);
    EXPECT_EQ(fit.variables(), (std::vector<std::string>{"x", "y"}));
  }
}

TEST(Fit, AbsoluteErrorsReachTheBestLineThroughTwoPoints) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Regression truth(41, 2, 100, false, seed);
    const Values x = valuesOf(truth.data.at("x").slice(1, 1, 1));
    const Values y = valuesOf(truth.data.at("y"));
    Value best = kInf;
    for (size_t pair = 0; pair < x.size() * x.size(); ++pair) {
      const size_t i = pair / x.size();
      const Value slope = (y[i] - y[pair % x.size()]) / (x[i] - x[pair % x.size()]);
      Value sum = 0;
      for (size_t k = 0; k < x.size(); ++k) sum += std::abs(y[i] + slope * (x[k] - x[i]) - y[k]);
      best = std::fmin(best, sum);
    }
    const LinearModel model(2);
    const Fit fit = fitting::minimize(model.prediction.absoluteError(model.y), truth.data);
    EXPECT_NEAR(fit.loss() / best, 1, 1e-9) << seed;
    EXPECT_TRUE(fit.converged()) << seed;
  }
}

TEST(Fit, SaysWhyItStopped) {
  Graph graph;
  const Variable x = scalarIn(graph, "x", 3);
  const Variable valley = x.exp() - x * 2;
  const Fit limited = fitting::minimize(valley, {}, {.maxIterations = 1});
  EXPECT_EQ(std::pair(limited.stop(), limited.iterations()), std::pair(Stop::IterationLimit, 1LL));
  const auto watch = [&](Long iteration, double loss) {
    const auto at = x.value().e<double>(0);
    EXPECT_NEAR(loss, std::exp(at) - 2 * at, 1e-12);
    return iteration < 2;
  };
  const Fit stopped = fitting::minimize(valley, {}, {.progress = watch});
  EXPECT_EQ(std::pair(stopped.stop(), stopped.iterations()), std::pair(Stop::Callback, 2LL));
  EXPECT_EQ(fitting::minimize(valley, {}, {.gradientTolerance = 100}).iterations(), 0);
  EXPECT_TRUE(fitting::minimize(valley).converged());
  EXPECT_TRUE(fitting::minimize(valley).converged()) << "from the minimum";
  EXPECT_NEAR(x.value().e<double>(0), M_LN2, 1e-14);
}

TEST(Fit, NeverCallsAFallWithoutEndOrAWrongGradientConverged) {
  const std::vector<Variable (*)(const Variable&)> losses{
      [](const Variable& x) { return x * 1; },
      [](const Variable& x) { return -x.exp(); },
      [](const Variable& x) { return -x.square(); },
      [](const Variable& x) { return x.log(); },
      [](const Variable& x) { return (x - 1).sqrt() + x; },
      [](const Variable& x) { return (x.stopGradient() - 1.1).square() * 2 - (x - 1.1).square(); },
  };
  for (size_t i = 0; i < losses.size(); ++i) {
    Graph graph;
    const Variable x = scalarIn(graph, "x", 3);
    const Fit fit = fitting::minimize(losses[i](x) + (i == 0 ? scalarIn(graph, "y", 1).square() : x * 0));
    EXPECT_FALSE(fit.converged()) << "loss " << i << " at " << x.value();
    EXPECT_TRUE(std::isfinite(fit.loss()) && std::isfinite(x.value().e<double>(0))) << "loss " << i;
  }
  Graph graph;
  const Variable x = scalarIn(graph, "x", 3);
  EXPECT_EQ(fitting::leastSquares(x.stopGradient() * 2 - x).stop(), Stop::Stalled);
}

TEST(Fit, ParametersThatTheDataCannotTellApartHaveNoErrors) {
  const Regression truth(50, 2, 1, false, 4);
  for (const bool asProduct : {false, true}) {
    for (const auto method : {fitting::leastSquares, fitting::maximizeLikelihood}) {
      LinearModel model(2);
      const Variable twin = scalarIn(model.graph, "twin", 1);
      const Variable errors = (asProduct ? model.prediction * twin : model.prediction + twin) - model.y;
      const Fit fit = method(method == fitting::leastSquares ? errors : errors.square(), truth.data, {});
      EXPECT_TRUE(fit.converged());
      EXPECT_FALSE(fit.hasCovariance());
      EXPECT_THAT([&] { fit.standardErrors("w"); }, refusesWith("the Hessian is singular"));
      EXPECT_TRUE(method(method == fitting::leastSquares ? errors : errors.square(), truth.data, {.frozen = {"twin"}})
                      .hasCovariance());
    }
  }
}

TEST(Fit, AnOpWithNoSecondDerivativeStillMinimizes) {
  Graph graph;
  const Variable x = scalarIn(graph, "x", 3);
  const Variable share = graph.constant("", NDArray::scalar(1.0)).igamma(x);
  EXPECT_TRUE(fitting::minimize((share - 0.5).square()).converged());
  EXPECT_NEAR(x.value().e<double>(0), M_LN2, 1e-9);
  EXPECT_THAT([&] { fitting::leastSquares(share - 0.5); }, refusesWith("igamma_bp has no gradient"));
}

TEST(Fit, BadInputIsNamedAndLeavesTheVariablesAlone) {
  const Regression truth(9, 2, 1, false, 5);
  LinearModel model(2);
  const Variable errors = model.prediction - model.y;
  graph::NamedArrays broken = truth.data;
  broken.at("y") = broken.at("y") * NAN;
  graph::NamedArrays extra = truth.data;
  extra.emplace("z", parse("float64[] 1"));
  const auto failing = [](Long /*iteration*/, double /*loss*/) -> bool { throw Error("from the callback"); };
  expectRefusals({
      {[&] { fitting::minimize(errors.square(), broken); }, "not finite"},
      {[&] { fitting::leastSquares(errors, broken); }, "not finite"},
      {[&] { fitting::leastSquares(model.prediction.expandDims() - model.y, truth.data); }, "with all 9 targets"},
      {[&] { fitting::leastSquares(errors); }, "the placeholder 'x' has no array"},
      {[&] { fitting::leastSquares(errors, extra); }, "no variable 'z'"},
      {[&] { fitting::leastSquares(model.y, truth.data); }, "depends on no float variable"},
      {[&] { fitting::minimize(errors > 0, truth.data); }, "needs a float type"},
      {[&] { fitting::leastSquares(errors, truth.data, {.frozen = {"w"}}); }, "are frozen"},
      {[&] { fitting::leastSquares(errors, truth.data, {.frozen = {"v"}}); }, "no variable 'v'"},
      {[&] { fitting::leastSquares(errors, truth.data, {.maxIterations = -1}); }, "cannot be -1"},
      {[&] { fitting::leastSquares(errors, truth.data, {.progress = failing}); }, "from the callback"},
      {[&] {
         fitting::leastSquares(errors, {{"x", parse("float64[0,2]")}, {"y", parse("float64[0]")}});
       },
       "no rows"},
      {[&] { fitting::leastSquares(model.graph.variable("", parse("float64[501] 1"))); }, "at most 500 parameters"},
  });
  EXPECT_TRUE(matches(model.w.value(), "float64[2] 0"));
  expectRefusals({
      {[&] { fitting::minimize(errors.square(), truth.data).covariance(); },
       "only maximizeLikelihood and leastSquares"},
      {[&] { fitting::leastSquares(model.w - 1).covariance(); }, "more residuals than parameters"},
      {[&] { fitting::leastSquares(errors, truth.data).standardErrors("x"); }, "not among the fitted"},
  });
}

}  // namespace
}  // namespace sd::test
