// What the graph examples share: made-up data, gradient descent and `main`.
#pragma once

#include <sd/sdops.h>

#include <exception>
#include <iostream>
#include <random>
#include <span>

namespace example {

/// Evenly spread from `low` to `high`, and the same in every run.
inline sd::NDArray uniform(sd::DataType type, sd::ListView<sd::Long> extents, double low, double high) {
  static std::minstd_rand engine;  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  const sd::NDArray values(sd::DataType::DOUBLE, extents);
  for (double& value : std::span(values.bufferAsT<double>(), values.lengthOf())) {
    value = std::uniform_real_distribution(low, high)(engine);
  }
  return values.cast(type);
}

/// Lowers the graph's "loss" by moving one variable against its gradient.
inline void descend(const sd::graph::Graph& graph, const std::string& variable, const sd::graph::NamedArrays& feeds,
                    double rate, int steps) {
  const sd::graph::PreparedGraph prepared = graph.prepare({.outputs = {"loss"}, .gradients = {variable}});
  for (int step = 0; step <= steps; ++step) {
    const sd::graph::Results results = prepared.run(feeds);
    if (step % (steps / 4) == 0)
      std::cout << "step " << step << ": loss " << results.outputs.at("loss").e<double>(0) << '\n';
    graph[variable].value() -= results.gradients.at(variable) * rate;
  }
}

/// Runs the example; or, given a path, only saves its graph there.
inline int run(int count, char** arguments, sd::graph::Graph (*build)(), void (*show)(const sd::graph::Graph&)) try {
  sd::graph::Graph graph = build();
  graph.setLosses({"loss"});
  count > 1 ? graph.save(arguments[1]) : show(graph);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace example
