// Triangular systems, and the LU and Cholesky factorisations. Each halves its matrix until it reaches a leaf.
#if defined(SD_TRIANGULAR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_TRIANGULAR_INL_H
#undef SD_TRIANGULAR_INL_H
#else
#define SD_TRIANGULAR_INL_H
#endif

#include <numeric>

#include "loops/cpu/matrices/RowMath-inl.h"

SD_TARGET_BEGIN

/// The half of a square matrix that is read.
template <class T>
struct Triangle {
  Matrix<T> matrix;
  bool isLower;
  bool hasUnitDiagonal = false;

  Triangle part(Long first, Long size) const {
    return {matrix.block(first, first, size, size), isLower, hasUnitDiagonal};
  }
};

/// Solves for `Count` vectors of b's columns, from `column` on.
template <int Count, class T>
SD_LANES void substituteVectors(const Triangle<T>& a, const Matrix<T>& b, Long column) {
  using V = Register<T>;
  const Long step = a.isLower ? 1 : -1;
  const Long first = a.isLower ? 0 : b.rows - 1;
  for (Long i = first; i >= 0 && i < b.rows; i += step) {
    V sums[Count];  // NOLINT(modernize-avoid-c-arrays)
    SD_EACH(k, Count) sums[k] = vectorAt(b[i] + column + k * V::kLanes);
    for (Long j = first; j != i; j += step) {
      const V factor = -a.matrix(i, j);
      SD_EACH(k, Count) sums[k] = plusProduct(sums[k], factor, vectorAt(b[j] + column + k * V::kLanes));
    }
    if (!a.hasUnitDiagonal) SD_EACH(k, Count) sums[k] = sums[k] / a.matrix(i, i);
    SD_EACH(k, Count) sums[k].store(b[i] + column + k * V::kLanes);
  }
}

/// Likewise for a b of one column, where a vector's division would take longer.
template <class T>
void substituteColumn(const Triangle<T>& a, const Matrix<T>& b) {
  const Long step = a.isLower ? 1 : -1;
  const Long first = a.isLower ? 0 : b.rows - 1;
  for (Long i = first; i >= 0 && i < b.rows; i += step) {
    T sum = b[i][0];
    for (Long j = first; j != i; j += step) sum -= a.matrix(i, j) * b[j][0];
    b[i][0] = a.hasUnitDiagonal ? sum : sum / a.matrix(i, i);
  }
}

template <class T>
void substituteInLeaf(const Triangle<T> a, const Matrix<T> b) {
  constexpr Long kLanes = Register<T>::kLanes;
  if (b.columns == 1) return substituteColumn(a, b);
  Long column = 0;
  for (; column + 4 * kLanes <= b.columns; column += 4 * kLanes) substituteVectors<4>(a, b, column);
  for (; column < b.columns; column += kLanes) substituteVectors<1>(a, b, column);
}

/// Overwrites a padded b with the x for which a x = b.
template <class T>
void substitute(const Workspace<T>& space, const Triangle<T>& a, const Matrix<T>& b) {
  if (b.rows <= kLeafSize) {
    constexpr Long kTaskColumns = 128;
    if (b.columns <= kTaskColumns) return substituteInLeaf(a, b);
    return space.share(divideUp(b.columns, kTaskColumns), b.rows * b.columns * 2, [&](Long task) SD_LAMBDA {
      const Long first = task * kTaskColumns;
      substituteInLeaf(a, b.block(0, first, b.rows, std::min(kTaskColumns, b.columns - first)));
    });
  }
  const Long half = cpu::firstHalfOf(b.rows);
  const Long rest = b.rows - half;
  const auto [first, firstSize, second, secondSize] =
      a.isLower ? std::array<Long, 4>{0, half, half, rest} : std::array<Long, 4>{half, rest, 0, half};
  substitute(space, a.part(first, firstSize), b.someRows(first, firstSize));
  space.multiply(b.someRows(second, secondSize), -1, a.matrix.block(second, first, secondSize, firstSize),
                 b.someRows(first, firstSize), 1);
  substitute(space, a.part(second, secondSize), b.someRows(second, secondSize));
}

/// Gaussian elimination with partial pivoting. A padded matrix becomes L below its diagonal, and U from there on.
template <class T>
class LuFactors {
 public:
  /// `origins` has room for a number for each row.
  LuFactors(const Workspace<T>& space, const Matrix<T>& matrix, Long* origins) : a(matrix), rowOrigins(origins) {
    std::iota(origins, origins + a.rows, 0);
    const Long size = std::min(a.rows, a.columns);
    std::max(a.rows, a.columns) <= kMostForScalars ? eliminateWithScalars(size) : eliminate(space, 0, size, a.columns);
  }

  Matrix<T> a;
  Long* rowOrigins;
  bool isOdd = false;

  /// Whether a pivot is 0, or less than one rounding of the terms that cancelled in it.
  bool isSingular(Workspace<T> space) const {
    constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
    const auto hasCancelled = [&](Long k) SD_LAMBDA {
      T terms = 0;
      for (Long j = 0; j < k; ++j) terms += std::abs(a[k][j] * a[j][k]);
      return std::abs(a[k][k]) <= kEpsilon * terms;
    };
    // No element of L is above 1, so a column of U bounds those terms. In a large matrix that spares most sums.
    T* bounds = a.rows > kMostForScalars ? space.zeros(1, a.columns)[0] : nullptr;
    for (Long k = 0; k < a.rows; ++k) {
      if ((bounds == nullptr || std::abs(a[k][k]) <= kEpsilon * bounds[k]) && hasCancelled(k)) return true;
      if (bounds == nullptr) continue;
      Stretch<T>(k + 1, a.columns).forEach([&](Long at) SD_LAMBDA {
        (vectorAt(bounds + at) + abs(vectorAt(a[k] + at))).store(bounds + at);
      });
    }
    return false;
  }

 private:
  /// In a tiny matrix, vectors would wait for the single elements that were just stored.
  static constexpr Long kMostForScalars = 8;

  void eliminateWithScalars(Long count) {
    for (Long j = 0; j < count; ++j) {
      Long pivot = j;
      for (Long i = j + 1; i < a.rows; ++i) pivot = std::abs(a[i][j]) > std::abs(a[pivot][j]) ? i : pivot;
      for (Long column = 0; column < a.columns; ++column) std::swap(a[j][column], a[pivot][column]);
      std::swap(rowOrigins[j], rowOrigins[pivot]);
      isOdd = isOdd != (pivot != j);
      for (Long i = j + 1; i < a.rows && a[j][j] != 0; ++i) {
        const T factor = a[i][j] /= a[j][j];
        for (Long column = j + 1; column < a.columns; ++column) a[i][column] -= factor * a[j][column];
      }
    }
  }

  /// Takes `count` pivots from `first` on, and finishes their rows up to the column `end`.
  void eliminate(const Workspace<T>& space, Long first, Long count, Long end) {
    if (end - first <= kLeafSize) return eliminateInLeaf(space, first, count, end - first);
    const Long half = count <= kLeafSize ? kLeafSize : cpu::firstHalfOf(count);
    const Long done = std::min(half, count);
    const Long next = first + half;
    eliminate(space, first, done, next);
    const Matrix<T> right = a.block(first, next, done, end - next);
    substitute(space, {a.block(first, first, done, done), true, true}, right);
    if (done == count) return;
    space.multiply(a.block(next, next, a.rows - next, end - next), -1, a.block(next, first, a.rows - next, half), right,
                   1);
    eliminate(space, next, count - half, end);
  }

  /// The leaf's columns are worked on as dense rows.
  void eliminateInLeaf(Workspace<T> space, Long first, Long count, Long width) {
    const Matrix<T> leaf = a.block(first, first, a.rows - first, width);
    const Matrix<T> columns = space.copyOf(leaf.transposed());
    const Matrix<T> below = space.zeros(1, leaf.rows);
    T* const factors = below[0];
    for (Long j = 0; j < count; ++j) {
      const Stretch<T> part(j, leaf.rows);
      T* const own = columns[j];
      const Long pivot = placeOfLargest(own, j, leaf.rows);
      if (pivot != j) swapRows(columns, first, j, pivot);
      if (own[j] == 0) continue;
      // The factors are zeros down to the pivot, which spares the elements of U that share their vectors.
      using V = Register<T>;
      const V divisor = own[j];
      part.forEach([&](Long at) SD_LAMBDA {
        const auto isBelow = V::laneNumbers() > static_cast<T>(j - at);
        const V elements = vectorAt(own + at);
        const V quotients = elements / divisor;
        select(isBelow, quotients, V(0)).store(factors + at);
        select(isBelow, quotients, elements).store(own + at);
      });
      for (Long later = j + 1; later < width; ++later) addRow(columns[later], -columns[later][j], factors, part);
    }
    cpu::assign(leaf, columns.transposed());
  }

  /// The first such place from `first` on.
  static Long placeOfLargest(const T* column, Long first, Long end) {
    using V = Register<T>;
    Long place = first;
    T largest = std::abs(column[first]);
    const auto look = [&](Long from, Long to) SD_LAMBDA {
      for (Long i = from; i < to; ++i) {
        place = std::abs(column[i]) > largest ? i : place;
        largest = std::max(largest, std::abs(column[i]));
      }
    };
    const Long aligned = std::min(roundUp(first + 1, V::kLanes), end);
    look(first + 1, aligned);
    Stretch<T>(roundUp(aligned, V::kLanes), end).forEach([&](Long at) SD_LAMBDA {
      if (any(abs(vectorAt(column + at)) > largest)) look(at, std::min(at + V::kLanes, end));
    });
    return place;
  }

  /// In the leaf that starts at `first`, and in the whole matrix.
  void swapRows(const Matrix<T>& columns, Long first, Long i, Long j) {
    for (Long column = 0; column < columns.rows; ++column) std::swap(columns[column][i], columns[column][j]);
    if (columns.rows < a.columns) std::swap_ranges(a[first + i], a[first + i] + a.columns, a[first + j]);
    std::swap(rowOrigins[first + i], rowOrigins[first + j]);
    isOdd = !isOdd;
  }
};

/// c -= a^T a, at least on and above the diagonal.
template <class T>
void subtractGram(const Workspace<T>& space, const Matrix<T>& c, const Matrix<T>& a) {
  if (c.rows <= 8 * kLeafSize) return space.multiply(c, -1, a.transposed(), a, 1);
  const Long half = cpu::firstHalfOf(c.rows);
  const Matrix<T> left = a.block(0, 0, a.rows, half);
  subtractGram(space, c.block(0, 0, half, half), left);
  space.multiply(c.block(0, half, half, c.rows - half), -1, left.transposed(), a.from(0, half), 1);
  subtractGram(space, c.from(half, half), a.from(0, half));
}

/// Overwrites the upper triangle of a padded a with the U for which U^T U = a, and spoils the rest. Says whether there
/// is one.
template <class T>
bool factorCholesky(const Workspace<T>& space, const Matrix<T>& a) {
  if (a.rows <= kLeafSize) {
    for (Long j = 0; j < a.rows; ++j) {
      if (!(a[j][j] > 0)) return false;
      const T root = std::sqrt(a[j][j]);
      divideRow(a[j], root, {j, a.rows});
      for (Long i = j + 1; i < a.rows; ++i) addRow(a[i], -a[j][i], a[j], {i, a.rows});
      a[j][j] = root;
    }
    return true;
  }
  const Long half = cpu::firstHalfOf(a.rows);
  const Matrix<T> corner = a.block(0, 0, half, half);
  const Matrix<T> right = a.block(0, half, half, a.rows - half);
  if (!factorCholesky(space, corner)) return false;
  substitute(space, {corner.transposed(), true}, right);
  subtractGram(space, a.from(half, half), right);
  return factorCholesky(space, a.from(half, half));
}

SD_TARGET_END

#endif
