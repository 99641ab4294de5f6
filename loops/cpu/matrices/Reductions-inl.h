// Reflectors that bring a square matrix to two or three diagonals. Each step goes through the matrix once: it makes the
// last step's update of a few rows, and takes their share of the next step's products while they are in the cache.
#if defined(SD_BAND_REDUCTIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_BAND_REDUCTIONS_INL_H
#undef SD_BAND_REDUCTIONS_INL_H
#else
#define SD_BAND_REDUCTIONS_INL_H
#endif

#include "loops/cpu/matrices/QrIteration.h"
#include "loops/cpu/matrices/Reflectors-inl.h"

SD_TARGET_BEGIN

/// One matrix's steps. The update that it still lacks is the sum of two products of a column and a row.
template <class T>
class FusedSteps {
 public:
  static constexpr Long kMostParts = 16;

  FusedSteps(Workspace<T>& space, const Matrix<T>& matrix)
      : a(matrix), partSums_(space.zeros(partsFor(matrix.rows), matrix.rows)), space_(space) {}

  Matrix<T> a;

  struct Update {
    std::array<const T*, 2> columns;
    std::array<const T*, 2> rows;
  };

  /// The row with the update made, and with zeros before `first`.
  void readRow(Long row, const Update& update, Long first, T* target) const {
    const Stretch<T> part(first, a.rows);
    copyRow(target, a[row], part);
    for (const int term : {0, 1}) addRow(target, -update.columns[term][row], update.rows[term], part);
    std::fill(target + part.first, target + first, 0);
  }

  /// Updates the group of rows from `row` on, and gives their dot products with u.
  SD_LANES std::array<T, kRowGroup> updateGroup(Long row, const Update& update, const T* u, Long firstColumn) const {
    using V = Register<T>;
    V factors[2][kRowGroup];  // NOLINT(modernize-avoid-c-arrays)
    SD_EACH(term, 2) SD_EACH(i, kRowGroup) factors[term][i] = -update.columns[term][row + i];
    const Matrix<T> group = a.from(row, 0);
    const std::array<const T*, 2> rows = update.rows;
    return dotsWith<kRowGroup>(u, {firstColumn, a.rows}, [&](int i, Long at) SD_LAMBDA {
      V lanes = vectorAt(group[i] + at);
      SD_EACH(term, 2) lanes = plusProduct(lanes, factors[term][i], vectorAt(rows[term] + at));
      lanes.store(group[i] + at);
      return lanes;
    });
  }

  /// Calls `visit(row, sums)` for the groups that reach row `first` or later ones, and gives the total of what they add
  /// to `sums`. The groups are dealt to parts by the shape alone, so the bits do not depend on the threads.
  template <class Visit>
  T* addUpGroups(Long first, Visit visit) const {
    const Long left = a.rows - first;
    const Long parts = partsFor(left);
    space_.share(parts, left * left / 2, [&](Long part) SD_LAMBDA {
      std::fill_n(partSums_[part], a.rows, 0);
      const Long firstGroup = first / kRowGroup;
      for (Long group = firstGroup + ((part - firstGroup) & (parts - 1)); group * kRowGroup < a.rows; group += parts)
        visit(group * kRowGroup, partSums_[part]);
    });
    for (Long part = 1; part < parts; ++part) addRow(partSums_[0], T{1}, partSums_[part], {first, a.rows});
    return partSums_[0];
  }

 private:
  static Long partsFor(Long rows) {
    return static_cast<Long>(std::bit_floor(static_cast<uint64_t>(std::clamp(rows / 96, Long{1}, kMostParts))));
  }

  Matrix<T> partSums_;
  Workspace<T> space_;
};

/// Reduces a padded symmetric matrix, which it spoils, to Q^T a Q. Q's reflectors go into the rows of `v`, which start
/// as zeros. Of a's lower triangle, it keeps only the blocks on the diagonal up to date.
template <class T>
Reflectors<T> tridiagonalize(Workspace<T> space, const Matrix<T>& a, const Matrix<T>& v, const cpu::Diagonals& band) {
  constexpr Long kBlock = std::max<Long>(kRowGroup, Register<T>::kLanes);
  const Long size = a.rows;
  const Matrix<T> vectors = space.zeros(2, size);
  const FusedSteps<T> steps(space, a);
  T* w = vectors[0];
  T* products = vectors[1];
  for (Long k = 0; k < size; ++k) {
    const T* last = k == 0 ? w : v[k - 1];
    const typename FusedSteps<T>::Update update{{last, w}, {w, last}};
    T* u = v[k];
    steps.readRow(k, update, k, u);
    band.main[k] = std::exchange(u[k], 0);
    if (k + 1 == size) break;
    band.upper[k] = makeReflector(u, k + 1, size).image;
    const T* mirrored = steps.addUpGroups(k + 1, [&](Long row, T* sums) SD_LAMBDA {
      const Long start = row / kBlock * kBlock;
      std::ranges::copy(steps.updateGroup(row, update, u, start), products + row);
      addGroup(sums, {u[row], u[row + 1], u[row + 2], u[row + 3]}, a.from(row, 0), {start + kBlock, size});
    });
    const Stretch<T> rest(k + 1, size);
    addRow(products, T{1}, mirrored, rest);
    std::fill_n(products, k + 1, 0);
    addRow(products, -dotOf(u, products, rest) / 2, u, rest);
    std::swap(w, products);
  }
  return {v.someRows(0, std::max<Long>(size - 2, 0)), 1};
}

/// Reduces a padded square matrix, which it spoils, to U^T a V. The reflectors of U and of V go into the rows of `left`
/// and `right`, which start as zeros.
template <class T>
std::array<Reflectors<T>, 2> bidiagonalize(Workspace<T> space, const Matrix<T>& a, const Matrix<T>& left,
                                           const Matrix<T>& right, const cpu::Diagonals& band) {
  const Long size = a.rows;
  const Matrix<T> vectors = space.zeros(4, size);
  const FusedSteps<T> steps(space, a);
  // The matrix lacks the updates v y^T from the left, and x u^T from the right.
  const T* zeros = vectors[0];
  T* y = vectors[1];
  T* x = vectors[2];
  T* nextX = vectors[3];
  for (Long k = 0; k < size; ++k) {
    const typename FusedSteps<T>::Update update{{k > 0 ? left[k - 1] : zeros, x}, {y, k > 1 ? right[k - 2] : zeros}};
    if (k > 0) {
      steps.readRow(k - 1, update, k, right[k - 1]);
      band.upper[k - 1] = makeReflector(right[k - 1], k, size).image;
    }
    const T* u = k > 0 ? right[k - 1] : zeros;
    // A row's element of column k is known as soon as its x is, and the next y is the sum of the rows times those.
    T* v = left[k];
    const T* weighted = steps.addUpGroups(k, [&](Long row, T* sums) SD_LAMBDA {
      const std::array dots = steps.updateGroup(row, update, u, k);
      std::array<T, kRowGroup> column;
      SD_EACH(i, kRowGroup) {
        nextX[row + i] = row + i < k ? 0 : dots[i];
        v[row + i] = column[i] = row + i < k ? 0 : a[row + i][k] - dots[i] * u[k];
      }
      addGroup(sums, column, a.from(row, 0), {k, size});
    });
    std::swap(x, nextX);
    std::fill_n(x, k, 0);
    const Reflection<T> reflection = makeReflector(v, k, size);
    band.main[k] = reflection.image;
    const Stretch<T> rest(k, size);
    copyRow(y, weighted, rest);
    addRow(y, -reflection.image, a[k], rest);
    scaleRow(y, reflection.scale, rest);
    addRow(y, -dotOf(x, v, rest), u, rest);
    std::fill_n(y, k + 1, 0);
  }
  return {{{left.someRows(0, std::max<Long>(size - 1, 0)), 0}, {right.someRows(0, std::max<Long>(size - 2, 0)), 1}}};
}

SD_TARGET_END

#endif
