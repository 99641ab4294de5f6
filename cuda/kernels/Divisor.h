#pragma once

#include <bit>
#include <cstdint>

#include "sd/Export.h"
#include "sd/ListView.h"

namespace sd::cuda {

/// Division by a fixed number, as a multiplication, an addition and a shift (Granlund and Montgomery's round-up
/// method). The addition needs a spare bit, so dividends must be below 2^31 or 2^63.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(uint64_t value) : shift_(static_cast<int>(std::bit_width(value - 1))) {
    const auto fraction = static_cast<uint64_t>((((__uint128_t{1} << shift_) - value) << 64) / value);
    wideFactor_ = fraction + 1;
    factor_ = static_cast<uint32_t>(fraction >> 32) + 1;
  }

  /// For divisors up to 2^31.
  SD_HOST_DEVICE uint32_t divide(uint32_t dividend) const {
    return (static_cast<uint32_t>((uint64_t{dividend} * factor_) >> 32) + dividend) >> shift_;
  }

  SD_HOST_DEVICE uint64_t divide(uint64_t dividend) const {
    return (static_cast<uint64_t>((__uint128_t{dividend} * wideFactor_) >> 64) + dividend) >> shift_;
  }

 private:
  uint64_t wideFactor_;
  uint32_t factor_;
  int shift_;
};

/// Splits a number into its last digit and the rest, in a radix that is the same for a whole launch.
struct Digit {
  explicit Digit(Long base) : radix(base), divisor(base) {}

  Long radix;
  Divisor divisor;

  SD_HOST_DEVICE Long takeFrom(Long& number) const {
    const auto rest = static_cast<Long>(divisor.divide(static_cast<uint64_t>(number)));
    const Long digit = number - rest * radix;
    number = rest;
    return digit;
  }
};

}  // namespace sd::cuda
