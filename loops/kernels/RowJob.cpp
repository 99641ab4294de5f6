#include "loops/kernels/RowJob.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "libnd4j/Overlap.h"
#include "libnd4j/Views.h"
#include "loops/kernels/Backend.h"
#include "loops/kernels/KernelArrays.h"

namespace sd {
namespace {

/// The axes from the slowest in memory to the fastest, if that leaves a row's axes side by side, and in order where
/// positions count. Otherwise the row's axes come last.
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
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape.extents()[axis] == 1) *end++ = axis;
  }
  return AxisValues({axes.data(), end});
}

DenseRows rowsOf(const ShapeInfo& shape, const AxisValues& order, AxisSet inRow) {
  std::array<Long, 3> extents{1, 1, 1};
  bool pastRow = false;
  for (const Long axis : order) {
    pastRow = pastRow || inRow[axis];
    extents[inRow[axis] ? 1 : pastRow ? 2 : 0] *= shape.extents()[axis];
  }
  return {{}, nullptr, extents[0], extents[1], extents[2]};
}

/// In float64, any one element is near enough to a float32 row's mean.
void findCentres(Centre centre, DenseRows rows, const std::optional<NDArray>& input, const NDArray& centres) {
  static const FunctorId kMax = functorNamed("Max");
  const DataType type = centres.dataType();
  if (centre == Centre::Largest || rows.length == 0) {
    rows.output = centres.buffer();
    return backendFor(centres.device()).run(kMax, type, rows, centres.device());
  }
  const NDArray all = viewOf(*input, {0, ShapeInfo(type, {rows.outer, rows.length, rows.inner})});
  const NDArray each = viewOf(centres, {0, ShapeInfo(type, {rows.outer, 1, rows.inner})});
  if (type == DataType::FLOAT32) return copyArray(viewOf(all, sliced(all.shape(), 1, 0, 1)), each);
  run(sumJob(all, each, true, rows.length));
}

}  // namespace

bool fillsVectors(const ShapeInfo& shape, AxisSet axes) {
  constexpr Long kEnoughRows = 64;
  const AxisValues order = axisOrder(shape, axes, false);
  const Long inner = rowsOf(shape, order, axes).inner;
  return permuted(shape, order).shape.isDense() && (inner == 1 || inner >= kEnoughRows);
}

void run(const RowJob& job) {
  kernelsOf(job.functor);  // It refuses one that the build left out.
  if (job.output->isEmpty()) return;
  requireDistinctElements({job.output});
  const FunctorTraits& traits = traitsOf(job.functor);
  const Device device = job.output->device();
  const ShapeInfo& shape = job.inputs[0]->shape();
  const bool positionsCount = traits.givesIndex || traits.kind == FunctorKind::Scan || !job.weights.empty();
  const AxisValues order = axisOrder(shape, job.axes, positionsCount);
  DenseRows rows = rowsOf(shape, order, job.axes);
  if (isShapeless(shape)) rows.length = rows.partLength = 0;

  const NDArray output = viewOf(*job.output, permuted(job.output->shape(), order));
  const DataType outputType = traits.givesIndex ? DataType::INT64 : job.computeType;
  bool writesOutput = suitsKernel(output, outputType, device);
  std::array<std::optional<NDArray>, kMaxRowInputs> inputs;
  for (size_t i = 0; i < job.inputs.size() && rows.length > 0; ++i) {
    NDArray& input = inputs[i].emplace(viewOf(*job.inputs[i], permuted(job.inputs[i]->shape(), order)));
    if (!suitsKernel(input, job.computeType, device)) input = copyFor(input, job.computeType, device);
    rows.inputs[i] = input.buffer();
    const bool inPlace = traits.kind != FunctorKind::Reducer && sameView(input, output);
    writesOutput = writesOutput && (inPlace || !mayOverlap(input, output));
  }
  std::array<std::optional<NDArray>, kMaxRowWeights> weights;
  for (size_t i = 0; i < job.weights.size(); ++i) {
    const NDArray& weight = weights[i].emplace(suitedTo(*job.weights[i], job.computeType, device));
    rows.weights[i] = weight.buffer();
    writesOutput = writesOutput && !mayOverlap(weight, output);
  }
  std::optional<NDArray> centres;
  if (traits.centre != Centre::None) {
    centres = NDArray::uninitialized(ShapeInfo(job.computeType, output.extents()), device);
    findCentres(traits.centre, rows, inputs[0], *centres);
    rows.centres = centres->buffer();
  }
  rows.attributes = job.attributes;
  const NDArray result =
      writesOutput ? output : NDArray::uninitialized(ShapeInfo(outputType, output.extents()), device);
  rows.output = result.buffer();
  backendFor(device).run(job.functor, job.computeType, rows, device);
  if (!writesOutput) copyArray(result, output);
}

}  // namespace sd
