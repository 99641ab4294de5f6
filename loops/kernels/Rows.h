// The kernel of a reducer, a scan or a row functor, such as softmax.
#pragma once

#include "loops/kernels/DenseRows.h"
#include "loops/kernels/Lowering.h"

namespace sd {

/// Its inputs are the functor's, then any weights, and then a centred reducer's centres. It has one output.
struct Rows {
  static constexpr std::string_view kName = "rows";

  FunctorId functor;
  DataType computeType;
  /// With no pointers yet.
  DenseRows rows;
  int inputCount;
  int weightCount = 0;
  bool hasCentres = false;
  StoredTypes storedTypes = {computeType, computeType, computeType};
  /// Whether a GPU moves kRowPack elements at once. That changes the order of its sums, so it follows from the shape.
  bool takesPacks = false;

  int output() const { return inputCount + weightCount + (hasCentres ? 1 : 0); }
  Need needOf(int operand) const;
  bool mapsRows(Long length) const;
  /// `rows` with the launch's pointers. A reducer's states go to the scratch memory.
  DenseRows bound(const Bindings& bindings) const;
};

/// A functor's work on tensors of any type and strides.
struct RowJob {
  FunctorId functor;
  /// float32, float64, int64 or uint64.
  DataType computeType;
  /// Of one shape. A row is the elements along `axes`, in C order.
  ListView<Tensor> inputs;
  AxisSet axes;
  /// Of that shape too, or for a reducer with extent 1 along `axes`.
  const Tensor& output;
  Attributes attributes = {};
  /// Each has an element for each place in a row, in C order.
  ListView<Tensor> weights = {};
};

void lowerRows(Lowering& lowering, const RowJob& job);

/// The smallest and the largest of a tensor that is not empty, as a vector of `computeType`. A NaN shows in both.
Tensor extremesOf(Lowering& lowering, const Tensor& tensor, DataType computeType);

/// Whether the kernel can take these rows as they lie, and is not left with just a few that are interleaved.
bool fillsVectors(const ShapeInfo& shape, AxisSet axes);

}  // namespace sd
