// What the ops on an image's windows share: their I arguments, and their `_bp`.
#pragma once

#include "loops/kernels/WindowJob.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {

/// Along one axis. Extents and counts may be kUnknown.
struct SlideArguments {
  Long taps;
  Long stride;
  Long padding;
  Long dilation;
  /// Whether there is a window for each stride of the image, as in ND4J's SAME mode.
  bool same = false;

  /// From I arguments that are the taps, strides, paddings and dilations, each down and then across, and the mode.
  static SlideArguments of(const Arguments& arguments, int axis);

  /// Refuses numbers that are out of range.
  void check() const;
  Long windowsIn(Long extent) const;
  Slide over(Long extent, Long windows) const;
};

/// Refuses an input of another rank.
AxisValues extentsOfRank(const PartialShape& input, int rank, const char* layout);

/// Output 0 under the extents that the op infers, from which the caller's array may differ in leading 1s.
const NDArray& inferredOutput(const OpDefinition& op, Lowering& lowering);

/// An op of one input, which is linear in that input, at least piece by piece.
class SlidingOp : public BuiltInDefinition {
 public:
  void lower(Lowering& lowering) const final;

  // The output has the inferred extents, and is not empty.
  virtual void lowerForward(const NDArray& x, const NDArray& z, const Arguments& arguments) const = 0;
  virtual void lowerGradient(const NDArray& x, const NDArray& g, const NDArray& dx,
                             const Arguments& arguments) const = 0;

  /// The linear map that holds at x, applied to `change`.
  virtual Expression changeAt(const Expression& x, const Expression& change, const Arguments& arguments) const;

  bool gradientReadsOperands() const override { return false; }

 protected:
  SlidingOp(const OpRow& row, int iArguments);
};

}  // namespace sd::ops
