#include "loops/kernels/Rows.h"

#include <algorithm>

#include "libnd4j/InlineVector.h"
#include "libnd4j/Types.h"

namespace sd {
namespace {

/// The axes from the slowest in memory to the fastest, if that leaves a row's axes side by side, and in order where
/// positions count. Otherwise the row's axes come last. Unit axes keep their places.
AxisValues axisOrder(const ShapeInfo& shape, AxisSet inRow, bool positionsCount) {
  std::array<Long, kMaxRank> axes{};
  Long* end = axes.data();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape.extents()[axis] != 1) *end++ = axis;
  }
  const auto distance = [&](Long axis) { return std::pair(-std::abs(shape.strides()[axis]), axis); };
  const auto isInRow = [&](Long axis) { return inRow[axis]; };
  std::sort(axes.data(), end, [&](Long a, Long b) { return distance(a) < distance(b); });
  Long* rowBegin = std::find_if(axes.data(), end, isInRow);
  Long* rowEnd = std::find_if_not(rowBegin, end, isInRow);
  if (std::any_of(rowEnd, end, isInRow) || (positionsCount && !std::is_sorted(rowBegin, rowEnd)))
    std::sort(axes.data(), end, [&](Long a, Long b) { return std::pair(isInRow(a), a) < std::pair(isInRow(b), b); });
  AxisValues order;
  for (int axis = 0, next = 0; axis < shape.rank(); ++axis)
    order.push_back(shape.extents()[axis] == 1 ? axis : axes[next++]);
  return order;
}

DenseRows rowsOf(const ShapeInfo& shape, const AxisValues& order, AxisSet inRow) {
  std::array<Long, 3> extents{1, isShapeless(shape) ? 0 : 1, 1};
  bool pastRow = false;
  for (const Long axis : order) {
    if (shape.extents()[axis] == 1) continue;
    pastRow = pastRow || inRow[axis];
    extents[inRow[axis] ? 1 : pastRow ? 2 : 0] *= shape.extents()[axis];
  }
  return {{}, nullptr, extents[0], extents[1], extents[2]};
}

/// The value that is subtracted from each row before its sums. Float32 rows are summed in float64, which has digits to
/// spare, so any of their elements serves in place of the mean.
Tensor centresOf(Lowering& lowering, const Rows& kernel, const Tensor& input) {
  static const FunctorId kMax = functorNamed("Max");
  const DenseRows& rows = kernel.rows;
  Tensor centres = lowering.temporary(ShapeInfo(kernel.computeType, {rows.outer, 1, rows.inner}));
  const Tensor all = input.reshaped({rows.outer, rows.length, rows.inner});
  if (traitsOf(kernel.functor).centre == Centre::Largest || rows.length == 0) {
    Rows largest{kMax, kernel.computeType, rows, 1};
    largest.storedTypes.inputs = kernel.storedTypes.inputs;
    largest.takesPacks = kernel.takesPacks;
    lowering.run(largest, {input}, {centres});
  } else if (kernel.computeType == DataType::FLOAT32) {
    lowering.copy(all.sliced(1, 0, 1), centres);
  } else {
    lowering.run(sumJob(all, centres, true, rows.length));
  }
  return centres;
}

/// What a GPU's kernel can do that a CPU's cannot.
void adaptToGpu(Rows& kernel, const RowJob& job) {
  if (job.computeType != DataType::FLOAT32) return;
  const auto storedTypeOf = [](ListView<Tensor> tensors) {
    const DataType type = tensors.empty() ? DataType::FLOAT32 : tensors[0].dataType();
    const auto hasType = [=](const Tensor& tensor) { return tensor.dataType() == type; };
    return isNarrowFloat(type) && std::ranges::all_of(tensors, hasType) ? type : DataType::FLOAT32;
  };
  kernel.storedTypes = {storedTypeOf(job.inputs), storedTypeOf(job.weights), storedTypeOf({job.output})};
  kernel.takesPacks =
      kernel.rows.inner == 1 && kernel.rows.length % kRowPack == 0 && traitsOf(job.functor).kind != FunctorKind::Scan;
}

}  // namespace

Need Rows::needOf(int operand) const {
  const FunctorTraits& traits = traitsOf(functor);
  const int alignment = takesPacks ? kRowPack : 1;
  if (operand < inputCount + weightCount)
    return {.type = operand < inputCount ? storedTypes.inputs : storedTypes.weights, .alignment = alignment};
  if (operand < output()) return {computeType};
  if (traits.kind == FunctorKind::Reducer) return {traits.givesIndex ? DataType::INT64 : storedTypes.output};
  return {.type = storedTypes.output, .inPlace = true, .alignment = alignment};
}

bool Rows::mapsRows(Long length) const {
  return traitsOf(functor).kind == FunctorKind::Row && rows.length == length && rows.inner == 1;
}

DenseRows Rows::bound(const Bindings& bindings) const {
  DenseRows all = rows;
  std::copy_n(bindings.operands.begin(), inputCount, all.inputs.begin());
  std::copy_n(bindings.operands.begin() + inputCount, weightCount, all.weights.begin());
  if (hasCentres) all.centres = bindings.operands[output() - 1];
  all.output = bindings.operands[output()];
  all.states = bindings.scratch;
  return all;
}

void lowerRows(Lowering& lowering, const RowJob& job) {
  kernelsOf(job.functor);  // It refuses a functor that the build left out.
  if (job.output.isEmpty()) return;
  const FunctorTraits& traits = traitsOf(job.functor);
  const ShapeInfo& shape = job.inputs[0].shape;
  const bool positionsCount = traits.givesIndex || traits.kind == FunctorKind::Scan || !job.weights.empty();
  const AxisValues order = axisOrder(shape, job.axes, positionsCount);
  Rows kernel{job.functor, job.computeType, rowsOf(shape, order, job.axes), static_cast<int>(job.inputs.size()),
              static_cast<int>(job.weights.size())};
  if (!lowering.device.isHost()) adaptToGpu(kernel, job);

  InlineVector<Tensor, kMaxRowInputs + kMaxRowWeights> inputs(job.inputs.size() + job.weights.size() + 1);
  for (const Tensor& input : job.inputs) inputs.emplace(lowering.suited(input.permuted(order), kernel.needOf(0)));
  // A weight may have the shape of a single row, and must still not be overwritten in place.
  for (const Tensor& weight : job.weights) inputs.emplace(lowering.apartFrom({&job.output}, weight));
  kernel.hasCentres = traits.centre != Centre::None;
  if (kernel.hasCentres) inputs.emplace(centresOf(lowering, kernel, inputs[0]));
  kernel.rows.attributes = job.attributes;
  lowering.run(kernel, inputs.items(), {job.output.permuted(order)});
}

Tensor extremesOf(Lowering& lowering, const Tensor& tensor, DataType computeType) {
  static const std::array kReducers{functorNamed("Min"), functorNamed("Max")};
  Tensor extremes = lowering.temporary(ShapeInfo(computeType, {2}));
  const Tensor all = lowering.suited(tensor, {computeType});
  const DenseRows oneRow{{}, nullptr, 1, all.length(), 1};
  for (const Long place : {0, 1})
    lowering.run(Rows{kReducers[place], computeType, oneRow, 1}, {all}, {extremes.sliced(0, place, 1)});
  return extremes;
}

bool fillsVectors(const ShapeInfo& shape, AxisSet axes) {
  constexpr Long kEnoughRows = 64;
  const AxisValues order = axisOrder(shape, axes, false);
  const Long inner = rowsOf(shape, order, axes).inner;
  return permuted(shape, order).shape.isDense() && (inner == 1 || inner >= kEnoughRows);
}

}  // namespace sd
