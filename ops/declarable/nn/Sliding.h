// What the ops on an image's windows share: the arithmetic of their parameters, and their `_bp`.
#pragma once

#include "loops/kernels/Windows.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {

/// How windows move along one axis. Extents and counts may be kUnknown.
struct SlideParameters {
  Long taps;
  Long stride;
  Long padding;
  Long dilation;
  /// Whether there is a window for each stride of the image, as in ND4J's SAME mode.
  bool same = false;

  /// From schema::Im2Col or schema::Pooling. Axis 0 is the height.
  template <class S>
  static SlideParameters of(const S& p, int axis) {
    requireHeightAndWidth({p.kernel, p.strides, p.padding, p.dilation});
    const SlideParameters slide{p.kernel[axis], p.strides[axis], p.padding[axis], p.dilation[axis], p.paddingMode != 0};
    slide.checkKernel(p.paddingMode);
    slide.check();
    return slide;
  }

  static void requireHeightAndWidth(ListView<ListView<Long>> lists);
  // These refuse numbers that are out of range.
  void check() const;
  void checkKernel(Long paddingMode) const;

  Long windowsIn(Long extent) const;
  Slide over(Long extent, Long windows) const;
};

/// Refuses an input of another rank.
AxisValues extentsOfRank(const PartialShape& input, int rank, const char* layout);

/// An op of one input, which is linear in that input, at least piece by piece.
class SlidingOp : public BuiltInDefinition {
 public:
  void lower(const BoundCall& call) const final;

  // The output is not empty.
  virtual void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const = 0;
  virtual void lowerGradient(const BoundCall& call, const Tensor& x, const Tensor& g, const Tensor& dx) const = 0;

  /// The linear map that holds at x, applied to `change`.
  virtual Expression changeAt(const Expression& x, const Expression& change, const Parameters& parameters) const;

  bool gradientReadsOperands() const override { return false; }

 protected:
  explicit SlidingOp(const OpRow& row);
};

}  // namespace sd::ops
