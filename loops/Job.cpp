#include "loops/Job.h"

#include <algorithm>
#include <forward_list>

#include "libnd4j/Overlap.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "loops/Backend.h"

namespace sd {
namespace {

/// An output may be the very same window as an input: each block of it is read before that block is written.
bool isOverwrittenEarly(const NDArray& input, const Job& job) {
  return std::any_of(job.outputs.begin(), job.outputs.end(), [&](const JobArray& output) {
    return output.array != nullptr && mayOverlap(input, *output.array) && !sameWindow(input, *output.array);
  });
}

/// A copy that stores a stretched element only once.
NDArray snapshot(const NDArray& array) {
  AxisValues distinct(array.extents());
  for (int axis = 0; axis < array.rankOf(); ++axis) {
    if (array.strides()[axis] == 0) distinct[axis] = 1;
  }
  return denseCopy(array.view(distinct, array.strides()), array.dataType(), array.ordering())
      .broadcastTo(array.extents());
}

void writeEmptySums(const Job& job) {
  double sum = 0 / job.divisor;
  for (const JobArray& output : job.outputs) {
    if (output.array != nullptr && !output.array->isEmpty()) {
      copyArray(NDArray(&sum, ShapeInfo(DataType::DOUBLE, {})), *output.array);
    }
  }
}

}  // namespace

void requireDistinctElements(ListView<const NDArray*> outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == nullptr) continue;
    if (overlapsItself(*outputs[i])) refuse("output ", i, " overlaps itself: its strides are ", outputs[i]->strides());
    for (size_t j = 0; j < i; ++j) {
      if (outputs[j] != nullptr && overlap(*outputs[i], *outputs[j])) refuse("outputs ", j, " and ", i, " overlap");
    }
  }
}

void run(Job job) {
  if (job.outputs[0].array == nullptr && job.outputs[1].array == nullptr) return;
  requireDistinctElements({job.outputs[0].array, job.outputs[1].array});
  if (job.shape->length() == 0) return writeEmptySums(job);

  std::forward_list<NDArray> snapshots;
  for (int i = 0; i < job.inputCount; ++i) {
    const NDArray*& input = job.inputs[i].array;
    if (isOverwrittenEarly(*input, job)) input = &snapshots.emplace_front(snapshot(*input));
  }
  cpuBackend().run(job, Plan(job));
}

Job copyJob(const NDArray& source, const NDArray& target) {
  const DataType type = source.dataType();
  return {.computeType = type,
          .termType = type,
          .shape = &target.shape(),
          .inputCount = 1,
          .inputs = {{{&source, type}}},
          .outputs = {{{&target, target.dataType()}}}};
}

NDArray denseCopy(const NDArray& source, DataType type, char order) {
  NDArray copy = NDArray::uninitialized(isShapeless(source.shape()) ? ShapeInfo::shapeless(type)
                                                                    : ShapeInfo(type, source.extents(), order));
  copyArray(source, copy);
  return copy;
}

}  // namespace sd
