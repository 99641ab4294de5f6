// The argument of the general kernel, which runs a short program of functors over arrays of any type and layout.
//
// A nest's axes are folded into two indices, `inner` and `outer`. A thread works on groups of four neighbours along
// `inner`. A block's threads form `rows` along `outer` of `lanes` along `inner`, and each takes several steps along one
// index. For a sum, that index has the summed axes, and the other the kept ones.
//
// A thread runs each instruction on a batch of its groups, which spreads the cost of decoding it. Values lie in slots:
// parts of the thread's own record in shared memory, since registers cannot be indexed.
#pragma once

#include <array>
#include <cstddef>

#include "cuda/kernels/Divisor.h"
#include "cuda/kernels/Grid.h"
#include "libnd4j/Shapes.h"
#include "loops/kernels/Functor.h"

namespace sd::cuda {

inline constexpr int kGeneralThreads = 128;
inline constexpr int kGroupLength = 4;
/// Of a group in the widest type.
inline constexpr int kGroupBytes = 8 * kGroupLength;
/// The parts of a sum that one thread adds, one after another.
inline constexpr int kPartsPerThread = 16;

/// A value's offset in the record. A uniform value has one group for all threads, at that offset in the shared memory.
struct Slot {
  static constexpr uint16_t kUniform = 1 << 15;
  static constexpr uint16_t kNowhere = 0xffff;

  uint16_t bits = kNowhere;

  SD_HOST_DEVICE bool isUniform() const { return bits >= kUniform; }
  SD_HOST_DEVICE uint32_t offset() const { return bits % kUniform; }
};

struct Instruction {
  enum class Kind : uint8_t {
    Forward,     ///< the functor `detail` in `type`, with its attributes from `index` on
    Gradients,   ///< likewise
    Cast,        ///< from `type` to the type `detail`
    Divide,      ///< float64 by the attribute `index`
    Store,       ///< to the operand `index`
    Accumulate,  ///< adds values of `type` to the sum `index`
  };

  Kind kind;
  uint8_t type;
  uint16_t detail;
  uint16_t index;
  std::array<Slot, kMaxInputs> inputs;
  std::array<Slot, kMaxOutputs> outputs;
};

/// How the elements of an operand's group lie.
enum class Access : uint8_t {
  Packed,     ///< dense, and aligned for one access
  Repeated,   ///< one aligned element for all
  Strided,    ///< `innerStride` apart
  Scattered,  ///< anywhere: the group may cross an axis
};

/// An element is at data + inner * innerStride + outer * outerStride, plus its jumps. All are in bytes.
struct GeneralOperand {
  std::byte* data;
  Long innerStride;
  Long outerStride;
  /// Its jumps at the first `jumpCount` carries start here in the launch's list. It has none at the later ones.
  uint8_t firstJump;
  uint8_t jumpCount;
  /// Of an element.
  uint8_t size;
  bool isAligned;
  Access access;
  /// Where an input is loaded to.
  Slot slot;
};

/// An input of one element, which has its compute type.
struct Uniform {
  /// Null for a scalar of the host, which is in `bits`.
  const std::byte* data;
  uint64_t bits;
  int size;
};

enum class Summing : int { None, OverInner, OverOuter };

struct GeneralLaunch {
  static constexpr int kMostOperands = 24;
  static constexpr int kMostUniforms = 24;
  static constexpr int kMostInstructions = 96;
  static constexpr int kMostAttributes = 32;
  static constexpr int kMostSums = 8;
  /// Enough for one functor at the highest rank, even if it stores each output twice.
  static constexpr int kMostJumps = (kMaxInputs + 2 * kMaxOutputs) * (kMaxRank - 1);
  /// With the uniforms, a block then takes at most 96 KiB of shared memory.
  static constexpr int kMostRecordBytes = 752;

  Long innerLength;
  Long outerLength;
  /// Whether an index passes 2^31, so that carries divide in 64 bits.
  bool isWide;

  /// lanes * rows = kGeneralThreads.
  int laneBits;
  int steps;
  int batch;
  bool stepsAlongInner;
  /// Blocks are numbered along `inner` first.
  uint32_t innerBlocks;
  Divisor byInnerBlocks;

  Summing summing;
  int sumCount;
  /// A bit for each sum that is of float64, and not of 64-bit integers.
  int floatSums;
  /// The blocks that share the elements of a sum. Several write their parts to scratch memory.
  uint32_t parts;
  /// The parts, over all levels of their tree, and the counters that the blocks of one tile have.
  Long partsPerTile;
  Long countersPerTile;
  std::byte* partMemory;
  uint32_t* counters;

  /// A record starts with a group for each sum.
  int recordBytes;
  int uniformCount;
  int inputCount;
  /// The instructions for each batch come first, and then those that store the sums.
  int batchInstructions;
  int allInstructions;

  /// An index passes on to its next axis after each period. The first `innerCarries` are of `inner`.
  int innerCarries;
  std::array<Divisor, kMaxRank - 1> periods;
  std::array<Long, kMostJumps> jumps;
  /// The inputs, and then the outputs.
  std::array<GeneralOperand, kMostOperands> operands;
  std::array<Uniform, kMostUniforms> uniforms;
  std::array<Instruction, kMostInstructions> instructions;
  std::array<double, kMostAttributes> attributes;

  SD_HOST_DEVICE int lanes() const { return 1 << laneBits; }
  SD_HOST_DEVICE int rows() const { return kGeneralThreads >> laneBits; }
  /// The threads of a block that add to the same elements of a sum, and the sets of such threads.
  SD_HOST_DEVICE int adders() const { return summing == Summing::OverInner ? lanes() : rows(); }
  SD_HOST_DEVICE int teams() const { return summing == Summing::OverInner ? rows() : lanes(); }
  int sharedBytes() const { return uniformCount * kGroupBytes + kGeneralThreads * recordBytes; }
};

/// Queues the general kernel on the call's stream.
void launchGeneral(Long blocks, const GeneralLaunch& argument);

}  // namespace sd::cuda
