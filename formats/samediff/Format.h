// SameDiff's FlatBuffers format.
#pragma once

#include <functional>
#include <limits>

#include "graph/model/Model.h"

namespace sd::graph::flat {

/// FlatBuffers' offsets have 31 bits.
inline constexpr Long kMaxBytes = std::numeric_limits<int32_t>::max() - 1;

/// Reads an array whose elements follow the FlatBuffer, from its offset among those.
using AppendedArrays = std::function<NDArray(const ShapeInfo& shape, Long offset)>;

/// Verifies the bytes first.
NamedModel read(ListView<uint8_t> bytes, const AppendedArrays& appended = {});

/// As `read`, but takes the buffer to be as long as its offsets say.
NamedModel readUnsized(const uint8_t* bytes);

std::vector<uint8_t> write(const NamedModel& model);

/// Runs a model that `read` gave, as libnd4j does, and returns a FlatResult.
std::vector<uint8_t> execute(const NamedModel& model);

}  // namespace sd::graph::flat
