#pragma once

#include "loops/cpu/convolution/Algorithms.h"

namespace sd::cpu {

/// Writes a block of one group's patches, with a row for each window. `images` points to the group's first channel.
/// Images of bytes are padded with `padding`.
void gatherPatches(const ConvolutionLayout& layout, const std::byte* images, const Epilogue::Block& block,
                   std::byte* target, Long leading, uint8_t padding = 0);

}  // namespace sd::cpu
