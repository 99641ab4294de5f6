// Fits that could converge to a wrong answer, or give wrong errors.
#include "fitting/Problems.h"

namespace sd::test {
namespace {

using fitting::Fit;
using fitting::Stop;
using graph::Graph;
using graph::Variable;

NDArray noiseOf(Long rows) { return (NDArray::arange(kDouble, 0, static_cast<double>(rows)).square() * 0.7 + 1).sin(); }

/// A graph whose variables are float64 numbers.
struct Sketch : Graph {
  Variable number(const char* name, double start, DataType type = kDouble) {
    return variable(name, NDArray::scalar(start).cast(type));
  }
  Variable column(const NDArray& values) { return constant("", values); }
  double valueOf(const char* name) const { return (*this)[name].value().e<double>(0); }
};

using Solver = Fit (*)(const Variable& residuals);
const std::array<Solver, 2> kBothSolvers{[](const Variable& errors) { return fitting::leastSquares(errors); },
                                         [](const Variable& errors) { return fitting::minimize(errors.square()); }};

TEST(FitTrust, NarrowDataGivesTheFitOfItsValuesInFloat64) {
  const NDArray days = NDArray::arange(kDouble, 2'460'000, 2'460'100);
  const NDArray y = ((days - 2'460'000) * 0.01 + noiseOf(100) * 0.1).cast(kFloat);
  const NDArray centred = days - days.mean();
  const auto slope = ((centred * y.cast(kDouble)).sum() / centred.square().sum()).e<double>(0);
  for (const Solver solver : kBothSolvers) {
    Sketch sketch;
    const Variable line = sketch.number("a", 0) + sketch.number("b", 0) * sketch.column(days.cast(kFloat));
    EXPECT_TRUE(solver(line - sketch.column(y)).converged());
    EXPECT_NEAR(sketch.valueOf("b") / slope, 1, 1e-6);
  }
}

TEST(FitTrust, AFloat32LogisticRegressionOnYearsReachesItsMinimum) {
  const NDArray years = NDArray::arange(kDouble, 2000, 2025).expandDims();
  const NDArray y = ((years.squeeze() - 2012).abs() > 6).cast(kDouble) * 0.6 + 0.2;
  const LinearModel model(3, kFloat);
  const Fit fit = fitting::maximizeLikelihood(
      model.prediction.binaryCrossEntropy(model.y),
      {{"x", years.pow(0).concat(1, {years, years.square()}).cast(kFloat)}, {"y", y.cast(kFloat)}});
  EXPECT_TRUE(fit.converged() && fit.hasCovariance());
  EXPECT_NEAR(fit.loss(), 13.7046, 1e-4);
}

TEST(FitTrust, VariablesThatCannotHoldTheMinimumHaveNotConverged) {
  const NDArray seconds = NDArray::arange(kDouble, 1.7e9, 1.7e9 + 100);
  Sketch sketch;
  const Variable line = sketch.number("a", 0, kFloat) + sketch.number("b", 0, kFloat) * sketch.column(seconds);
  const Fit fit = fitting::leastSquares(line - sketch.column((seconds - 1.7e9) * 0.37 + noiseOf(100) * 0.1));
  EXPECT_EQ(fit.stop(), Stop::Stalled);
  EXPECT_THAT([&] { fit.covariance(); }, refusesWith("make them float64"));
  const Variable narrow = sketch.number("c", 1, DataType::HALF);
  EXPECT_THAT([&] { fitting::leastSquares(narrow.cast(kDouble) - 1e6); }, refusesWith("float16 cannot hold"));
  EXPECT_EQ(sketch.valueOf("c"), 1);
}

/// Each row comes twice, with its noise added and subtracted, so the least loss is that of the noise.
TEST(FitTrust, AColumnOfUnixTimesIsFittedAtEverySize) {
  for (const Long columns : {200, 201, 520}) {
    const Long rows = columns + 50;
    fitting::Random random(columns);
    const NDArray times = NDArray::arange(kDouble, 0, static_cast<double>(rows)).expandDims() * 3600 + 1.7e9;
    const NDArray half = times.pow(0).concat(1, {times, random.normal(kDouble, {rows, columns - 2})}).cast(kFloat);
    const NDArray exact = half.slice(1, 2, columns - 2).cast(kDouble).sum({1}) +
                          (half.slice(1, 1, 1).cast(kDouble).squeeze() - 1.7e9) * 1e-5;
    const NDArray noise = noiseOf(rows);
    const LinearModel model(columns, kFloat);
    const Fit fit = fitting::minimize(
        (model.prediction - model.y).square(),
        {{"x", half.concat(0, {half})}, {"y", (exact + noise).concat(0, {exact - noise}).cast(kFloat)}});
    EXPECT_TRUE(fit.converged()) << columns;
    EXPECT_NEAR(fit.loss() / (2 * noise.square().sum().e<double>(0)), 1, 1e-5) << columns;
  }
}

TEST(FitTrust, ARowThatDoesNotDependOnAParameterAddsNoSlope) {
  using Curve = Variable (*)(const Variable& x, const Variable& c);
  const std::vector<std::tuple<Curve, double, double>> cases{
      {[](auto& x, auto& c) { return (x / c).pow(0.7); }, -0.7 * std::pow(2, -1.7), 1.19 * std::pow(2, -2.7)},
      {[](auto& x, auto& c) { return (x * c).sqrt(); }, 0.5 / M_SQRT2, -0.125 / M_SQRT2},
      {[](auto& x, auto& c) { return (x * 2).pow(c).sqrt(); }, M_LN2, M_LN2 * M_LN2 / 2},
      {[](auto& x, auto& c) { return (-c / x).exp().sqrt(); }, -0.5 / M_E, 0.25 / M_E},
      {[](auto& x, auto& c) { return 1 / (1 + c / x); }, -1.0 / 9, 2.0 / 27},
  };
  for (const auto& [curve, slope, curvature] : cases) {
    Sketch sketch;
    const Variable c = sketch.number("c", 2);
    const Variable y = curve(sketch.column(vectorOf({0, 1})), c);
    y.differentiate(c).rename("slope");
    y.hessian(c).rename("curvature");
    const graph::NamedArrays found = sketch.prepare({.outputs = {"slope", "curvature"}}).run().outputs;
    expectClose(found.at("slope"), {slope}, 1e-14);
    expectClose(found.at("curvature"), {curvature}, 1e-14);
  }
  const NDArray c = parse("float32[] 2").requireGradient();
  (parse("float32[2] 0 1") / c).pow(0.7).sum().backward();
  expectClose(c.gradient(), {-0.21545}, 1e-4);
}

TEST(FitTrust, RowsFarOutAndStartsFarOffAreFitted) {
  using Curve = Variable (*)(const Variable& x, const Variable& a, const Variable& k);
  const std::vector<std::tuple<Curve, double, std::array<double, 2>, std::array<double, 2>>> cases{
      {[](auto& x, auto& a, auto& k) { return a * (k * x).exp(); }, 40, {2, 0.1}, {1, 1}},
      {[](auto& x, auto& a, auto& k) { return a * (k * x).exp(); }, 40, {300, -0.1}, {1, 1}},
      {[](auto& x, auto& a, auto& k) { return a / (1 + (k * (x - 50)).exp()); }, 2000, {5, 0.05}, {3, 1}},
      {[](auto& x, auto& a, auto& k) { return a * (1 - (-k * x).exp()); }, 5000, {7, 1e-3}, {1, 1}},
  };
  for (const auto& [curve, end, truth, start] : cases) {
    for (const Solver solver : kBothSolvers) {
      Sketch sketch;
      const Variable x = sketch.column(NDArray::linspace(kDouble, 0, end, 81));
      const Variable y = curve(x, sketch.column(NDArray::scalar(truth[0])), sketch.column(NDArray::scalar(truth[1])));
      const Fit fit = solver(curve(x, sketch.number("a", start[0]), sketch.number("k", start[1])) - y);
      EXPECT_TRUE(fit.converged()) << truth[0] << " by " << (solver == kBothSolvers[0]);
      EXPECT_NEAR(sketch.valueOf("k") / truth[1], 1, 1e-7) << truth[0];
    }
  }
}

TEST(FitTrust, ARowOfZerosMayMeetAnInfiniteSlope) {
  const NDArray x = parse("float64[4,2] 0 0 1 0 0 1 1 1");
  const NDArray y = x.matmul(vectorOf({4, 5})).sqrt();
  for (const Solver solver : kBothSolvers) {
    Sketch sketch;
    const Variable w = sketch.variable("w", vectorOf({2, 9}));
    const Variable errors = sketch.column(x).matmul(w).sqrt().tile({2}) - sketch.column((y + 0.1).concat(0, {y - 0.1}));
    EXPECT_TRUE(solver(errors).converged());
    expectClose(w.value(), {4, 5}, 1e-7);
  }
}

TEST(FitTrust, AWeibullRowMayBeCensoredAtZero) {
  std::vector<Values> found;
  for (const Values& censored : {Values{5}, Values{5, 0}}) {
    Sketch sketch;
    const Variable shape = sketch.number("shape", 0.5);
    const Variable scale = sketch.number("scale", 1);
    const Variable failures = sketch.column(vectorOf({0.01, 0.2, 0.5, 3, 9, 30})) / scale;
    const Fit fit =
        fitting::maximizeLikelihood((failures.pow(shape) - (shape / scale).log() - (shape - 1) * failures.log()).sum() +
                                    (sketch.column(vectorOf(censored)) / scale).pow(shape).sum());
    found.push_back(valuesOf(fit.covariance()));
    expectClose(fit.covariance(), found[0], 1e-7);
  }
}

TEST(FitTrust, LabelsOutsideZeroToOneAreRefusedEverywhere) {
  for (const auto& [labels, found] : {std::pair{"-1 1", "not -1"}, {"1 2", "not 2"}, {"0 1 9 nan", "not 9"}}) {
    const LinearModel model(1);
    const NDArray y = parse(std::string("float64[4] ") + labels);
    const graph::NamedArrays data{{"x", parse("float64[4,1] 1 2 3 4")}, {"y", y}};
    const Variable loss = model.prediction.binaryCrossEntropy(model.y).mean();
    expectRefusals({
        {[&] { fitting::maximizeLikelihood(loss, data); }, found},
        {[&] { fitting::Optimizer(loss, {}).step(data); }, found},
        {[&] { model.graph.prepare({.gradients = {"w"}, .losses = {loss.name()}}).run(data); }, found},
        {[&] { y.binaryCrossEntropy(y); }, found},
        {[&] { y.binaryCrossEntropy(y.cast(DataType::INT8)); }, found},
    });
  }
  EXPECT_THAT([] { parse("float32[2] 0").crossEntropy(parse("float32[2] -1 1")); }, refusesWith("cannot be -1"));
}

TEST(FitTrust, ALikelihoodThatIsAveragedByHandHasNoErrors) {
  const Regression truth(90, 3, 10, true, 1);
  LinearModel model(3);
  const Variable losses = model.prediction.binaryCrossEntropy(model.y);
  const Variable ones = model.y * 0 + 1;
  for (const Variable& loss :
       {losses.sum() / 90, losses.sum() * (1.0 / 90), losses / 90, losses.sum() / losses.elementCount().cast(kDouble),
        losses.sum() / 90 + model.w.square().sum() * 1e-9, (losses * ones).sum() / ones.sum(), losses.sum() / 180,

        model.prediction.reshape({30, 3}).binaryCrossEntropy(model.y.reshape({30, 3})).sum() / 30}) {
    const Fit fit = fitting::maximizeLikelihood(loss, truth.data);
    EXPECT_TRUE(fit.converged());
    EXPECT_THAT([&] { fit.standardErrors("w"); }, refusesWith("mean()"));
  }
  const NDArray errors = fitting::maximizeLikelihood(losses.sum() / 4, truth.data).standardErrors("w");
  expectClose(errors / 2, truth.standardErrors, 1e-9);
}

TEST(FitTrust, AColumnMayBeCentredInsideALikelihood) {
  const NDArray x = NDArray::arange(kDouble, 0, 40);
  const NDArray y = (x * 0.05 + noiseOf(40) * 0.3).exp().round();
  std::vector<Values> errors;
  for (const bool inside : {false, true}) {
    Sketch sketch;
    const Variable given = sketch.column(inside ? x : x - x.mean());
    const Variable logRate = sketch.number("a", 0) + sketch.number("b", 0) * (inside ? given - given.mean() : given);
    const Variable loss = (sketch.column(y) * (-logRate).exp() + logRate).sum();
    errors.push_back(valuesOf(fitting::maximizeLikelihood(loss).covariance()));
  }
  EXPECT_NEAR(errors[1][3] / errors[0][3], 1, 1e-9);
}

TEST(FitTrust, OnlyAFitThatConvergedHasErrors) {
  const Regression truth(50, 3, 1, true, 2);
  const LinearModel model(3);
  const Variable loss = model.prediction.binaryCrossEntropy(model.y);
  const graph::NamedArrays none{{"x", parse("float64[0,3]")}, {"y", parse("float64[0]")}};
  const auto stops = [](Long /*iteration*/, double /*loss*/) { return false; };
  expectRefusals({
      {[&] { fitting::maximizeLikelihood(loss, truth.data, {.maxIterations = 1}).covariance(); }, "was stopped"},
      {[&] { fitting::leastSquares(loss, truth.data, {.progress = stops}).covariance(); }, "was stopped"},
      {[&] { fitting::maximizeLikelihood(loss.sum(), none); }, "no rows"},
      {[&] { fitting::minimize(loss.mean() + model.w.square().sum(), none); }, "no rows"},
  });
}

TEST(FitTrust, SeparatedClassesDoNotConverge) {
  const NDArray index = NDArray::arange(kDouble, 0, 60);
  const NDArray group = (index < 10).cast(kDouble);
  const NDArray mixed = (noiseOf(60) > 0).cast(kDouble);
  const NDArray x = (index * 1.3).cos();
  const std::vector<std::pair<NDArray, NDArray>> cases{{group, mixed.maximum(group)},
                                                       {group, mixed * (1 - group)},
                                                       {1 - group, mixed.maximum(group)},
                                                       {index, (index > 20).cast(kDouble)}};
  for (size_t i = 0; i < 2 * cases.size(); ++i) {
    const auto& [column, y] = cases[i / 2];
    const LinearModel model(3);
    const Variable loss = i % 2 == 0 ? model.prediction.binaryCrossEntropy(model.y)
                                     : (model.prediction.exp() + 1).log() - model.y * model.prediction;
    const Fit fit = fitting::maximizeLikelihood(loss, {{"x", x.pow(0).stack(1, {x, column})}, {"y", y}});
    EXPECT_FALSE(fit.converged() || fit.hasCovariance()) << "case " << i << " at " << model.w.value();
  }
}

TEST(FitTrust, LevelGroundThatIsAMinimumConverges) {
  using Loss = Variable (*)(const Variable& a, const Variable& b);
  const std::vector<Loss> losses{
      [](auto& a, auto& b) { return (5 - a).relu().square() + b.square(); },
      [](auto& a, auto& b) { return a.square() + (b - 1).square() + 3; },
      [](auto& a, auto& b) { return a * 0 + (b - 1).square() + 3; },
      [](auto& a, auto& b) { return (a - 1).pow(4) + b.pow(4) + 1; },
  };
  for (size_t i = 0; i < losses.size(); ++i) {
    Sketch sketch;
    EXPECT_TRUE(fitting::minimize(losses[i](sketch.number("a", 2), sketch.number("b", 2))).converged()) << i;
  }
}

/// Each row comes three times, with its noise added, subtracted and left out, so the truth gives each median.
TEST(FitTrust, AKinkPassesOnlyIfItIsTheMinimum) {
  int converged = 0;
  for (const Long columns : {3, 10, 30, 60, 90}) {
    fitting::Random random(columns);
    const NDArray x = random.normal(kDouble, {2 * columns, columns});
    const NDArray noise = random.normal(kDouble, {2 * columns});
    const NDArray y = x.sum({1});
    const LinearModel model(columns);
    const Fit fit = fitting::minimize(model.prediction.absoluteError(model.y),
                                      {{"x", x.tile({3, 1})}, {"y", y.concat(0, {y + noise, y - noise})}});
    EXPECT_TRUE(!fit.converged() || fit.loss() < 2.000001 * noise.norm1().e<double>(0)) << columns;
    converged += static_cast<int>(fit.converged());
  }
  EXPECT_GE(converged, 3);
}

TEST(FitTrust, PartsThatStartAlikeAreToldApart) {
  const NDArray x = NDArray::linspace(kDouble, 0, 10, 80);
  for (const Solver solver : kBothSolvers) {
    Sketch sum;
    const Variable decays = (-sum.variable("k", vectorOf({1, 1, 1})) * sum.column(x.expandDims())).exp();
    const Fit fit = solver(decays.matmul(sum.variable("a", vectorOf({1, 1, 1}))) -
                           sum.column((x * -3).exp() * 3 + (x * -0.8).exp() * 2 + (x * -0.1).exp()));
    EXPECT_TRUE(fit.converged());
    EXPECT_LT(fit.loss(), 1e-15);
    Sketch peak;
    solver((-(peak.column(x + 45) - peak.number("m", 50)).square()).exp() -
           peak.column((-(x - 3.5).square()).exp() + (-(x - 6.5).square()).exp()));
    EXPECT_NEAR(std::abs(peak.valueOf("m") - 50), 1.5, 0.1);
  }
}

TEST(FitTrust, AStartWithNoSlopeAndNoCurvatureIsLeft) {
  using Curve = Variable (*)(const Variable& x, const Variable& a, const Variable& b, const Variable& c);
  const NDArray x = NDArray::linspace(kDouble, 0, 10, 80);
  const std::vector<std::pair<Curve, NDArray>> cases{
      {[](auto& t, auto& a, auto& b, auto& c) { return a * b * c * t; }, x * 2},
      {[](auto& t, auto& a, auto& b, auto&) { return a * (1 - (-b * t).exp()).square(); },
       (1 - (x * -0.5).exp()).square() * 3},
      {[](auto& t, auto& a, auto&, auto&) { return a.abs() * t; }, x * 2},
  };
  for (const auto& [curve, y] : cases) {
    for (const Solver solver : kBothSolvers) {
      Sketch sketch;
      const Variable predicted =
          curve(sketch.column(x), sketch.number("a", 0), sketch.number("b", 0), sketch.number("c", 0));
      EXPECT_LT(solver(predicted - sketch.column(y)).loss(), 1e-15);
    }
  }
  EXPECT_FALSE(fitting::minimize(-Sketch().number("a", 0).square().square()).converged());
}

/// The gamma likelihood falls without bound beyond the poles of lgamma.
TEST(FitTrust, AShapeStaysPositive) {
  const NDArray y = (noiseOf(60) * 0.8).exp() * 6;
  for (const double start : {1.2, 3.0, 9.0}) {
    Sketch sketch;
    const Variable k = sketch.number("k", start);
    const Variable scaled = sketch.column(y) / sketch.number("s", 2);
    EXPECT_TRUE(fitting::maximizeLikelihood(scaled - k * scaled.log() + k.lgamma()).converged());
    EXPECT_NEAR(sketch.valueOf("k") * sketch.valueOf("s"), y.mean().e<double>(0), 1e-6);
  }
}

TEST(FitTrust, APeakThatRunsOffHasNotConverged) {
  const NDArray x = NDArray::linspace(kDouble, 0, 10, 80);
  Sketch sketch;
  const Variable away = (sketch.column(x) - sketch.number("m", 13)) / sketch.number("s", 1);
  const Fit fit = fitting::leastSquares(sketch.number("a", 4) / (1 + away.square()) -
                                        sketch.column(4 / (1 + (x - 5).square()) + noiseOf(80) * 0.05));
  EXPECT_EQ(fit.converged(), fit.loss() < 0.11) << fit.loss();
}

TEST(FitTrust, TheLossAndTheErrorsAreThoseOfTheRoundedVariables) {
  Sketch sketch;
  const NDArray times = noiseOf(80) + 1.7e9 + 50;
  const Fit fit = fitting::leastSquares(sketch.number("m", 1.7e9, kFloat).cast(kDouble) - sketch.column(times));
  EXPECT_NEAR(fit.loss() / (times - 1.7e9).square().sum().e<double>(0), 1, 1e-9);
  EXPECT_NEAR(fit.standardErrors("m").e<double>(0), 50, 0.5);
}

TEST(FitTrust, AnAverageByHandShowsBehindAVarianceOrAMask) {
  Sketch sketch;
  const Variable squares = (sketch.column(noiseOf(50)) - sketch.number("m", 1)).square();
  const Variable s = sketch.number("s", 1);
  const Variable total = squares.sum() / (2 * s.square()) + 50 * s.log();
  const Variable masked = squares * sketch.column((NDArray::arange(kDouble, 0, 50) < 20).cast(kDouble));
  EXPECT_TRUE(fitting::maximizeLikelihood(total).hasCovariance());
  EXPECT_THAT([&] { fitting::maximizeLikelihood(squares.mean(), {}, {.weights = NDArray::scalar(2.0)}); },
              refusesWith("before its sum() or mean()"));
  for (const Variable& loss : {total / 50, squares.sum() / 50 / (2 * s.square()) + s.log(), masked.sum() / 20})
    EXPECT_THAT([&] { fitting::maximizeLikelihood(loss).covariance(); }, refusesWith("mean()"));
}

TEST(FitTrust, ASaddleIsLeftAtEverySize) {
  for (const Long size : {3, 300}) {
    Sketch sketch;
    const Variable product =
        sketch.variable("u", NDArray(kDouble, {size, 1})) * sketch.variable("v", NDArray(kDouble, {size}));
    const Fit fit =
        fitting::minimize((product - sketch.column(noiseOf(size).expandDims() * noiseOf(size))).square().sum() + 1);
    EXPECT_NEAR(fit.loss(), 1, 1e-9) << size;
  }
}

TEST(FitTrust, RowsWithAWeightOfZeroAreNoObservations) {
  const Regression kept(20, 3, 1, false, 6);
  const graph::NamedArrays data{{"x", kept.data.at("x").concat(0, {parse("float64[70,3] 1 2 3 4")})},
                                {"y", kept.data.at("y").concat(0, {parse("float64[70] 9 -9")})}};
  const NDArray weights = (NDArray::arange(kDouble, 0, 90) < 20).cast(kDouble) * 4;
  LinearModel model(3);
  const Variable errors = model.prediction - model.y;
  const Variable inGraph = model.graph.constant("", weights);
  for (const Fit& fit :
       {fitting::leastSquares(errors, data, {.weights = weights}),
        fitting::leastSquares(errors, data, {.weights = inGraph}), fitting::leastSquares(errors * inGraph.sqrt(), data),
        fitting::leastSquares(errors.where(inGraph > 0, 0), data)})
    expectClose(fit.standardErrors("w"), kept.standardErrors, 1e-10);
  fitting::minimize(errors.square(), data, {.weights = weights});
  expectClose(model.w.value(), kept.weights, 1e-7);
  expectRefusals({
      {[&] { fitting::leastSquares(errors, data, {.weights = -weights}); }, "a weight is negative"},
      {[&] { fitting::leastSquares(errors, data, {.weights = weights * 0}); }, "no residuals with a weight"},
      {[&] { fitting::leastSquares(errors, data, {.weights = weights.expandDims()}); }, "a weight for each term"},
      {[&] { fitting::leastSquares(errors, data, {.weights = errors.abs()}); }, "must not depend"},
  });
}

TEST(FitTrust, WideProblemsHaveTheErrorsOfNarrowOnes) {
  for (const bool logistic : {false, true}) {
    const Regression truth(900, 80, 1e6, logistic, 7);
    const LinearModel model(80);
    model.w.setValue(vectorOf(truth.weights) * 2);
    const Fit fit = logistic ? fitting::maximizeLikelihood(model.prediction.binaryCrossEntropy(model.y), truth.data)
                             : fitting::leastSquares((model.prediction - model.y).asinh().sinh(), truth.data);
    expectClose(fit.standardErrors("w"), truth.standardErrors, 1e-6);
    const Variable twin = Graph(model.graph).variable("twin", NDArray::scalar(1.0));
    const Fit singular = fitting::leastSquares(model.prediction + twin - model.y, truth.data);
    EXPECT_TRUE(singular.converged() && !singular.hasCovariance());
  }
}

/// A matrix of weights on either side of the data, against the Hessian that a graph gives.
TEST(FitTrust, ProductsWithMatricesHaveTheirExactHessian) {
  fitting::Random random(8);
  const NDArray x = random.normal(kDouble, {40, 3});
  const NDArray y = random.uniform(kDouble, {40, 2});
  for (const bool onTheLeft : {false, true}) {
    Sketch sketch;
    const Variable w = sketch.variable("w", onTheLeft ? NDArray(kDouble, {2, 3}) : NDArray(kDouble, {3, 2}));
    const Variable logits = onTheLeft ? w.matmul(sketch.column(x.transpose())).transpose() : sketch.column(x).matmul(w);
    const Variable loss = logits.binaryCrossEntropy(sketch.column(y)).sum();
    const NDArray covariance = fitting::maximizeLikelihood(loss).covariance();
    const NDArray hessian = sketch.prepare({.outputs = {loss.hessian(w).name()}}).run().outputs.begin()->second;
    EXPECT_LT((covariance.matmul(hessian) - NDArray::eye(kDouble, 6)).abs().max().e<double>(0), 1e-7);
  }
}

}  // namespace
}  // namespace sd::test
