// A second kind of loop, for forward ops on floats that are so cheap that packing a broadcast input, or reading the
// memory that they overwrite, would take much of their time.
#pragma once

#include <array>
#include <cstddef>

#include "loops/kernels/Functor.h"

namespace sd::cpu {

inline constexpr Long kStreamingAlignment = 16;

struct UnpackedRows {
  struct Operand {
    std::byte* data;
    /// From one row to the next, in bytes.
    Long step;
    /// Whether each row has one element that stands for all, rather than a dense run.
    bool broadcast;
  };

  std::array<Operand, kMaxInputs> inputs;
  Operand output;
  const Attributes* attributes;
  Long length;
  Long count;
  /// Whether the stores pass the caches by. Each row must then be aligned, and hwy::FlushStream must follow.
  bool streams;
};

using UnpackedLoop = void (*)(UnpackedRows rows);

}  // namespace sd::cpu
