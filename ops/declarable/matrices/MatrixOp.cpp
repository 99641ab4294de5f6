#include "ops/declarable/matrices/MatrixOp.h"

#include <numeric>

namespace sd::ops {
namespace {

Expression partAlong(const Expression& x, int axisFromEnd, Long first, Long count) {
  AxisValues sizes = knownExtents(x);
  std::vector<Long> starts(sizes.size(), 0);
  starts[sizes.size() - axisFromEnd] = first;
  sizes[sizes.size() - axisFromEnd] = count;
  return x.block(starts, sizes);
}

}  // namespace

Matrices::Matrices(const PartialShape& array, Form form)
    : batch(PartialShape::unranked(isFloat(array.type) ? array.type : DataType::DOUBLE)) {
  if (!array.ranked) return;
  if (array.rank() < 2) refuse("it takes a matrix or a batch of them, not ", array);
  batch = {batch.type, ListView<Long>(array.extents).first(array.rank() - 2)};
  rows = array.extents[array.rank() - 2];
  columns = array.extents[array.rank() - 1];
  if (form != kSquare) return;
  if (!mayBeEqual(rows, columns)) refuse("the matrix must be square, not ", rows, " by ", columns);
  rows = columns = std::max(rows, columns);
}

PartialShape Matrices::each(ListView<Long> extents) const {
  PartialShape shape = batch.as(batch.type);
  if (!shape.ranked) return shape;
  if (shape.rank() + extents.size() > kMaxRank) refuse("the result would have more than ", kMaxRank, " axes");
  shape.order = 'c';
  for (const Long extent : extents) shape.extents.push_back(extent);
  return shape;
}

void lowerOnTemporaries(Lowering& lowering, const Kernel& kernel, ListView<Tensor> inputs,
                        ListView<const Tensor*> outputs) {
  requireDistinctElements(outputs);
  std::vector<Tensor> results;
  results.reserve(outputs.size());
  for (const Tensor* output : outputs) {
    const DataType type = kernel.needOf(static_cast<int>(inputs.size() + results.size())).type;
    results.push_back(lowering.temporary(ShapeInfo(type, output->extents())));
  }
  lowering.runKernel(kernel, inputs, results);
  for (size_t i = 0; i < outputs.size(); ++i) lowering.copy(results[i], *outputs[i]);
}

void MatrixOp::differentiate(Backward& backward) const {
  const DataType type = computeType(backward.g().dataType());
  std::vector<Expression> inputs;
  for (const Expression& input : backward.inputs) inputs.push_back(input.as(type));
  Shapes results;
  infer({shapesOf(inputs), backward.parameters}, results);
  std::vector<Expression> upstream;
  upstream.reserve(results.size());
  for (int i = 0; i < results.size(); ++i)
    upstream.push_back(backward.upstream[i]->as(type).reshape(results[i].extents));
  const std::vector<Expression> gradients = gradientsAt(inputs, upstream, backward.parameters);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Expression& input = backward.inputs[i];
    if (!isFloat(input.dataType())) continue;
    const bool isBroadcast = !std::ranges::equal(knownExtents(gradients[i]), knownExtents(input));
    backward.gradients[i] = isBroadcast ? sumTo(gradients[i], input) : gradients[i].as(input.dataType());
  }
}

Expression transposed(const Expression& x) {
  std::vector<int> axes(knownExtents(x).size());
  std::iota(axes.begin(), axes.end(), 0);
  std::iter_swap(axes.end() - 1, axes.end() - 2);
  return x.permute(axes);
}

Expression rowsOf(const Expression& x, Long first, Long count) { return partAlong(x, 2, first, count); }
Expression columnsOf(const Expression& x, Long first, Long count) { return partAlong(x, 1, first, count); }

}  // namespace sd::ops
