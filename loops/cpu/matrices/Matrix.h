// The matrices that factorisations work on, and the memory that those lie in.
#pragma once

#include <algorithm>
#include <cstring>

#include "libnd4j/Memory.h"
#include "libnd4j/Refuse.h"
#include "loops/cpu/elementwise/Planes.h"
#include "loops/cpu/products/ProductPass.h"

namespace sd::cpu {

/// A view. Its rows are dense, or else its columns.
template <class T>
struct Matrix {
  T* data;
  Long rows;
  Long columns;
  Long rowStride = columns;
  Long columnStride = 1;

  T& operator()(Long row, Long column) const { return data[row * rowStride + column * columnStride]; }
  /// The start of a dense row.
  T* operator[](Long row) const { return data + row * rowStride; }

  Matrix transposed() const { return {data, columns, rows, columnStride, rowStride}; }
  Matrix block(Long row, Long column, Long height, Long width) const {
    return {data + row * rowStride + column * columnStride, height, width, rowStride, columnStride};
  }
  Matrix from(Long row, Long column) const { return block(row, column, rows - row, columns - column); }
  Matrix someRows(Long first, Long count) const { return block(first, 0, count, columns); }
};

/// Up to this many rows and columns, a factorisation is plain loops over rows. Larger ones are cut at multiples of it,
/// so that their blocks start on cache lines, and most of their work is in products.
inline constexpr Long kLeafSize = 16;

inline Long firstHalfOf(Long size) { return roundUp(size / 2, kLeafSize); }

/// The rows that kernels take at a time.
inline constexpr Long kRowGroup = 4;

template <class T>
void assign(const Matrix<T>& target, const Matrix<T>& source) {
  if (target.columnStride != 1) return assign(target.transposed(), source.transposed());
  if (target.columns * target.rows <= 4 * kLeafSize) {
    for (Long i = 0; i < target.rows; ++i) {
      for (Long j = 0; j < target.columns; ++j) target[i][j] = source(i, j);
    }
    return;
  }
  // A transposition is fast on blocks that fit the cache.
  constexpr Long kSize = sizeof(T);
  constexpr Long kBlock = 64;
  const PlaneCopier copy = planeCopierFor(kSize);
  const Long width = source.columnStride == 1 ? target.columns : kBlock;
  for (Long i = 0; i < target.rows; i += kBlock) {
    for (Long j = 0; j < target.columns; j += width) {
      copy(reinterpret_cast<const std::byte*>(&source(i, j)), reinterpret_cast<std::byte*>(&target(i, j)),
           {std::min(width, target.columns - j), source.columnStride * kSize, kSize},
           {std::min(kBlock, target.rows - i), source.rowStride * kSize, target.rowStride * kSize});
    }
  }
}

/// For a whole padded matrix.
template <class T>
void makeIdentity(const Matrix<T>& matrix) {
  std::memset(matrix.data, 0, matrix.rows * matrix.rowStride * sizeof(T));
  for (Long i = 0; i < std::min(matrix.rows, matrix.columns); ++i) matrix[i][i] = 1;
}

/// Scratch memory and threads for the work on one matrix. It is passed by value, so what a function takes is free
/// again when that returns.
template <class T>
class Workspace {
 public:
  Workspace(std::span<std::byte> memory, int threads) : free_(memory), threads_(threads) {}

  /// The bytes of a padded matrix: whole groups of rows, each an odd number of cache lines, so that a column does not
  /// crowd one set of the cache.
  static Long bytesOf(Long rows, Long columns) { return roundUp(rows, kRowGroup) * lineBytesOf(columns); }

  /// A padded matrix of zeros. Loops may take its rows in whole vectors, and in whole groups.
  Matrix<T> zeros(Long rows, Long columns) {
    T* data = take<T>(bytesOf(rows, columns) / Long{sizeof(T)});
    std::memset(data, 0, bytesOf(rows, columns));
    return {data, rows, columns, lineBytesOf(columns) / Long{sizeof(T)}};
  }

  Matrix<T> copyOf(const Matrix<T>& source) {
    const Matrix<T> copy = zeros(source.rows, source.columns);
    assign(copy, source);
    return copy;
  }

  /// Not initialised.
  template <class Item>
  Item* take(Long count) {
    const Long bytes = roundUp(count * Long{sizeof(Item)}, kCacheLine);
    if (bytes > std::ssize(free_)) refuse("the factorisation was given too little scratch memory");
    return reinterpret_cast<Item*>(std::exchange(free_, free_.subspan(bytes)).data());
  }

  /// Calls `work(task)` for each, on as many threads as that many additions pay for.
  template <class Work>
  void share(Long tasks, Long additions, const Work& work) const {
    if (threads_ > 1 && tasks > 1)
      return shareTasks(limited(TeamSize(additions, 1, tasks)), tasks, [&](Long task, int /*member*/) { work(task); });
    for (Long task = 0; task < tasks; ++task) work(task);
  }

  /// c = alpha a b + beta c, where c has dense rows.
  void multiply(const Matrix<T>& c, double alpha, const Matrix<T>& a, const Matrix<T>& b, double beta) const {
    if (c.rows == 0 || c.columns == 0) return;
    const Products products{kDataTypeOf<T>, {},          c.rows,      c.columns, a.columns,
                            factorOf(a),    factorOf(b), factorOf(c), alpha,     beta};
    ProductResources resources = resourcesForBlocks(products);
    resources.team = limited(resources.team);
    runBlockedProducts(products, resources,
                       Workspace(*this).take<std::byte>(resources.team.size * resources.workerBytes));
  }

 private:
  static Long lineBytesOf(Long columns) { return (divideUp(columns * Long{sizeof(T)}, kCacheLine) | 1) * kCacheLine; }

  static Matrices factorOf(const Matrix<T>& matrix) {
    const bool isTransposed = matrix.columnStride != 1;
    return {reinterpret_cast<std::byte*>(matrix.data),
            isTransposed,
            isTransposed ? matrix.columnStride : matrix.rowStride,
            {}};
  }

  TeamSize limited(TeamSize team) const {
    team.size = std::min(team.size, threads_);
    return team;
  }

  std::span<std::byte> free_;
  int threads_;
};

}  // namespace sd::cpu
