// Finds Kepler's third law: fits period = k * distance^p to the planets by gradient descent through Pow and Pow_bp.
#include <sd/sdops.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <exception>
#include <limits>

namespace {

using sd::NDArray;

// Mercury to Neptune, from NASA's planetary fact sheets: semi-major axes in AU and sidereal periods in years.
constexpr sd::Long kPlanets = 8;
constexpr std::array<double, kPlanets> kDistances{0.3871, 0.7233, 1.0000, 1.5237, 5.2034, 9.5371, 19.1913, 30.0690};
constexpr std::array<double, kPlanets> kPeriods{0.2408, 0.6152, 1.0000, 1.8808, 11.862, 29.457, 84.011, 164.79};

void fitOrbits() {
  const NDArray distance = NDArray::create<double>({kPlanets}, kDistances);
  const sd::ops::Pow_bp powGradient;
  double k = 0.5;
  double p = 1;
  constexpr int kSteps = 2000;
  constexpr double kRate = 0.01;
  for (int step = 0; step <= kSteps; ++step) {
    const NDArray exponent = NDArray::scalar(p);
    const NDArray power = distance.pow(exponent);

    // The loss is the sum of squared relative errors, so that Mercury counts as much as Neptune.
    double loss = 0;
    double kSlope = 0;
    NDArray powerSlope(sd::DataType::DOUBLE, {kPlanets});
    for (sd::Long i = 0; i < kPlanets; ++i) {
      const double error = k * power.e<double>(i) / kPeriods[i] - 1;
      loss += error * error;
      kSlope += 2 * error * power.e<double>(i) / kPeriods[i];
      powerSlope.p(i, 2 * error * k / kPeriods[i]);
    }
    if (step % 400 == 0) std::printf("step %4d   loss %.3e   k %.4f   p %.4f\n", step, loss, k, p);

    sd::ResultSet slopes = powGradient.evaluate({&distance, &exponent, &powerSlope});
    k -= kRate * kSlope;
    p -= kRate * slopes.at(1)->e<double>(0);
  }
  std::printf("\nperiod = k * distance^p, with k = %.3f and p = %.3f\n\n", k, p);
}

/// Millions of elements a second, in the best of several runs.
template <class Work>
double throughput(sd::Long elements, Work work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 10; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  return static_cast<double>(elements) / best;
}

void reportSpeed() {
  constexpr sd::Long kLength = 1 << 22;
  const auto filled = [](double value) { return NDArray(sd::DataType::FLOAT32, {kLength}).assign(value); };
  const NDArray x = filled(1.7);
  const NDArray y = filled(2.3);
  const NDArray g = filled(0.1);
  NDArray first = filled(0);
  NDArray second = filled(0);
  const double forward = throughput(kLength, [&] { sd::ops::Pow().execute({&x, &y}, {&first}); });
  const double backward = throughput(kLength, [&] { sd::ops::Pow_bp().execute({&x, &y, &g}, {&first, &second}); });
  std::printf("instruction set: %s\nthreads: %d\n", sd::instructionSet(), sd::maxThreads());
  std::printf("throughput in float32: Pow %.0f, Pow_bp %.0f million elements a second\n", forward, backward);
}

}  // namespace

int main() try {
  fitOrbits();
  reportSpeed();
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
