#include "loops/kernels/Resample.h"

#include <algorithm>
#include <numeric>

#include "libnd4j/Memory.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"

namespace sd {

SparseMatrix::SparseMatrix(Long columns, Long rows) : columns_(columns) {
  constexpr Long kMostRows = Long{1} << 25;
  if (rows > kMostRows) refuse("it can work out at most 2^25 places along an axis, not ", rows);
  requireRoom(rows * (kEntryBytes + Long{sizeof(Long)}));
}

void SparseMatrix::add(Long column, double weight) {
  if (weight == 0) return;
  if (std::ssize(indices_) == starts_.back() || indices_.back() != column) return append(column, weight);
  weights_.back() += weight;
}

void SparseMatrix::append(Long column, double weight) {
  constexpr size_t kMostEntries = size_t{1} << 27;
  if (indices_.size() == kMostEntries) refuse("it can work out at most 2^27 weights for one axis");
  if (indices_.size() == indices_.capacity()) requireRoom(2 * std::ssize(indices_) * kEntryBytes);
  indices_.push_back(column);
  weights_.push_back(weight);
}

void SparseMatrix::normalizeRow() {
  const std::span row = std::span(weights_).subspan(starts_.back());
  const double total = std::accumulate(row.begin(), row.end(), 0.0);
  for (double& weight : row) weight /= total;
}

SparseMatrix SparseMatrix::transposed() const {
  SparseMatrix other(rows(), columns_);
  other.starts_.resize(columns_ + 1);
  for (const Long column : indices_) ++other.starts_[column + 1];
  std::partial_sum(other.starts_.begin(), other.starts_.end(), other.starts_.begin());
  other.indices_.resize(indices_.size());
  other.weights_.resize(indices_.size());
  std::vector<Long> next = other.starts_;
  for (Long row = 0; row < rows(); ++row) {
    for (Long entry = starts_[row]; entry < starts_[row + 1]; ++entry) {
      const Long place = next[indices_[entry]]++;
      other.indices_[place] = row;
      other.weights_[place] = weights_[entry];
    }
  }
  return other;
}

Long SparseMatrix::repeats() const {
  if (rows() % columns_ != 0 || std::ssize(indices_) != rows()) return 0;
  const Long each = rows() / columns_;
  for (Long row = 0; row < rows(); ++row) {
    if (indices_[row] != row / each) return 0;
  }
  return each;
}

NDArray SparseMatrix::firstColumns() const {
  std::vector<Long> first(rows());
  for (Long row = 0; row < rows(); ++row) first[row] = starts_[row] < starts_[row + 1] ? indices_[starts_[row]] : 0;
  return NDArray::create<Long>({rows()}, first);
}

std::array<Tensor, 3> SparseMatrix::tensors(Lowering& lowering, DataType type) const {
  const auto constant = [&]<class T>(std::vector<T> values, DataType wanted) {
    // An array of one element would stay on the host.
    values.resize(std::max<size_t>(values.size(), 2));
    return lowering.constant(NDArray::create<T>({std::ssize(values)}, values).cast(wanted));
  };
  return {constant(starts_, DataType::INT64), constant(indices_, DataType::INT64), constant(weights_, type)};
}

void lowerSparseProduct(Lowering& lowering, const SparseMatrix& matrix, Resample kernel, const Tensor& x,
                        const Tensor& z) {
  kernel.columns = matrix.columns();
  kernel.rows = matrix.rows();
  const auto [starts, indices, weights] = matrix.tensors(lowering, kernel.type);
  lowering.run(kernel, {x, starts, indices, weights}, {z});
}

/// The slowest axes are shrunk first and stretched last, since the kernel is fastest on those.
void lowerResampling(Lowering& lowering, const Tensor& x, ListView<AxisMap> maps, const Tensor& z) {
  if (maps.empty()) return lowering.copy(x, z);
  const AxisValues order = memoryOrder(x.shape);
  const auto placeOf = [&](const AxisMap* map) {
    return static_cast<int>(std::ranges::find(order, map->axis) - order.begin());
  };
  std::vector<const AxisMap*> steps;
  for (const AxisMap& map : maps) steps.push_back(&map);
  std::ranges::sort(steps, {}, [&](const AxisMap* map) {
    return map->matrix.rows() < map->matrix.columns() ? placeOf(map) : 2 * kMaxRank - placeOf(map);
  });
  const DataType type = computeType(floatType(promote(x.dataType(), z.dataType())));
  Tensor from = x.permuted(order);
  for (const AxisMap* step : steps) {
    AxisValues extents(from.extents());
    Resample kernel{type, 1, 1};
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (axis != placeOf(step)) (axis < placeOf(step) ? kernel.outer : kernel.inner) *= extents[axis];
    }
    extents[placeOf(step)] = step->matrix.rows();
    const Tensor to = step == steps.back() ? z.permuted(order) : lowering.temporary(ShapeInfo(type, extents));
    lowerSparseProduct(lowering, step->matrix, kernel, from, to);
    from = to;
  }
}

}  // namespace sd
