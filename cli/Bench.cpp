#include <algorithm>
#include <charconv>
#include <chrono>
#include <iomanip>
#include <iostream>

#include "cli/Commands.h"
#include "libnd4j/Printable.h"
#include "libnd4j/Refuse.h"

namespace sd::cli {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

std::vector<Long> extentsIn(const std::string& text) {
  std::vector<Long> extents;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, 'x');) {
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), extents.emplace_back());
    if (error != std::errc() || *end != 0) refuse("'", text, "' is no list of extents, such as 1x128");
  }
  return extents;
}

/// Floats are ordinary numbers. Integers are 0, the one index that always fits.
NDArray sampleOf(DataType type, const std::vector<Long>& extents) {
  NDArray sample(type, extents);
  return isFloat(type) ? sample.assign(0.5) : sample;
}

graph::NamedArrays completeFeeds(const graph::Graph& graph, const Options& options) {
  graph::NamedArrays feeds = feedsOf(graph, options);
  for (const std::string& text : options.shapes) {
    const auto [input, extents] = splitAssignment(graph, text);
    if (!feeds.emplace(input.name(), sampleOf(input.dataType(), extentsIn(extents))).second)
      refuse("'", input.name(), "' is given twice");
  }
  for (const graph::Variable& input : graph.inputs()) {
    if (feeds.contains(input.name())) continue;
    std::vector<Long> extents = input.extents().value_or(std::vector<Long>());
    std::ranges::replace(extents, -1, 1);
    feeds.emplace(input.name(), sampleOf(input.dataType(), extents));
  }
  return feeds;
}

void printTimes(const std::map<std::string, double>& seconds, size_t runs) {
  std::multimap<double, std::string, std::greater<>> byTime;
  double total = 0;
  for (const auto& [op, time] : seconds) {
    byTime.emplace(time, op);
    total += time;
  }
  std::cout << "\n        ms   share  op\n";
  for (const auto& [time, op] : byTime) {
    std::cout << std::setprecision(4) << std::setw(10) << 1e3 * time / static_cast<double>(runs) << std::setprecision(1)
              << std::setw(7) << 100 * time / total << "%  " << printable(op) << '\n';
  }
}

}  // namespace

void bench(const Options& options) {
  const graph::Graph graph = graph::Graph::load(options.model);
  const graph::NamedArrays feeds = completeFeeds(graph, options);
  const graph::PreparedGraph prepared = graph.prepare(requestOf(graph, options));
  const auto timeOfRun = [&] {
    const Clock::time_point start = Clock::now();
    prepared.run(feeds);
    return secondsSince(start);
  };
  const double first = timeOfRun();
  timeOfRun();  // The second run packs the weights.
  std::vector<double> times;
  std::map<std::string, double> seconds;
  const Clock::time_point start = Clock::now();
  do {
    times.push_back(timeOfRun());
    for (const auto& [op, time] : prepared.profile(feeds)) seconds[op] += time;
  } while (secondsSince(start) < options.seconds);
  std::ranges::sort(times);

  for (const auto& [name, array] : feeds) std::cout << printable(name) << "  " << array.shape() << '\n';
  std::cout << std::fixed << std::setprecision(4) << "A run takes " << 1e3 * times[times.size() / 2]
            << " ms: the median of " << times.size() << ", on " << maxThreads() << " threads. The first took "
            << 1e3 * first << " ms.\n";
  printTimes(seconds, times.size());
}

}  // namespace sd::cli
