// What the layers above know of a functor: the math of one op, for every back end.
#pragma once

#include <array>
#include <string_view>

#include "loops/shards/Shards.h"
#include "sd/InnerLoops.h"

namespace sd {

inline constexpr int kMaxInputs = 4;
inline constexpr int kMaxOutputs = 2;

/// Numbers that are the same for all elements of a call, such as a slope. A CPU's inner loop that takes some finds them
/// in its table of inputs, after the last.
using Attributes = std::array<double, 4>;

/// A functor's shard, and its place in that. Kernels::row holds one.
enum class FunctorId : int {};

inline constexpr int kFunctorsPerShard = 256;

constexpr FunctorId functorAt(FunctorShard shard, int index) {
  return FunctorId{static_cast<int>(shard) * kFunctorsPerShard + index};
}
constexpr int shardOf(FunctorId id) { return static_cast<int>(id) / kFunctorsPerShard; }
constexpr int indexOf(FunctorId id) { return static_cast<int>(id) % kFunctorsPerShard; }

/// What a functor takes at a time: an element of each input, or a row, which it may go through in order, or of
/// which it may give a single value.
enum class FunctorKind { Element, Row, Scan, Reducer };

/// What a reducer's elements are measured from.
enum class Centre {
  None,
  Largest,
  Typical,  ///< the nearer to the mean, the better
};

struct FunctorTraits {
  std::string_view name;
  std::string_view owner;
  /// Whether this build has its kernels.
  bool built;
  FunctorKind kind;
  int inputs;
  /// How many of the first inputs are read as truth values, and take no part in promotion.
  int conditions;
  int attributes;
  ResultType resultType;
  bool takesFloats;
  /// Whether a reducer gives a position in its row, as int64.
  bool givesIndex;
  /// Whether a reducer does arithmetic on integers, and so cannot take narrow ones as floats.
  bool wraps;
  Centre centre;
  bool differentiable;
  /// As in Kernels.
  int cost;
  std::array<int, 2> gradientReads;
};

/// Searches for a functor by name, so callers keep the result.
FunctorId functorNamed(std::string_view name);

const FunctorTraits& traitsOf(FunctorId id);

/// The CPU's loops for this machine's instruction set. Refuses a functor that the build left out.
const Kernels& kernelsOf(FunctorId id);

}  // namespace sd
