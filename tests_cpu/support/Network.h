#pragma once

#include <sd/sdops.h>

namespace sd::test {

/// A small graph with each kind of layer that keeps state between runs, such as a packed weight or a body's plans: a
/// convolution, a batch norm, pooling, resizing, attention, an LSTM, an int8 product, a branch, a scan and a mask.
/// It takes float32 `images` of [batch, 16, height, width], and gives `z`.
graph::Graph networkOfEachKind();

/// Smooth images for it.
NDArray imagesOfSize(Long side);

}  // namespace sd::test
