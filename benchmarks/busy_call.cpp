// Usage: busy_call WORK SECONDS SPINNERS
// Repeats a call or a graph, beside threads that spin as another library's pool does, and prints the mean and the 99th
// percentile of its microseconds.
#include <sd/sdops.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <thread>

namespace {

using Work = std::function<void()>;

sd::NDArray filled(sd::ListView<sd::Long> extents) {
  sd::NDArray array(sd::DataType::FLOAT32, extents);
  for (sd::Long i = 0; i < array.lengthOf(); ++i) array.bufferAsT<float>()[i] = 0.1F + float(i % 1009) * 0.0037F;
  return array;
}

template <class Op, sd::Long Length>
Work call() {
  return [x = filled({Length}), y = filled({Length}), z = filled({Length}), op = std::make_shared<Op>()]() mutable {
    op->execute({&x, &y}, {&z});
  };
}

Work graphWithGradient() {
  sd::graph::Graph graph;
  const sd::graph::Variable products =
      graph.placeholder("x", sd::DataType::FLOAT32) * graph.variable("w", filled({20, 5}));
  products.sum({1}).apply("sigmoid").sum().rename("loss");
  return [prepared = graph.prepare({{"loss"}, {"w"}, {"loss"}}),
          feeds = sd::graph::NamedArrays{{"x", filled({2000, 20, 1})}}] { prepared.run(feeds); };
}

void measure(const Work& work, double seconds, int spinnerCount) {
  using Clock = std::chrono::steady_clock;
  std::vector<std::jthread> spinners;
  while (std::ssize(spinners) < spinnerCount) {
    spinners.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  std::vector<double> times;
  for (Clock::time_point now = Clock::now(), start = now; now - start < std::chrono::duration<double>(seconds);) {
    work();
    const Clock::time_point before = std::exchange(now, Clock::now());
    times.push_back(std::chrono::duration<double, std::micro>(now - before).count());
  }
  std::sort(times.begin(), times.end());
  std::cout << std::reduce(times.begin(), times.end()) / double(times.size()) << ' '
            << times.at(times.size() * 99 / 100) << '\n';
}

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  const std::map<std::string, Work (*)()> works{{"Pow on 16K", call<sd::ops::Pow, 1 << 14>},
                                                {"Pow on 1M", call<sd::ops::Pow, 1 << 20>},
                                                {"add on 256K", call<sd::ops::add, 1 << 18>},
                                                {"A graph with its gradient", graphWithGradient}};
  measure(works.at(words.at(0))(), std::stod(words.at(1)), std::stoi(words.at(2)));
} catch (const std::exception& error) {
  std::cerr << "Usage: busy_call WORK SECONDS SPINNERS (" << error.what() << ")\n";
  return 2;
}
