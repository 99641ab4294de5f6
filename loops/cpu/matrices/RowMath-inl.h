// Arithmetic on the rows of padded matrices. A stretch of a row grows at both ends to whole vectors, so the elements
// just outside it must be zeros or of no use.
#if defined(SD_ROW_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ROW_MATH_INL_H
#undef SD_ROW_MATH_INL_H
#else
#define SD_ROW_MATH_INL_H
#endif

#include <cmath>

#include "loops/cpu/matrices/Matrix.h"
#include "loops/cpu/products/Tile-inl.h"

SD_TARGET_BEGIN

using cpu::kLeafSize;
using cpu::kRowGroup;
using cpu::Matrix;
using cpu::Workspace;

/// A range of columns, and those that share its vectors.
template <class T>
struct Stretch {
  static constexpr Long kLanes = Register<T>::kLanes;

  SD_LANES Stretch(Long from, Long to) : first(from & -kLanes), end(to) {}

  Long first;
  Long end;

  /// Calls `visit(column)` for each vector.
  template <class Visit>
  SD_LANES void forEach(Visit visit) const {
    for (Long column = first; column < end; column += kLanes) visit(column);
  }
};

template <class T>
SD_LANES Register<T> vectorAt(const T* elements) {
  return Register<T>::load(elements);
}

template <class T>
SD_LANES void copyRow(T* target, const T* source, Stretch<T> part) {
  part.forEach([=](Long at) SD_LAMBDA { vectorAt(source + at).store(target + at); });
}

template <class T>
SD_LANES void scaleRow(T* row, T factor, Stretch<T> part) {
  part.forEach([=](Long at) SD_LAMBDA { (vectorAt(row + at) * factor).store(row + at); });
}

template <class T>
SD_LANES void divideRow(T* row, T divisor, Stretch<T> part) {
  part.forEach([=](Long at) SD_LAMBDA { (vectorAt(row + at) / divisor).store(row + at); });
}

/// row += factor other.
template <class T>
SD_LANES void addRow(T* row, T factor, const T* other, Stretch<T> part) {
  const Register<T> lanes = factor;
  part.forEach([&](Long at)
                   SD_LAMBDA { plusProduct(vectorAt(row + at), lanes, vectorAt(other + at)).store(row + at); });
}

/// row += the sum of factors[i] others[i], over a group of rows.
template <class T>
SD_LANES void addGroup(T* row, const std::array<T, kRowGroup>& factors, Matrix<T> others, Stretch<T> part) {
  Register<T> lanes[kRowGroup];  // NOLINT(modernize-avoid-c-arrays): as in VectorMask
  SD_EACH(i, kRowGroup) lanes[i] = factors[i];
  part.forEach([&](Long at) SD_LAMBDA {
    Register<T> sum = vectorAt(row + at);
    SD_EACH(i, kRowGroup) sum = plusProduct(sum, lanes[i], vectorAt(others[i] + at));
    sum.store(row + at);
  });
}

/// The dot products of `other` with `Count` rows, whose vectors come from `rowAt(i, column)`.
template <int Count, class T, class RowAt>
SD_LANES std::array<T, Count> dotsWith(const T* other, Stretch<T> part, RowAt rowAt) {
  Register<T> sums[Count];  // NOLINT(modernize-avoid-c-arrays)
  SD_EACH(i, Count) sums[i] = 0;
  part.forEach([&](Long at) SD_LAMBDA {
    const Register<T> lanes = vectorAt(other + at);
    SD_EACH(i, Count) sums[i] = plusProduct(sums[i], lanes, rowAt(i, at));
  });
  std::array<T, Count> dots;
  SD_EACH(i, Count) dots[i] = sumOfLanes(sums[i]);
  return dots;
}

template <class T>
SD_LANES T dotOf(const T* a, const T* b, Stretch<T> part) {
  return dotsWith<1>(a, part, [=](int /*row*/, Long at) SD_LAMBDA { return vectorAt(b + at); })[0];
}

/// NaN if an element is not finite.
template <class T>
T largestMagnitude(const Matrix<T>& matrix, Stretch<T> part) {
  using V = Register<T>;
  V largest = 0;
  V invalid = 0;
  for (Long row = 0; row < matrix.rows; ++row) {
    part.forEach([&](Long at) SD_LAMBDA {
      const V magnitude = abs(vectorAt(matrix[row] + at));
      largest = max(largest, magnitude);
      invalid = invalid + magnitude * 0;
    });
  }
  return foldLanes(largest, [](V a, V b) SD_LAMBDA { return max(a, b); }) + sumOfLanes(invalid);
}

/// Brings the largest element near 1, so that sums of squares stay in range. Returns the power of two that undoes this,
/// or NaN if an element is not finite.
template <class T>
T normalize(const Matrix<T>& matrix) {
  const Stretch<T> whole(0, matrix.columns);
  const T largest = largestMagnitude(matrix, whole);
  if (std::isnan(largest)) return largest;
  if (largest > 0x1p-8 && largest < 0x1p8) return 1;
  using Limits = std::numeric_limits<T>;
  const T unit = std::ldexp(T{1}, std::clamp(std::ilogb(largest), Limits::min_exponent, Limits::max_exponent - 3));
  for (Long row = 0; row < matrix.rows; ++row) scaleRow(matrix[row], 1 / unit, whole);
  return unit;
}

SD_TARGET_END

#endif
