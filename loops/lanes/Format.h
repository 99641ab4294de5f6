#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace sd {

/// The IEEE layout of float and double.
template <std::floating_point T>
struct Format {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

  static constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
  static constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr T kInfinity = std::numeric_limits<T>::infinity();
  static constexpr T kNaN = std::numeric_limits<T>::quiet_NaN();
  static constexpr T kSmallestNormal = std::numeric_limits<T>::min();
  static constexpr Bits kMantissaMask = (Bits{1} << kMantissaBits) - 1;
  static constexpr Bits kExponentMask = std::bit_cast<Bits>(kInfinity);
  static constexpr Bits kOne = std::bit_cast<Bits>(T{1});

  template <int Exponent>
  static constexpr T kPowerOfTwo = std::bit_cast<T>(static_cast<Bits>(kBias + Exponent) << kMantissaBits);

  /// From here up every float is whole, and a whole number added to it lands in the low mantissa bits.
  static constexpr T kWholeFrom = kPowerOfTwo<kMantissaBits>;
};

/// A number carried in two parts, for about twice the precision.
template <class V>
struct Pair {
  V high;
  V low;
};

template <class V>
using ElementOf = typename V::Element;

template <class V>
using FormatOf = Format<ElementOf<V>>;

template <class V>
concept FloatLanes = std::floating_point<ElementOf<V>>;

template <class V>
concept IntegerLanes = std::integral<ElementOf<V>>;

template <class T>
concept Number = std::is_arithmetic_v<T>;

}  // namespace sd
