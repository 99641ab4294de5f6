// Trains a small network to tell three species of iris apart, and tests it on every fifth flower.
//
// iris.csv has the measurements of R. A. Fisher's "The use of multiple measurements in taxonomic problems" (1936), as
// scikit-learn distributes them. Usage: iris PATH
#include <sd/sdops.h>

#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

using sd::NDArray;
constexpr sd::DataType kFloat = sd::DataType::FLOAT32;

/// A row for each flower: four lengths, and the number of its species.
NDArray readFlowers(const char* path) {
  std::ifstream file(path);
  std::string header;
  if (!std::getline(file, header)) throw std::runtime_error(std::string("cannot read ") + path);
  std::vector<float> cells;
  for (float cell = 0; file >> cell; file.ignore()) cells.push_back(cell);
  return NDArray::create<float>({std::ssize(cells)}, cells).reshape({-1, 5});
}

void classify(const NDArray& flowers) {
  const NDArray folds = flowers.reshape({-1, 5, 5});
  const NDArray training = folds.slice(1, 0, 4).reshape({-1, 5});
  const NDArray heldOut = folds.slice(1, 4, 1).squeeze();
  const auto lengthsOf = [](const NDArray& rows) { return rows.slice(1, 0, 4); };
  const auto speciesOf = [](const NDArray& rows) { return rows.slice(1, 4, 1).squeeze().cast(sd::DataType::INT32); };

  sd::fitting::Random random(1);
  const sd::graph::NamedArrays weights{{"hidden", random.uniform(kFloat, {4, 16}, -1, 1).requireGradient()},
                                       {"bias", NDArray(kFloat, {16}).requireGradient()},
                                       {"last", random.uniform(kFloat, {16, 3}, -0.5, 0.5).requireGradient()}};
  const auto logitsOf = [&](const NDArray& rows) {
    const NDArray x = (lengthsOf(rows) - lengthsOf(training).mean({0})) / lengthsOf(training).stdev({0});
    return (x.matmul(weights.at("hidden")) + weights.at("bias")).tanh().matmul(weights.at("last"));
  };
  sd::fitting::Optimizer adam(weights, sd::fitting::Rule::adam(0.01));
  for (int step = 0; step < 300; ++step) adam.step(logitsOf(training).crossEntropy(speciesOf(training)).mean());
  const NDArray right = logitsOf(heldOut).argMax({1}) == speciesOf(heldOut);
  std::cout << "Held-out accuracy: " << right.sum().e<int>(0) << " of " << right.lengthOf() << '\n';
}

}  // namespace

int main(int count, char** arguments) try {
  classify(readFlowers(count > 1 ? arguments[1] : "examples/iris.csv"));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
