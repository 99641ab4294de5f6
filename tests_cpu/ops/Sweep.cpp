// Runs the smooth ops on every float32, and prints each one's worst error. The reference is the same op in float64,
// which the quick suite holds to MPFR. Usage: sdops_sweep [op ...]
#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>
#include <numeric>

#include "ops/cases/OpTable.h"

namespace sd::test {
namespace {

constexpr Long kBlock = 1 << 13;

/// In ULP of float32. Infinity counts as the value after the largest.
double errorOf(float actual, double exact, double least) {
  const auto bounded = [](double value) { return value > 0x1p128 ? 0x1p128 : value < -0x1p128 ? -0x1p128 : value; };
  const double size = std::abs(bounded(exact));
  const double scale = size > least ? (size < 0x1p127 ? size : 0x1p127) : least;
  const double error = std::abs(bounded(actual) - bounded(exact)) * 0x1p23 /
                       std::bit_cast<double>(std::bit_cast<uint64_t>(scale) >> 52 << 52);
  return std::isnan(actual) != std::isnan(exact) ? 1e30 : std::isnan(error) ? 0 : error;
}

bool sweep(const OpRow& row) {
  const ops::DeclarableOp& op = *ops::OpRegistrator::getInstance().getOperation(row.name);
  const double least = std::max(static_cast<double>(row.least()), 0x1p-126);
  double worst = 0;
#pragma omp parallel reduction(max : worst)
  {
    const NDArray x(DataType::FLOAT32, {kBlock});
    NDArray wide(DataType::DOUBLE, {kBlock});
    NDArray z(DataType::FLOAT32, {kBlock});
    auto* bits = static_cast<uint32_t*>(x.buffer());
    const float* actual = z.bufferAsT<float>();
    const double* exact = wide.bufferAsT<double>();
#pragma omp for schedule(dynamic, 64)
    for (Long first = 0; first < Long{1} << 32; first += kBlock) {
      std::iota(bits, bits + kBlock, static_cast<uint32_t>(first));
      wide.assign(x);
      op.execute({&x}, {&z});
      op.execute({&wide}, {&wide});
#pragma omp simd reduction(max : worst)
      for (Long i = 0; i < kBlock; ++i) {
        const double error = errorOf(actual[i], exact[i], least);
        worst = error > worst ? error : worst;
      }
    }
  }
  const bool holds = worst <= std::max(row.ulps, 0.5);
  std::cout << row.name << ": " << worst << " ULP" << (holds ? "" : ", above its bound") << '\n' << std::flush;
  return holds;
}

}  // namespace
}  // namespace sd::test

int main(int count, char** arguments) try {
  const std::vector<std::string> chosen(arguments + 1, arguments + count);
  // Each of this program's threads makes its own calls.
  sd::setMaxThreads(1);
  bool holds = true;
  for (const sd::test::OpRow& row : sd::test::opTable()) {
    if (row.slope != nullptr && (chosen.empty() || std::count(chosen.begin(), chosen.end(), row.name) > 0))
      holds = sd::test::sweep(row) && holds;
  }
  return holds ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
