// The oracle: MPFR numbers with far more digits and range than any element type.
#pragma once

#include <cmath>
#include <cstdint>  // before mpfr.h, which declares more when it sees this
// clang-format off
#include <mpfr.h>
// clang-format on

#include "support/Values.h"

namespace sd::test {

class Exact {
 public:
  static constexpr int kDigits = 192;

  Exact(Value value = 0) {
    mpfr_init2(number_, kDigits);
    mpfr_set_ld(number_, value, MPFR_RNDN);
  }
  Exact(const Exact& other) : Exact() { *this = other; }
  Exact& operator=(const Exact& other) {
    if (this != &other) mpfr_set(number_, other.number_, MPFR_RNDN);
    return *this;
  }
  ~Exact() { mpfr_clear(number_); }

  /// Rounded to 64 digits, the last one set if any were lost, so that rounding again to an element type is correct.
  /// This moves an error in float64 ULP by at most 2^-11.
  Value value() const {
    const Value down = mpfr_get_ld(number_, MPFR_RNDZ);
    const Value up = mpfr_get_ld(number_, MPFR_RNDA);
    int exponent = 0;
    return down == up || std::fmod(std::ldexp(std::frexp(down, &exponent), 64), 2) != 0 ? down : up;
  }

  /// Applies an MPFR function, such as mpfr_pow.
  template <class Function, class... Operands>
  static Exact of(Function function, const Operands&... operands) {
    Exact result;
    function(result.number_, Exact(operands).number_..., MPFR_RNDN);
    return result;
  }

  friend Exact operator+(const Exact& a, const Exact& b) { return of(mpfr_add, a, b); }
  friend Exact operator-(const Exact& a, const Exact& b) { return of(mpfr_sub, a, b); }
  friend Exact operator*(const Exact& a, const Exact& b) { return of(mpfr_mul, a, b); }
  friend Exact operator/(const Exact& a, const Exact& b) { return of(mpfr_div, a, b); }

 private:
  mpfr_t number_;
};

}  // namespace sd::test
