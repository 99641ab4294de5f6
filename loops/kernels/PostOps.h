// Cheap elementwise steps that a CPU kernel takes on its sums while those are still in registers. Each has the bits of
// the op that it stands for. Any other work that follows a kernel is left to an Epilogue.
#pragma once

#include <array>
#include <span>

#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd {

struct PostOp {
  /// Only a kernel with integer sums takes those from Divide on, which quantise. Saturate is a cast to bytes.
  enum class Kind { Add, Subtract, Multiply, Clip, HardSwish, Divide, Rint, Saturate };

  Kind kind;
  /// The right side of the arithmetic is the kernel's operand of this number. It is one number, or has an element for
  /// each channel, with the pixels `pixelStride` elements apart.
  int operand = -1;
  bool isNumber = false;
  Long pixelStride = 0;
  /// Its address in a launch.
  const void* data = nullptr;
  /// For Clip.
  double low = 0;
  double high = 0;
  /// For Saturate: int8 or uint8.
  DataType type = DataType::INHERIT;
};

struct PostOps {
  std::array<PostOp, 14> steps = {};
  size_t count = 0;
  /// How many of the kernel's inputs are theirs. Those come last.
  int operands = 0;

  ListView<PostOp> all() const { return {steps.data(), count}; }
  bool isFull() const { return count == steps.size(); }
  void add(const PostOp& step) { steps.at(count++) = step; }

  PostOps bound(std::span<std::byte* const> addresses) const {
    PostOps copy = *this;
    for (PostOp& step : std::span(copy.steps).first(count)) {
      if (step.operand >= 0) step.data = addresses[step.operand];
    }
    return copy;
  }
};

}  // namespace sd
