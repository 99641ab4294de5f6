// The kernels on the windows of images [batch, channels, ...].
#pragma once

#include "loops/kernels/Lowering.h"
#include "loops/kernels/SlidingWindows.h"

namespace sd {

/// Its operands are a Pooling's input, guide and output, with the channels fastest.
struct Pool {
  static constexpr std::string_view kName = "pool";

  /// With no pointers yet.
  Pooling pooling;

  Need needOf(int /*operand*/) const { return {pooling.type}; }

  Pooling bound(const Bindings& bindings) const {
    Pooling all = pooling;
    all.input = bindings.operands[0];
    all.guide = bindings.operands[1];
    all.output = bindings.operands[2];
    return all;
  }
};

/// Its operands are a Folding's columns and image.
struct Fold {
  static constexpr std::string_view kName = "fold";

  DataType type;
  Slide down;
  Slide across;

  Need needOf(int operand) const { return {type, operand == 0 ? Layout::Strided : Layout::Dense}; }
  /// With no pointers yet.
  Folding foldingOf(const Operands& operands) const;

  static Folding bound(Folding folding, const Bindings& bindings) {
    folding.columns = bindings.operands[0];
    folding.image = bindings.operands[1];
    return folding;
  }
};

/// Lowers work on windows, for tensors of any type and strides. No output is empty.
class Windows {
 public:
  Windows(Lowering& lowering, const Slides& slides) : lowering_(lowering), slides_(slides) {}

  // The columns of 2-D images are [batch, channels, taps down, taps across, windows down, windows across].

  /// A tap outside the image gets `outside`.
  void unfold(const Tensor& images, double outside, const Tensor& columns) const;
  /// Each pixel gets the sum of the taps that lie on it.
  void fold(const Tensor& columns, const Tensor& images) const;

  // A pooled tensor is [batch, channels, windows...].

  void poolMeans(bool countsPadding, const Tensor& images, const Tensor& pooled) const;
  /// Takes `values` where `images` has each window's first NaN, or else its first largest.
  void poolAtLargest(const Tensor& images, const Tensor& values, const Tensor& pooled) const;

  // The transposes of those two.

  void spreadMeans(bool countsPadding, const Tensor& pooled, const Tensor& spread) const;
  void spreadToLargest(const Tensor& images, const Tensor& pooled, const Tensor& spread) const;

 private:
  class Pooler;

  Lowering& lowering_;
  Slides slides_;
};

}  // namespace sd
