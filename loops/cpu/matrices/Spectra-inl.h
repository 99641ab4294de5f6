// The eigenvalues of a symmetric matrix and the singular values of any, with their vectors as rows.
#if defined(SD_SPECTRA_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_SPECTRA_INL_H
#undef SD_SPECTRA_INL_H
#else
#define SD_SPECTRA_INL_H
#endif

#include <optional>

#include "loops/cpu/matrices/Faults.h"
#include "loops/cpu/matrices/Reductions-inl.h"
#include "loops/cpu/matrices/RotatedRows-inl.h"

SD_TARGET_BEGIN

using cpu::Fault;

/// What the QR iteration works in.
template <class T>
struct Iteration {
  static constexpr double kEpsilon = std::numeric_limits<T>::epsilon() / 2;

  Iteration(Workspace<T>& space, Long size)
      : band{space.template take<double>(size), space.template take<double>(size), size},
        room(space.template take<cpu::Rotation>(2 * size)),
        order(space.template take<Long>(size)) {}

  cpu::Diagonals band;
  cpu::Rotation* room;
  /// The places of the values, once they are sorted.
  Long* order;

  template <class Key>
  void sortBy(Key key) const {
    std::iota(order, order + band.size, 0);
    std::sort(order, order + band.size, [&](Long i, Long j) SD_LAMBDA {
      return std::pair(key(band.main[i]), i) < std::pair(key(band.main[j]), j);
    });
  }
};

/// The sign of a row's first largest element. A vector is given the sign that makes it positive.
template <class T>
T leadingSignOf(const T* row, Long length) {
  const T largest = largestMagnitude<T>({const_cast<T*>(row), 1, length}, {0, length});
  return *std::find_if(row, row + length - 1, [=](T x) SD_LAMBDA { return std::abs(x) == largest; }) < 0 ? -1 : 1;
}

/// Spoils a padded symmetric matrix, and leaves the vectors there if they are wanted. The values ascend.
template <class T>
Fault findEigensystem(Workspace<T> space, const Matrix<T>& a, T* values, bool givesVectors) {
  const T unit = normalize(a);
  if (std::isnan(unit)) return Fault::NotFinite;
  const Iteration<T> iteration(space, a.rows);
  const Matrix<T> v = space.zeros(a.rows, a.rows);
  const Reflectors<T> q = tridiagonalize(space, a, v, iteration.band);
  std::optional<RotatedRows<T>> vectors;
  if (givesVectors) {
    q.expand(space, a);
    vectors.emplace(space, a);
  }
  if (!cpu::findEigenvalues(iteration.band, Iteration<T>::kEpsilon, iteration.room, givesVectors ? &*vectors : nullptr))
    return Fault::NotConverged;
  iteration.sortBy([](double value) SD_LAMBDA { return value; });
  for (Long i = 0; i < a.rows; ++i) values[i] = static_cast<T>(iteration.band.main[iteration.order[i]] * unit);
  if (!givesVectors) return Fault::None;
  vectors->write(a, iteration.order);
  for (Long i = 0; i < a.rows; ++i) scaleRow(a[i], leadingSignOf(a[i], a.rows), {0, a.rows});
  return Fault::None;
}

/// Spoils a padded square matrix, which has been normalised. The values descend. Unless they have no rows, the padded
/// `left` and `right` get the vectors in their top left corners.
template <class T>
Fault findSingularSystem(Workspace<T> space, const Matrix<T>& a, T* values, const Matrix<T>& left,
                         const Matrix<T>& right) {
  const Long size = a.rows;
  const Iteration<T> iteration(space, size);
  const Matrix<T> u = space.zeros(size, size);
  const Matrix<T> v = space.zeros(size, size);
  const std::array reflectors = bidiagonalize(space, a, u, v, iteration.band);
  const bool givesVectors = left.rows > 0;
  std::array<std::optional<RotatedRows<T>>, 2> vectors;
  for (int side = 0; side < 2 && givesVectors; ++side) {
    reflectors[side].expand(space, a);
    vectors[side].emplace(space, a);
  }
  if (!cpu::findSingularValues(iteration.band, Iteration<T>::kEpsilon, iteration.room,
                               givesVectors ? &*vectors[0] : nullptr, givesVectors ? &*vectors[1] : nullptr))
    return Fault::NotConverged;
  iteration.sortBy([](double value) SD_LAMBDA { return -std::abs(value); });
  if (givesVectors) {
    vectors[0]->write(left, iteration.order);
    vectors[1]->write(right, iteration.order);
  }
  for (Long i = 0; i < size; ++i) {
    const double value = iteration.band.main[iteration.order[i]];
    values[i] = static_cast<T>(std::abs(value));
    if (givesVectors && value < 0) scaleRow(left[i], T{-1}, {0, size});
  }
  return Fault::None;
}

SD_TARGET_END

#endif
