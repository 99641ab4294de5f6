#pragma once

#include <array>

#include "cuda/kernels/Grid.h"
#include "loops/kernels/Functor.h"

namespace sd::cuda {

struct DenseLaunch;
struct RowLaunch;

/// One of the dense kernels. It is null if the functor has no such kernel.
struct DenseEntry {
  void (*launch)(const Grid&, const DenseLaunch&) = nullptr;
  /// The packs that a thread takes, and the elements of each.
  int packs = 0;
  int packLength = 0;
};

/// A functor's dense kernels for one stored type, by the input that is repeated: none, the first operand or the second.
using DenseEntries = std::array<DenseEntry, 3>;

/// A kernel on rows that takes its elements one by one, and one that takes them in packs. The second may be null.
using RowEntries = std::array<void (*)(const Grid&, const RowLaunch&), 2>;

/// One functor's own kernels. The general kernel serves all element functors.
struct KernelSet {
  /// Whether its kernels are another functor's, which takes the two operands the other way round.
  bool swapsOperands = false;
  /// By the type of the arrays.
  PerDataType<DenseEntries> forward = {};
  PerDataType<DenseEntries> gradients = {};
  /// Only for copies: between float32 and the 16-bit float of that type.
  PerDataType<DenseEntry> widening = {};
  PerDataType<DenseEntry> narrowing = {};
  /// By compute type.
  PerDataType<RowEntries> streamedRows = {};
  PerDataType<RowEntries> heldRows = {};
};

/// A set for each of the shard's functors.
template <FunctorShard Shard>
const KernelSet* kernelsOfShard();

#define SD_DECLARE_KERNELS(SHARD) \
  template <>                     \
  const KernelSet* kernelsOfShard<FunctorShard::SHARD>();
SD_SHARDS(SD_DECLARE_KERNELS)
#undef SD_DECLARE_KERNELS

inline const KernelSet& kernelSetOf(FunctorId functor) {
#define SD_SHARD_KERNELS(SHARD) &kernelsOfShard<FunctorShard::SHARD>,
  static constexpr std::array kShards{SD_SHARDS(SD_SHARD_KERNELS)};
#undef SD_SHARD_KERNELS
  return kShards.at(shardOf(functor))()[indexOf(functor)];
}

}  // namespace sd::cuda
