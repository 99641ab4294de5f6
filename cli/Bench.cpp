#include <algorithm>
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
  const graph::Graph graph = loadModel(options);
  graph::NamedArrays feeds = completeFeeds(graph, options);
  for (auto& [name, array] : feeds) array = array.to(options.device);
  const graph::PreparedGraph prepared = graph.prepare(requestOf(graph, options));
  const auto timeOfRun = [&] {
    const Clock::time_point start = Clock::now();
    prepared.run(feeds);
    return secondsSince(start);
  };
  const double first = timeOfRun();
  timeOfRun();  // The second run packs the weights, or captures the launches on a GPU.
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
            << " ms: the median of " << times.size() << ", on "
            << (options.device.isHost() ? concatenate(maxThreads(), " threads") : concatenate(options.device))
            << ". The first took " << 1e3 * first << " ms.\n";
  printTimes(seconds, times.size());
}

}  // namespace sd::cli
