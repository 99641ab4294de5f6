#include "ops/declarable/nn/Targets.h"

#include <cmath>

#include "libnd4j/Refuse.h"

namespace sd::ops {

std::optional<double> targetOutside(const NDArray& targets, double low, double high) {
  if (targets.isEmpty()) return std::nullopt;
  NDArray numbers = targets.detach();
  auto smallest = numbers.min().e<double>(0);
  if (std::isnan(smallest)) {
    numbers = numbers.where(numbers.isNaN().logicalNot(), 0);
    smallest = numbers.min().e<double>(0);
  }
  if (smallest < low) return smallest;
  const auto largest = numbers.max().e<double>(0);
  return largest > high ? std::optional(largest) : std::nullopt;
}

[[gnu::noinline]] void requireProbabilities(const NDArray& targets) {
  constexpr double kRounding = 1e-6;
  if (const std::optional<double> found = targetOutside(targets, -kRounding, 1 + kRounding))
    refuse("a target must be from 0 to 1, not ", *found, "; code the two classes as 0 and 1");
}

}  // namespace sd::ops
