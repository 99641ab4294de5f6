// Householder reflectors, and the QR factorisation. A reflector is I - v v^T, where v has the squared norm 2 or is 0.
// It is kept as a row v of a padded matrix, and it acts on the rows of others.
#if defined(SD_REFLECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_REFLECTORS_INL_H
#undef SD_REFLECTORS_INL_H
#else
#define SD_REFLECTORS_INL_H
#endif

#include "loops/cpu/matrices/Triangular-inl.h"

SD_TARGET_BEGIN

template <class T>
struct Reflection {
  /// What is left of the row: its element at `first`.
  T image;
  /// v is this times the row, less that image.
  T scale;
};

/// Turns a row, with zeros before `first`, into the reflector that clears it after `first`. The row comes from a
/// normalised matrix, so a tail whose squares vanish is far below one rounding, and counts as zeros.
template <class T>
Reflection<T> makeReflector(T* row, Long first, Long end) {
  using Limits = std::numeric_limits<T>;
  const Stretch<T> part(first, end);
  const T head = std::exchange(row[first], 0);
  const T tailSquares = dotOf(row, row, part);
  if (tailSquares < Limits::min() / Limits::epsilon()) {
    std::fill(row + first, row + end, 0);
    return {head, 0};
  }
  const T image = -std::copysign(std::sqrt(head * head + tailSquares), head);
  const T scale = 1 / std::sqrt(image * (image - head));
  scaleRow(row, scale, part);
  row[first] = (head - image) * scale;
  return {image, scale};
}

/// Rows of reflectors, of which row i has zeros before the column `first` + i.
template <class T>
struct Reflectors {
  /// So many act at once through products.
  static constexpr Long kBlock = 48;

  Matrix<T> v;
  Long first;

  Reflectors some(Long from, Long count) const { return {v.someRows(from, count), first + from}; }

  /// Reflects each row of c by them all: from the first on, or from the last.
  void apply(const Workspace<T>& space, const Matrix<T>& c, bool fromLast) const {
    forEachBlock(fromLast, [&](const Reflectors& block) SD_LAMBDA { block.applyBlock(space, c, fromLast); });
  }

  /// Overwrites c with the first rows of the transpose of their product.
  void expand(const Workspace<T>& space, const Matrix<T>& c) const {
    cpu::makeIdentity(c);
    // A row of the identity is not touched by the reflectors that start after its 1.
    forEachBlock(true,
                 [&](const Reflectors& block) SD_LAMBDA { block.applyBlock(space, c.from(block.first, 0), true); });
  }

  /// One reflector after another, on a few rows at a time.
  void applyPlainly(const Matrix<T>& c, bool fromLast) const {
    Long row = 0;
    for (; row + kRowGroup <= c.rows; row += kRowGroup) reflectRows<kRowGroup>(c.from(row, 0), fromLast);
    for (; row < c.rows; ++row) reflectRows<1>(c.from(row, 0), fromLast);
  }

 private:
  template <class Visit>
  void forEachBlock(bool fromLast, Visit visit) const {
    const Long size = v.columns <= 2 * kBlock ? kLeafSize : kBlock;
    for (Long blocks = divideUp(v.rows, size), i = 0; i < blocks; ++i) {
      const Long from = (fromLast ? blocks - 1 - i : i) * size;
      visit(some(from, std::min(size, v.rows - from)));
    }
  }

  template <int Count>
  SD_LANES void reflectRows(const Matrix<T> c, bool fromLast) const {
    for (Long step = 0; step < v.rows; ++step) {
      const Long own = fromLast ? v.rows - 1 - step : step;
      const T* reflector = v[own];
      const Stretch<T> part(first + own, v.columns);
      const std::array dots =
          dotsWith<Count>(reflector, part, [=](int i, Long at) SD_LAMBDA { return vectorAt(c[i] + at); });
      part.forEach([=](Long at) SD_LAMBDA {
        const Register<T> lanes = vectorAt(reflector + at);
        SD_EACH(i, Count) plusProduct(vectorAt(c[i] + at), lanes, Register<T>(-dots[i])).store(c[i] + at);
      });
    }
  }

  /// Their product is I - V^T T V, where the inverse of T is a unit triangle of V V^T.
  void applyBlock(Workspace<T> space, const Matrix<T>& c, bool fromLast) const {
    if (c.rows <= 2 * kBlock || v.rows < kLeafSize) {
      constexpr Long kTaskRows = 2 * kRowGroup;
      return space.share(
          divideUp(c.rows, kTaskRows), c.rows * (v.columns - first) * v.rows / 4, [&](Long task) SD_LAMBDA {
            applyPlainly(c.someRows(task * kTaskRows, std::min(kTaskRows, c.rows - task * kTaskRows)), fromLast);
          });
    }
    const Long start = first / kLeafSize * kLeafSize;
    const Matrix<T> own = v.from(0, start);
    const Matrix<T> gram = space.zeros(v.rows, v.rows);
    space.multiply(gram, 1, own, own.transposed(), 0);
    const Matrix<T> weighted = space.copyOf(own);
    substitute(space, {gram, fromLast, true}, weighted);
    const Matrix<T> dots = space.zeros(c.rows, v.rows);
    space.multiply(dots, 1, c.from(0, start), own.transposed(), 0);
    space.multiply(c.from(0, start), -1, dots, weighted, 1);
  }
};

/// Factors the matrix whose columns are the rows of a padded `columns`, which turn into the reflectors of Q. Each row
/// of `r` gets a column of R, and must start as zeros. A column that is not finite spoils its own and the later ones.
template <class T>
Reflectors<T> factorQr(Workspace<T> space, const Matrix<T>& columns, const Matrix<T>& r) {
  const Long length = columns.columns;
  const Reflectors<T> all{columns.someRows(0, std::min(columns.rows, length)), 0};
  T* units = space.template take<T>(columns.rows);
  for (Long j = 0; j < columns.rows; ++j) units[j] = normalize(columns.someRows(j, 1));
  const auto finishColumn = [&](Long j) SD_LAMBDA {
    for (Long i = 0; i < std::min(j, length); ++i) r[j][i] = std::exchange(columns[j][i], 0) * units[j];
    if (j < length) r[j][j] = makeReflector(columns[j], j, length).image * units[j];
  };
  // Each level finishes a block of columns by the level below, and then reflects the later ones.
  const auto finishBlocks = [&](Long first, Long end, Long size, auto finish) SD_LAMBDA {
    for (; first < std::min(end, length); first += size) {
      const Long next = std::min({first + size, end, length});
      finish(first, next);
      all.some(first, next - first).apply(space, columns.someRows(next, end - next), false);
    }
  };
  finishBlocks(0, columns.rows, Reflectors<T>::kBlock, [&](Long blockFirst, Long blockEnd) SD_LAMBDA {
    finishBlocks(blockFirst, blockEnd, 2 * kRowGroup, [&](Long first, Long end) SD_LAMBDA {
      for (Long j = first; j < end; ++j) {
        finishColumn(j);
        all.some(j, 1).applyPlainly(columns.someRows(j + 1, end - j - 1), false);
      }
    });
  });
  for (Long j = length; j < columns.rows; ++j) finishColumn(j);
  return all;
}

SD_TARGET_END

#endif
