// Small products on one thread, from which the kernels of attention and recurrence are made. Strides count elements.
#pragma once

#include "loops/cpu/elementwise/Planes.h"
#include "loops/cpu/products/ProductKernels.h"
#include "loops/cpu/products/ProductPass.h"

namespace sd::cpu {

template <class T>
struct Matrix {
  T* first;
  Long rowStride;
  Long columnStride = 1;

  T* at(Long row, Long column = 0) const { return first + row * rowStride + column * columnStride; }
  Matrix from(Long row, Long column = 0) const { return {at(row, column), rowStride, columnStride}; }
  Matrix transposed() const { return {first, columnStride, rowStride}; }
};

/// A right factor whose strips can each be read in full width.
template <class T>
struct Strips {
  const T* first;
  /// From one term to the next, and from one strip to the next.
  Long step;
  Long stripStride;

  Strips fromTerm(Long term) const { return {first + term * step, step, stripStride}; }
};

template <class T>
class Blocks {
 public:
  /// Of a strip.
  const Long width = productKernelsFor(kDataTypeOf<T>).stripColumns;

  Long padded(Long columns) const { return roundUp(columns, width); }

  void copy(Matrix<T> source, Matrix<T> target, Long rows, Long columns) const {
    copy_(reinterpret_cast<const std::byte*>(source.first), reinterpret_cast<std::byte*>(target.first),
          {columns, source.columnStride * kSize, target.columnStride * kSize},
          {rows, source.rowStride * kSize, target.rowStride * kSize});
  }

  /// `room` has `rows` times the padded columns.
  Strips<T> pack(Matrix<T> matrix, Long rows, Long columns, T* room) const {
    packStrips(kDataTypeOf<T>,
               {reinterpret_cast<const std::byte*>(matrix.first), rows, columns, matrix.rowStride, matrix.columnStride},
               reinterpret_cast<std::byte*>(room));
    return {room, width, rows * width};
  }

  /// For a matrix whose dense rows are padded.
  Strips<T> inPlace(Matrix<T> matrix) const { return {matrix.first, matrix.rowStride, width}; }

  /// c = a b, or with `adds` c += a b. The rows of c are dense and padded, and their padding is written too.
  void multiply(Matrix<T> a, Strips<T> b, Matrix<T> c, Long rows, Long columns, Long depth, bool adds = false) const {
    constexpr Long kMostTerms = 256;
    Strip strip{.aRowStride = a.rowStride,
                .aStep = a.columnStride,
                .aTileStride = kTileRows * a.rowStride,
                .bStep = b.step,
                .rows = rows};
    for (Long term = 0; term < depth; term += kMostTerms, adds = true) {
      strip.a = a.at(0, term);
      strip.depth = std::min(kMostTerms, depth - term);
      const T* own = b.fromTerm(term).first;
      for (Long column = 0; column < columns; column += width, own += b.stripStride) {
        strip.b = own;
        strip.c = {c.at(0, column), c.rowStride, 1, adds ? 1.0 : 0.0};
        strip.columns = std::min(width, roundUp(columns - column, kernels_.lanes));
        kernels_.strip(strip);
      }
    }
  }

  /// The same for a dense row a and a matrix b that has dense rows or dense columns, which it reads where they lie.
  void multiplyRow(const T* a, Matrix<T> b, T* c, Long columns, Long depth, bool adds = false) const {
    const bool byColumns = b.rowStride == 1;
    for (Long column = 0; column < columns; column += kMostVectorColumns) {
      (byColumns ? kernels_.byColumns
                 : kernels_.byRows)({a, b.at(0, column), byColumns ? b.columnStride : b.rowStride, c + column, 1,
                                     std::min(kMostVectorColumns, columns - column), depth, 1, adds ? 1.0 : 0.0});
    }
  }

 private:
  static constexpr Long kSize = sizeof(T);

  const ProductKernels& kernels_ = productKernelsFor(kDataTypeOf<T>);
  PlaneCopier copy_ = planeCopierFor(kSize);
};

/// Deals out a thread's scratch memory. Without memory, it only counts.
class Dealer {
 public:
  explicit Dealer(std::byte* memory = nullptr) : memory_(memory) {}

  template <class T>
  T* take(Long count) {
    const Long first = std::exchange(bytes, bytes + roundUp(count * Long{sizeof(T)}, kCacheLine));
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + first);
  }

  template <class T>
  Matrix<T> take(Long rows, Long leading) {
    return {take<T>(rows * leading), leading};
  }

  Long bytes = 0;

 private:
  std::byte* memory_;
};

}  // namespace sd::cpu
