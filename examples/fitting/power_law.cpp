// Kepler's third law, with standard errors: period = scale * distance^power, in million km and days.
#include <sd/sdops.h>

#include <iostream>

int main() try {
  using sd::NDArray;
  const auto distances = NDArray::create<double>({6}, {57.9, 108.2, 149.6, 228.0, 778.5, 1432.0});
  const auto periods = NDArray::create<double>({6}, {88.0, 224.7, 365.2, 687.0, 4331, 10747});

  sd::graph::Graph graph;
  const auto scale = graph.variable("scale", NDArray::scalar(1.0));
  const auto power = graph.variable("power", NDArray::scalar(1.0));
  const auto predicted = scale * graph.constant("", distances).pow(power);
  const auto fit = sd::fitting::leastSquares(predicted / graph.constant("", periods) - 1);

  std::cout << "power = " << power.value().e<double>(0) << " +- " << fit.standardErrors("power").e<double>(0) << '\n';
  return fit.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
