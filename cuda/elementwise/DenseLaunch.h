// The argument of a dense kernel: one functor over arrays of one type, whose outputs are dense and get no sums.
#pragma once

#include <array>
#include <cstddef>

#include "cuda/kernels/Divisor.h"
#include "loops/kernels/Functor.h"

namespace sd::cuda {

inline constexpr int kNoInput = -1;

/// The outputs' element i comes from the input's element (i / period) % count. A row has the period 1, and a scalar the
/// count 1.
struct DenseInput {
  /// Null for a scalar of the host.
  const std::byte* data;
  /// That scalar, in the compute type.
  uint64_t bits;
  uint32_t count;
  Divisor byPeriod;
  Divisor byCount;

  SD_HOST_DEVICE uint32_t indexFor(uint32_t i) const {
    const uint32_t steps = byPeriod.divide(i);
    return steps - byCount.divide(steps) * count;
  }
};

struct DenseLaunch {
  /// Below 2^31.
  uint32_t length;
  /// The threads of this many blocks take whole packs. Those of the later blocks take one element each.
  uint32_t packedBlocks;
  /// Whether an input that is loaded in packs is shorter than the outputs.
  bool hasRows;
  std::array<DenseInput, kMaxInputs> inputs;
  /// Null if it is not wanted.
  std::array<std::byte*, kMaxOutputs> outputs;
  Attributes attributes;
};

}  // namespace sd::cuda
