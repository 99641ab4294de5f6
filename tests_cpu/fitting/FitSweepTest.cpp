// Common curves and likelihoods in any units, from starts within a factor of 3, against minima that are known.
//
// Each row comes twice, with its noise added and subtracted, so the curve that made the data is the best one.
#include "fitting/Problems.h"

namespace sd::test {
namespace {

using graph::Variable;
using Parameters = const std::vector<Variable>&;

/// A curve in plain units, for x from 0 to 10.
struct SweptCurve {
  const char* name;
  Variable (*at)(const Variable& x, Parameters p);
  std::vector<double> truth;
  /// The powers of the units of x and of y that each parameter has.
  std::vector<std::array<int, 2>> units;
  /// Where x starts.
  double offset = 0;
};

#define SD_CURVE(...) [](const Variable& x, Parameters p) { return __VA_ARGS__; }

const std::vector<SweptCurve> kCurves{
    {"line", SD_CURVE(p[0] + p[1] * x), {-590, 0.3}, {{0, 1}, {-1, 1}}, 2000},
    {"parabola", SD_CURVE(p[0] + x * (p[1] + x * p[2])), {1105, -21, 0.1}, {{0, 1}, {-1, 1}, {-2, 1}}, 100},
    {"decay", SD_CURVE(p[0] * (-p[1] * x).exp() + p[2]), {5, 0.6, 1}, {{0, 1}, {-1, 0}, {0, 1}}},
    {"growth", SD_CURVE(p[0] * (p[1] * x).exp()), {0.2, 0.4}, {{0, 1}, {-1, 0}}},
    {"saturation", SD_CURVE(p[0] * (1 - (-p[1] * x).exp())), {5, 0.5}, {{0, 1}, {-1, 0}}},
    {"Michaelis-Menten", SD_CURVE(p[0] * x / (p[1] + x)), {5, 2}, {{0, 1}, {1, 0}}},
    {"rising Hill", SD_CURVE(p[0] / (1 + (p[1] / x).pow(p[2]))), {5, 3, 2}, {{0, 1}, {1, 0}, {0, 0}}},
    {"falling Hill", SD_CURVE(p[0] / (1 + (x / p[1]).pow(p[2]))), {5, 3, 0.8}, {{0, 1}, {1, 0}, {0, 0}}},
    {"broadcast decay", SD_CURVE(p[0] * (-(x / p[1]).pow(p[2])).exp()), {5, 3, 0.7}, {{0, 1}, {1, 0}, {0, 0}}},
    {"diffusion", SD_CURVE((p[0] * x).sqrt() + p[1]), {2, 1}, {{-1, 2}, {0, 1}}},
    {"Arrhenius", SD_CURVE(p[0] * (-p[1] / x).exp()), {8, 4}, {{0, 1}, {1, 0}}},
    {"logistic", SD_CURVE(p[0] / (1 + (p[1] * (p[2] - x)).exp())), {5, 1.2, 4}, {{0, 1}, {-1, 0}, {1, 0}}},
    {"Gompertz", SD_CURVE(p[0] * (-p[1] * (-p[2] * x).exp()).exp()), {5, 4, 0.6}, {{0, 1}, {0, 0}, {-1, 0}}},
    {"peak", SD_CURVE(p[0] * (((x - p[1]) / p[2]).square() * -0.5).exp()), {5, 3, 1.5}, {{0, 1}, {1, 0}, {1, 0}}},
};

struct Tally {
  int fits = 0;
  int reached = 0;

  /// `least` is the loss at the truth. A fit must reach it, or else not converge.
  void add(const fitting::Fit& fit, double least, double slack, const std::string& what) {
    const bool reaches = fit.loss() <= least + slack;
    EXPECT_TRUE(reaches || !fit.converged()) << what << " converged at " << fit.loss() << ", not " << least;
    ++fits;
    reached += static_cast<int>(reaches && fit.converged());
  }

  void expectMostReached(const std::string& what) const {
    EXPECT_GE(reached, 0.95 * fits) << what;
    std::cout << what << ": " << reached << " of " << fits << " fits reached the minimum\n";
  }
};

/// One trial's graph: a variable near each true value, and a constant at it.
struct Trial {
  Trial(const std::vector<double>& truth, Random& random) {
    for (const double value : truth) {
      const auto start = static_cast<double>(value * std::pow(3, random.uniform(-1, 1)));
      fitted.push_back(graph.variable("", NDArray::scalar(start)));
      exact.push_back(graph.constant("", NDArray::scalar(value)));
    }
  }

  NDArray valueOf(const Variable& value) const {
    return graph.prepare({.outputs = {value.name()}}).run().outputs.begin()->second;
  }

  /// The column as data of the type, and as the float64 that this is.
  std::array<Variable, 2> column(const NDArray& values, DataType type) {
    return {graph.constant("", values.cast(type)), graph.constant("", values.cast(type).cast(kDouble))};
  }

  graph::Graph graph;
  std::vector<Variable> fitted;
  std::vector<Variable> exact;
};

int sweepTrials() {
  const char* factor = std::getenv("SD_TEST_SAMPLES");
  return 12 * (factor == nullptr ? 1 : std::stoi(factor));
}

NDArray twice(const NDArray& first, const NDArray& second) { return first.concat(0, {second}); }

TEST(FitSweep, CurvesAreFoundInAnyUnitsByEachSolver) {
  constexpr Long kRows = 21;
  std::array<Tally, 3> tallies;
  for (const SweptCurve& curve : kCurves) {
    for (int seed = 0; seed < sweepTrials(); ++seed) {
      Random random(seed * 131 + std::strlen(curve.name));
      const DataType type = seed % 2 == 0 ? kDouble : kFloat;
      const std::array unit{std::pow(10, random.between(-12, 12)), std::pow(10, random.between(-12, 12))};
      std::vector<double> truth = curve.truth;
      for (size_t i = 0; i < truth.size(); ++i)
        truth[i] *= std::pow(unit[0], curve.units[i][0]) * std::pow(unit[1], curve.units[i][1]);
      for (size_t solver = 0; solver < tallies.size(); ++solver) {
        Trial trial(truth, random);
        const NDArray places = NDArray::linspace(kDouble, curve.offset, curve.offset + 10, kRows) * unit[0];
        const auto [x, exactX] = trial.column(twice(places, places), type);
        const NDArray noise = fitting::Random(seed).normal(kDouble, {kRows}, 0, 0.15 * unit[1]);
        const Variable best = curve.at(exactX, trial.exact);
        const auto [y, exactY] = trial.column(trial.valueOf(best) + twice(noise, -noise), type);
        const auto least = trial.valueOf((best - exactY).square().sum()).e<double>(0);
        const Variable errors = curve.at(x, trial.fitted) - y;
        const fitting::Fit fit = solver == 0   ? fitting::leastSquares(errors)
                                 : solver == 1 ? fitting::minimize(errors.square())
                                               : fitting::maximizeLikelihood(errors.square().mean() * (2 * kRows));
        tallies[solver].add(fit, least, 1e-7 * least,
                            testing::PrintToString(std::tuple(std::string(curve.name), seed, solver)));
      }
    }
  }
  tallies[0].expectMostReached("leastSquares");
  tallies[1].expectMostReached("minimize");
  tallies[2].expectMostReached("maximizeLikelihood");
}

/// A negative log-likelihood, and the parameters and targets that make each other best.
struct SweptLikelihood {
  const char* name;
  Variable (*at)(const Variable& x, const Variable& y, Parameters p);
  /// From x, which is positive, the unit of x, and a wobble of mean 0 that is 0 for each value of x.
  std::pair<std::vector<double>, NDArray> (*solved)(const NDArray& x, double unit, const NDArray& wobble);
};

double meanOf(const NDArray& values) { return values.mean().e<double>(0); }

#define SD_LIKELIHOOD(...) \
  []([[maybe_unused]] const Variable& x, [[maybe_unused]] const Variable& y, Parameters p) { return __VA_ARGS__; }
#define SD_SOLVED(...)                                                                         \
  [](const NDArray& x, [[maybe_unused]] double unit, [[maybe_unused]] const NDArray& wobble) { \
    return std::pair<std::vector<double>, NDArray>{__VA_ARGS__};                               \
  }

/// The shape solves a monotone equation, and the scale then follows.
std::vector<double> weibullOf(const NDArray& times, double unit) {
  const NDArray t = times / unit;
  double low = 0.01;
  double high = 100;
  for (int halving = 0; halving < 60; ++halving) {
    const double k = std::sqrt(low * high);
    (meanOf(t.pow(k) * t.log()) / meanOf(t.pow(k)) - 1 / k > meanOf(t.log()) ? high : low) = k;
  }
  return {low, std::pow(meanOf(t.pow(low)), 1 / low) * unit};
}

const std::vector<SweptLikelihood> kLikelihoods{
    {"normal", SD_LIKELIHOOD(((y - p[0]) / p[1]).square() * 0.5 + p[1].log()),
     SD_SOLVED({meanOf(x) + 100 * unit, x.stdev().e<double>(0)}, x + 100 * unit)},
    {"exponential", SD_LIKELIHOOD(p[0] * y - p[0].log()), SD_SOLVED({1 / meanOf(x)}, x)},
    {"Rayleigh", SD_LIKELIHOOD((y / p[0]).square() * 0.5 + p[0].log() * 2),
     SD_SOLVED({std::sqrt(meanOf(x.square()) / 2)}, x)},
    {"Weibull", SD_LIKELIHOOD((y / p[1]).pow(p[0]) - (p[0] / p[1]).log() - (p[0] - 1) * (y / p[1]).log()),
     SD_SOLVED(weibullOf(x, unit), x)},
    {"logistic", SD_LIKELIHOOD((p[0] + p[1] * x).binaryCrossEntropy(y)),
     SD_SOLVED({-2, 0.7 / unit}, (x * (0.7 / unit) - 2).sigmoid())},
    {"Poisson", SD_LIKELIHOOD((p[0] + p[1] * x).exp() - y * (p[0] + p[1] * x)),
     SD_SOLVED({1, 0.3 / unit}, (x * (0.3 / unit) + 1).exp() * (wobble + 1))},
    {"gamma regression", SD_LIKELIHOOD(y / (p[0] + p[1] * x) + (p[0] + p[1] * x).log()),
     SD_SOLVED({2 * unit, 0.5}, (x * 0.5 + 2 * unit) * (wobble + 1))},
};

TEST(FitSweep, LikelihoodsAreMaximizedInAnyUnits) {
  constexpr Long kRows = 30;
  Tally tally;
  for (const SweptLikelihood& likelihood : kLikelihoods) {
    for (int seed = 0; seed < 2 * sweepTrials(); ++seed) {
      Random random(seed * 137 + std::strlen(likelihood.name));
      fitting::Random arrays(seed);
      const DataType type = seed % 2 == 0 ? kDouble : kFloat;
      const double unit = std::pow(10, random.between(-12, 12));
      const NDArray places = (arrays.normal(kDouble, {kRows}, 0.7, 0.6).exp() * unit).cast(type).cast(kDouble);
      const NDArray wobble = arrays.uniform(kDouble, {kRows}, 0, 0.5);
      const auto [truth, targets] = likelihood.solved(twice(places, places), unit, twice(wobble, -wobble));
      Trial trial(truth, random);
      const auto [x, exactX] = trial.column(twice(places, places), type);
      const auto [y, exactY] = trial.column(targets, type);
      const auto least = trial.valueOf(likelihood.at(exactX, exactY, trial.exact).sum()).e<double>(0);
      const fitting::Fit fit = fitting::maximizeLikelihood(likelihood.at(x, y, trial.fitted));
      tally.add(fit, least, 1e-7, testing::PrintToString(std::pair(std::string(likelihood.name), seed)));
      EXPECT_EQ(fit.hasCovariance(), fit.converged()) << likelihood.name << ' ' << seed;
    }
  }
  tally.expectMostReached("likelihoods");
}

}  // namespace
}  // namespace sd::test
