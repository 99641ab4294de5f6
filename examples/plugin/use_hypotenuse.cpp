// Once its library is loaded, an op of your own is like any other: in execCustomOp, and in a graph's gradients.
#include <NativeOps.h>
#include <dlfcn.h>
#include <sd/sdops.h>

#include <array>
#include <exception>
#include <iostream>
#include <stdexcept>

int main() try {
  if (dlopen(PLUGIN, RTLD_NOW) == nullptr) throw std::runtime_error("cannot load " PLUGIN);

  const auto x = sd::NDArray::create<float>({2}, {3, 5});
  const auto y = sd::NDArray::create<float>({2}, {4, 12});
  std::array<float, 2> z{};
  std::array<Nd4jPointer, 3> buffers{x.buffer(), y.buffer(), z.data()};
  std::array<Nd4jPointer, 2> shapes{};
  shapes.fill(const_cast<Nd4jLong*>(x.shapeInfo()));
  if (execCustomOp(nullptr, sd::ops::hashOpName("hypotenuse"), buffers.data(), shapes.data(), 2, &buffers[2],
                   shapes.data(), 1, nullptr, 0, nullptr, 0, nullptr, 0, false) != ND4J_STATUS_OK) {
    throw std::runtime_error(lastErrorMessage());
  }
  std::cout << "z  = " << z[0] << ' ' << z[1] << '\n';

  sd::graph::Graph graph;
  graph.variable("x", x).apply("hypotenuse", graph.constant("y", y)).rename("z");
  std::cout << "dx = " << graph.prepare({.gradients = {"x"}, .losses = {"z"}}).run({}).gradients.at("x") << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
