// The argument of an elementwise kernel.
//
// A nest's axes are folded into two indices, `inner` and `outer`. A thread works on a group: as many neighbours along
// `inner` as fill 16 bytes. A block's threads form `rows` along `outer` of `lanes` along `inner`. A thread takes
// several steps along one index. For a sum, that one has the summed axes, and the other the kept ones.
//
// Indices have 32 bits. A longer job is cut into several launches, each with a 64-bit origin.
#pragma once

#include <array>
#include <cstddef>

#include "cuda/kernels/Divisor.h"
#include "loops/kernels/LoopNest.h"

namespace sd::cuda {

inline constexpr int kBlockThreads = 256;
inline constexpr int kWarpThreads = 32;
inline constexpr int kGroupBytes = 16;
/// A power of two. That many neighbouring threads read one 64-byte piece, so each prefetches it for one step.
inline constexpr int kPrefetchedSteps = 4;

/// How a group of an operand gets between memory and registers. From Constant on, a loaded group needs unpacking.
enum class Access : int {
  Linear,          ///< one aligned load or store, at an address that takes no division
  Packed,          ///< likewise, at any address
  Spread,          ///< element by element, with 32-bit indices
  Converted,       ///< element by element, in any type and at any alignment
  Summed,          ///< into the thread's sums
  Constant,        ///< a host scalar, which is in the launch itself
  Repeated,        ///< the group is one element
  PackedHalf,      ///< one aligned load or store of float16
  PackedBfloat16,  ///< likewise
};

/// An element is at data + inner * innerStride + outer * outerStride, plus its carries' jumps. All are in bytes.
struct LaunchOperand {
  std::byte* data;
  /// Until a launch sets `data`: where the operand starts in its buffer.
  Long offset;
  Long innerStride;
  Long outerStride;
  Access access;
  /// For a group that the end of `inner` cuts short.
  Access tailAccess;
  /// It jumps at none of the later carries.
  int carryCount;
  DataType type;
  bool aligned;
  /// Whether it is dense, and each step reads new memory.
  bool prefetched;
  /// The bits of a Constant, in the compute type.
  uint64_t constant;
};

/// Where an index passes on to its next axis: after every `period` elements.
struct Carry {
  Divisor period;
  bool onOuter;
  std::array<Long, kMaxOperands> jumps;
};

enum class Summing : int { None, OverInner, OverOuter };

struct Launch {
  /// At most 2^31.
  uint32_t innerLength;
  uint32_t outerLength;
  /// Whether the job is cut. Carries then divide in 64 bits, from the origin; an operand's `data` has the rest.
  bool wide;
  uint64_t innerOrigin;
  uint64_t outerOrigin;

  /// lanes * rows = kBlockThreads.
  int laneBits;
  int rowBits;
  int steps;
  /// How far a step goes along each index. One of them is 0.
  uint32_t innerStep;
  uint32_t outerStep;
  /// A block covers this many groups along `inner` and elements along `outer`. Blocks are numbered along `inner` first.
  uint32_t innerSpan;
  uint32_t outerSpan;
  uint32_t innerBlocks;
  Divisor innerBlocksDivisor;
  uint32_t blocks;

  Summing summing;
  int summedOperand;
  /// This many threads, a warp at most or else the whole block, add up their sums and write one part of an element.
  int segmentBits;
  Long partStride;
  double divisor;
  Attributes attributes;

  /// Input i, then output i at kMaxInputs + i.
  std::array<LaunchOperand, kMaxOperands> operands;
  std::array<Carry, kMaxRank - 1> carries;

  SD_HOST_DEVICE int segmentThreads() const { return 1 << segmentBits; }
};

static_assert(sizeof(Launch) <= 4096, "a launch is passed by value");

}  // namespace sd::cuda
