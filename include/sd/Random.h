#pragma once

#include <cstdint>
#include <vector>

#include "sd/Graph.h"

namespace sd::fitting {

/// Seeded arrays on the host. Each call takes the next of the seed's streams, and its bits follow from those two
/// numbers alone. So `Random(seed, epoch)` picks up anywhere.
class SD_EXPORT Random {
 public:
  explicit Random(uint64_t seed, uint64_t stream = 0) : seed_(seed), stream_(stream) {}

  /// From `low` up to `high`, which is left out.
  NDArray uniform(DataType type, ListView<Long> extents, double low = 0, double high = 1);
  NDArray normal(DataType type, ListView<Long> extents, double mean = 0, double deviation = 1);
  /// Integers of that type from `low` up to `high`, which is left out.
  NDArray integers(DataType type, ListView<Long> extents, Long low, Long high);
  /// `count` indices into a vector of weights, as int64. Each is drawn with a chance in proportion to its weight, and
  /// without `replace` at most once.
  NDArray choice(const NDArray& weights, Long count, bool replace = true);
  /// 0 to count - 1, as int64.
  NDArray permutation(Long count);
  /// One epoch: the arrays' rows, shuffled alike, `rows` at a time. The last batch has the rest.
  std::vector<graph::NamedArrays> batches(const graph::NamedArrays& data, Long rows);

 private:
  uint64_t nextKey();

  uint64_t seed_;
  uint64_t stream_;
};

}  // namespace sd::fitting
