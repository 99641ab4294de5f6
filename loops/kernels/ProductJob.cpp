#include "loops/kernels/ProductJob.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "libnd4j/Overlap.h"
#include "libnd4j/Refuse.h"
#include "loops/kernels/Backend.h"
#include "loops/kernels/KernelArrays.h"

namespace sd {
namespace {

/// A job whose arrays may be replaced by views and copies.
struct Operands {
  DataType computeType;
  NDArray a;
  NDArray b;
  NDArray c;
};

NDArray turned(const NDArray& array) {
  AxisValues axes;
  for (int axis = 0; axis < array.rankOf(); ++axis) axes.push_back(axis);
  std::swap(axes[axes.size() - 1], axes[axes.size() - 2]);
  return viewOf(array, permuted(array.shape(), axes));
}

/// With extent 1 along `axis`.
NDArray zerosLike(const NDArray& array, int axis, DataType type) {
  NDArray zeros = NDArray::uninitialized(sliced(array.shape(), axis, 0, 1).shape.denseAs(type), array.device());
  fillArray(zeros, 0);
  return zeros;
}

/// With the batch axes `folded` moved in front of the rows or the columns, and merged with them. Their extents
/// become 1. Empty if that takes a copy and none is allowed.
std::optional<NDArray> withFolded(const NDArray& array, AxisSet folded, bool intoRows, bool mayCopy) {
  const int rows = array.rankOf() - 2;
  const int target = intoRows ? rows : rows + 1;
  AxisValues order;
  AxisValues extents(array.extents());
  for (int axis = 0; axis < array.rankOf(); ++axis) {
    for (int moved = 0; axis == target && moved < rows; ++moved) {
      if (!folded[moved]) continue;
      order.push_back(moved);
      extents[target] *= std::exchange(extents[moved], 1);
    }
    if (!folded[axis]) order.push_back(axis);
  }
  NDArray source = viewOf(array, permuted(array.shape(), order));
  if (!reshaped(source.shape(), extents).has_value()) {
    if (!mayCopy) return std::nullopt;
    source = denseCopy(source, source.dataType(), 'c');
  }
  return viewOf(source, *reshaped(source.shape(), extents));
}

/// A sum over the batch is a longer k.
void foldSums(Operands& job) {
  AxisSet summed;
  AxisValues a(job.a.extents());
  AxisValues b(job.b.extents());
  for (int axis = 0; axis < a.size() - 2; ++axis) {
    summed[axis] = job.c.sizeAt(axis) == 1 && (a[axis] != 1 || b[axis] != 1);
    if (summed[axis]) a[axis] = b[axis] = a[axis] == 1 ? b[axis] : a[axis];
  }
  if (summed.none()) return;
  job.a = *withFolded(viewOf(job.a, broadcastView(job.a.shape(), a)), summed, false, true);
  job.b = *withFolded(viewOf(job.b, broadcastView(job.b.shape(), b)), summed, true, true);
}

std::optional<Matrices> matricesOf(const NDArray& array, DataType type, Device device) {
  if (!isNativeTo(array, type, device)) return std::nullopt;
  Matrices matrices{static_cast<std::byte*>(array.buffer()), false, 0, {}};
  const int rank = array.rankOf();
  for (int axis = 0; axis < rank - 2; ++axis) {
    matrices.batchStrides.push_back(array.sizeAt(axis) == 1 ? 0 : array.strides()[axis]);
    if (matrices.batchStrides[axis] < 0) return std::nullopt;
  }
  for (const bool isTransposed : {false, true}) {
    const int dense = rank - (isTransposed ? 2 : 1);
    const int other = rank - (isTransposed ? 1 : 2);
    matrices.transposed = isTransposed;
    matrices.leading = array.sizeAt(other) == 1 ? array.sizeAt(dense) : array.strides()[other];
    const bool fits = device.isHost() || matrices.leading <= std::numeric_limits<int>::max();
    if ((array.sizeAt(dense) == 1 || array.strides()[dense] == 1) && matrices.leading >= array.sizeAt(dense) && fits)
      return matrices;
  }
  return std::nullopt;
}

/// `array` becomes a copy if it must.
Matrices suitedMatrices(NDArray& array, DataType type, Device device) {
  if (const std::optional<Matrices> matrices = matricesOf(array, type, device)) return *matrices;
  array = copyFor(array, type, device);
  return *matricesOf(array, type, device);
}

/// Products that share their b are one with more rows, which packs b only once. Says whether c's rows keep their order.
bool foldRows(Operands& job) {
  AxisSet shared;
  bool keepsOrder = true;
  for (int axis = 0; axis < job.c.rankOf() - 2; ++axis) {
    keepsOrder = keepsOrder && (shared.none() || job.b.sizeAt(axis) == 1);
    shared[axis] = job.b.sizeAt(axis) == 1 && job.a.sizeAt(axis) > 1;
  }
  if (shared.none()) return true;
  const std::optional<NDArray> a = withFolded(job.a, shared, true, false);
  const std::optional<NDArray> c = withFolded(job.c, shared, true, false);
  if (!a.has_value() || !c.has_value()) return true;
  const std::optional<Matrices> output = matricesOf(*c, job.computeType, c->device());
  if (!output.has_value() || output->transposed) return true;
  job.a = *a;
  job.c = *c;
  return keepsOrder;
}

void runOnSuitedOutput(Operands& job, const ProductJob& given, Epilogue* epilogue) {
  const Device device = job.c.device();
  const bool turns = matricesOf(job.c, job.computeType, device)->transposed;
  if (turns) job = {job.computeType, turned(job.b), turned(job.a), turned(job.c)};
  const bool keepsRows = foldRows(job) && !turns;
  const auto suited = [&](NDArray& array) { return suitedMatrices(array, job.computeType, device); };
  const AxisValues batch(job.c.extents().first(job.c.rankOf() - 2));
  const Matrices b = given.packedB == nullptr ? suited(job.b) : Matrices{nullptr, false, 0, batch};
  backendFor(device).run(
      Products{job.computeType, batch, job.c.sizeAt(-2), job.c.sizeAt(-1), job.a.sizeAt(-1), suited(job.a), b,
               suited(job.c), given.alpha, given.beta, given.packedB, keepsRows ? epilogue : nullptr},
      device);
}

}  // namespace

/// It must be no product of a vector, even once its batch is folded; sum over no batch; and need no turning.
bool takesPackedFactor(const ShapeInfo& a, const ShapeInfo& c) {
  const size_t rows = c.rank() - 2;
  const bool hasRows = c.extents()[rows] > 1 || (c.length() > c.extents().back() && a.isDense());
  return hasRows && c.extents().back() > 1 && c.isDense() &&
         ListView<Long>(a.extents().first(rows)) == ListView<Long>(c.extents().first(rows));
}

void run(const ProductJob& given) {
  const NDArray& output = *given.c;
  if (output.isEmpty()) return;
  requireDistinctElements({&output});
  const Device device = output.device();
  Operands job{given.computeType, *given.a, *given.b, output};
  if (job.a.isEmpty() || job.b.isEmpty()) {
    // A sum of nothing is a product of zeros.
    job.a = zerosLike(output, -1, job.computeType);
    job.b = zerosLike(output, -2, job.computeType);
  }
  foldSums(job);
  const Long longest = std::max({output.sizeAt(-2), output.sizeAt(-1), job.a.sizeAt(-1)});
  if (!device.isHost() && longest > std::numeric_limits<int>::max())
    refuse("a matrix on a GPU has fewer than 2^31 rows and columns, not ", longest);

  if (matricesOf(output, job.computeType, device).has_value() && !mayOverlap(job.a, output) &&
      (given.packedB != nullptr || !mayOverlap(job.b, output)))
    return runOnSuitedOutput(job, given, given.epilogue);
  const NDArray result = given.beta == 0 ? NDArray::uninitialized(ShapeInfo(job.computeType, output.extents()), device)
                                         : copyFor(output, job.computeType, device);
  job.c = result;
  runOnSuitedOutput(job, given, nullptr);
  copyArray(result, output);
}

}  // namespace sd
