// The lane vocabulary on one value: for the GPU, for CPUs without vectors, and for loops that the compiler vectorises.
// Vector-inl.h gives the same words the same bits. Masks here are plain bool.
#if defined(SD_SCALAR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_SCALAR_INL_H
#undef SD_SCALAR_INL_H
#else
#define SD_SCALAR_INL_H
#endif

#include <array>
#include <bit>
#include <cmath>

#include "loops/lanes/Format.h"
#include "loops/lanes/Target.h"
#include "sd/ListView.h"

SD_TARGET_BEGIN

#ifdef SD_DEVICE_MATH
inline constexpr bool kIsAvx512 = false;
inline constexpr bool kIsPortable = false;
inline constexpr bool kMinFallsToSecond = true;
#else
inline constexpr bool kIsAvx512 = HWY_TARGET <= HWY_AVX3;
inline constexpr bool kIsPortable = HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128;
/// Whether `min` gives its second operand beside a NaN, and for two zeros.
inline constexpr bool kMinFallsToSecond = HWY_ARCH_X86 || kIsPortable;
#endif

template <class T>
struct Scalar {
  using Element = T;
  using Mask = bool;
  static constexpr int kLanes = 1;
  static constexpr bool kRoughEstimates = false;

  T value;

  Scalar() = default;
  template <Number U>
  SD_LANES Scalar(U number) : value(static_cast<T>(number)) {}

  SD_LANES static Scalar load(const T* source) { return *source; }
  SD_LANES static Scalar loadWidened(const float* source) { return *source; }
  SD_LANES void store(T* target) const { *target = value; }
  /// These touch only the memory of the first `count` lanes, which is at least one. The other lanes are 0.
  SD_LANES static Scalar loadFirst(const T* source, Long /*count*/) { return *source; }
  SD_LANES void storeFirst(T* target, Long /*count*/) const { *target = value; }
  /// 0, 1, 2, ...
  SD_LANES static Scalar laneNumbers() { return 0; }

  SD_LANES friend Scalar operator+(Scalar a, Scalar b) { return a.wrapping() + b.wrapping(); }
  SD_LANES friend Scalar operator-(Scalar a, Scalar b) { return a.wrapping() - b.wrapping(); }
  SD_LANES friend Scalar operator*(Scalar a, Scalar b) { return a.wrapping() * b.wrapping(); }
  SD_LANES friend Scalar operator-(Scalar a) { return -a.wrapping(); }

  SD_LANES friend bool operator==(Scalar a, Scalar b) { return a.value == b.value; }
  SD_LANES friend bool operator!=(Scalar a, Scalar b) { return a.value != b.value; }
  SD_LANES friend bool operator<(Scalar a, Scalar b) { return a.value < b.value; }
  SD_LANES friend bool operator<=(Scalar a, Scalar b) { return a.value <= b.value; }
  SD_LANES friend bool operator>(Scalar a, Scalar b) { return a.value > b.value; }
  SD_LANES friend bool operator>=(Scalar a, Scalar b) { return a.value >= b.value; }
  SD_LANES friend Scalar select(bool mask, Scalar yes, Scalar no) { return mask ? yes.value : no.value; }
  SD_LANES friend Scalar zeroWhere(bool mask, Scalar a) { return select(mask, 0, a); }

  // With a NaN, min and max give either operand.
  SD_LANES friend Scalar min(Scalar a, Scalar b) { return select(a < b, a, b); }
  SD_LANES friend Scalar max(Scalar a, Scalar b) { return select(a > b, a, b); }

  // Floats only.

  SD_LANES friend Scalar operator/(Scalar a, Scalar b) requires std::floating_point<T> { return a.value / b.value; }
  /// a * b + c, a * b - c and c - a * b, each rounded once.
  SD_LANES friend Scalar fma(Scalar a, Scalar b, Scalar c) { return std::fma(a.value, b.value, c.value); }
  SD_LANES friend Scalar fms(Scalar a, Scalar b, Scalar c) { return fma(a, b, -c); }
  SD_LANES friend Scalar fnma(Scalar a, Scalar b, Scalar c) { return fma(-a, b, c); }
  SD_LANES friend Scalar abs(Scalar a) { return std::fabs(a.value); }
  SD_LANES friend Scalar floor(Scalar a) { return std::floor(a.value); }
  SD_LANES friend Scalar sqrt(Scalar a) { return std::sqrt(a.value); }
  SD_LANES friend Scalar copySign(Scalar magnitude, Scalar sign) { return std::copysign(magnitude.value, sign.value); }

  /// 1 / a, correctly rounded where both are normal, and anything elsewhere.
  SD_LANES friend Scalar reciprocal(Scalar a) {
#ifdef __CUDA_ARCH__
    // The steps of nvcc's own division, without its branch for the ends of the range.
    if constexpr (std::is_same_v<T, float>) {
      const Scalar estimate = reciprocalEstimate(a);
      return fma(fnma(a, estimate, 1), estimate, estimate);
    }
#endif
    return Scalar(1) / a;
  }

  /// 1 / a and 1 / sqrt(a), where a and the result are far from the ends of the range: within 2^-51 in float64, and in
  /// float32 within 2^-14, or 2^-11 with kRoughEstimates. These two alone may have other bits in a Vector.
  SD_LANES friend Scalar reciprocalEstimate(Scalar a) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<T, float>) {
      float estimate;
      asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(a.value));
      return estimate;
    }
#endif
    return Scalar(1) / a;
  }

  SD_LANES friend Scalar inverseRootEstimate(Scalar a) {
#ifdef __CUDA_ARCH__
    return ::rsqrt(a.value);
#else
    return Scalar(1) / sqrt(a);
#endif
  }

  // Unsigned bits only.

  SD_LANES friend Scalar operator&(Scalar a, Scalar b) { return a.value & b.value; }
  SD_LANES friend Scalar operator|(Scalar a, Scalar b) { return a.value | b.value; }
  SD_LANES friend Scalar operator<<(Scalar a, int count) { return a.value << count; }
  SD_LANES friend Scalar operator>>(Scalar a, int count) { return a.value >> count; }

 private:
  /// Integers compute unsigned, where overflow wraps.
  SD_LANES auto wrapping() const {
    if constexpr (std::floating_point<T>) {
      return value;
    } else {
      return static_cast<std::make_unsigned_t<decltype(+value)>>(+value);
    }
  }
};

#if __CUDA_ARCH__ >= 800
/// Only where one instruction gives it: the smaller of two floats, where NaN wins and -0 is less than +0.
SD_LANES Scalar<float> minOrNan(Scalar<float> a, Scalar<float> b) {
  float smaller;
  asm("min.NaN.f32 %0, %1, %2;" : "=f"(smaller) : "f"(a.value), "f"(b.value));
  return smaller;
}
#endif

SD_LANES bool any(bool mask) { return mask; }
SD_LANES bool all(bool mask) { return mask; }

template <std::floating_point T>
SD_LANES Scalar<typename Format<T>::Bits> bitsOf(Scalar<T> a) {
  return std::bit_cast<typename Format<T>::Bits>(a.value);
}

SD_LANES Scalar<float> fromBits(Scalar<uint32_t> bits) { return std::bit_cast<float>(bits.value); }
SD_LANES Scalar<double> fromBits(Scalar<uint64_t> bits) { return std::bit_cast<double>(bits.value); }
SD_LANES Scalar<double> widen(Scalar<float> a) { return a.value; }
SD_LANES Scalar<float> narrow(Scalar<double> a) { return a.value; }

/// A two-column table, aligned so that a row takes one load.
template <class T, size_t Rows>
struct RowTable {
  struct alignas(2 * sizeof(T)) Row : Pair<T> {};

  std::array<Row, Rows> rows{};

  constexpr explicit RowTable(const std::array<T, 2 * Rows>& table) {
    for (size_t row = 0; row < Rows; ++row) rows[row] = {{table[2 * row], table[2 * row + 1]}};
  }
};

/// The row of a two-column table that the low bits of `index` name. The copy is what puts the table on a GPU.
template <const auto& Table, class Bits>
SD_LANES auto lookup(Scalar<Bits> index) {
  using V = decltype(fromBits(index));
  static constexpr RowTable<ElementOf<V>, Table.size() / 2> kCopy(Table);
  const auto row = kCopy.rows[static_cast<uint32_t>(index.value % kCopy.rows.size())];
  return Pair<V>{row.high, row.low};
}

/// Likewise for a table of one column.
template <const auto& Column, class Bits>
SD_LANES auto lookupColumn(Scalar<Bits> index) {
  static constexpr auto kCopy = Column;
  return decltype(fromBits(index))(kCopy[static_cast<uint32_t>(index.value % kCopy.size())]);
}

/// One column of a table whose rows have `Columns` numbers.
template <const auto& Table, int Column, int Columns = 2>
inline constexpr auto kTableColumn = [] {
  std::array<std::remove_cvref_t<decltype(Table[0])>, Table.size() / Columns> column{};
  for (size_t row = 0; row < column.size(); ++row) column[row] = Table[Columns * row + Column];
  return column;
}();

SD_TARGET_END

#endif
