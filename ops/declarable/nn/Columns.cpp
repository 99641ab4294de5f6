// im2col and col2im, between images [batch, channels, height, width] and their columns.

#include "ops/declarable/nn/Sliding.h"

namespace sd::ops {
namespace {

Windows windowsOf(const BoundCall& call, const SlideParameters& down, const SlideParameters& across,
                  const Tensor& images, const Tensor& columns) {
  return {call.lowering, down.over(images.extent(2), columns.extent(4)),
          across.over(images.extent(3), columns.extent(5))};
}

class Im2Col final : public SlidingOp {
 public:
  explicit Im2Col(const OpRow& row) : SlidingOp(row) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const AxisValues x = extentsOfRank(call.inputs[0], 4, "[batch, channels, height, width]");
    const SlideParameters down = slideOf(call, 0);
    const SlideParameters across = slideOf(call, 1);
    outputs.emplace(PartialShape(call.inputs[0].type,
                                 {x[0], x[1], down.taps, across.taps, down.windowsIn(x[2]), across.windowsIn(x[3])}));
  }

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override {
    windowsOf(call, slideOf(call, 0), slideOf(call, 1), x, z).unfold(x, call.as<schema::Im2Col>().paddingValue, z);
  }

  void lowerGradient(const BoundCall& call, const Tensor& x, const Tensor& g, const Tensor& dx) const override {
    windowsOf(call, slideOf(call, 0), slideOf(call, 1), x, g).fold(g, dx);
  }

  Expression changeAt(const Expression& /*x*/, const Expression& change, const Parameters& parameters) const override {
    schema::Im2Col linear = parameters.as<schema::Im2Col>();
    linear.paddingValue = 0;
    return call(*this, {change}, linear);
  }

 private:
  static SlideParameters slideOf(const Call& call, int axis) {
    return SlideParameters::of(call.as<schema::Im2Col>(), axis);
  }
};

class Col2Im final : public SlidingOp {
 public:
  explicit Col2Im(const OpRow& row) : SlidingOp(row) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const auto& p = call.as<schema::Col2Im>();
    SlideParameters::requireHeightAndWidth({p.size, p.strides, p.padding, p.dilation});
    const AxisValues x = extentsOfRank(call.inputs[0], 6, "as im2col gives");
    for (const int axis : {0, 1}) {
      slideOf(call, axis, x[2 + axis]).check();
      if (p.size[axis] < 0) refuse("an image's extent cannot be ", p.size[axis]);
    }
    outputs.emplace(PartialShape(floatType(call.inputs[0].type), {x[0], x[1], p.size[0], p.size[1]}));
  }

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override {
    windowsFor(call, z, x).fold(x, z);
  }

  void lowerGradient(const BoundCall& call, const Tensor& x, const Tensor& g, const Tensor& dx) const override {
    windowsFor(call, g, x).unfold(g, 0, dx);
  }

 private:
  static SlideParameters slideOf(const Call& call, int axis, Long taps) {
    const auto& p = call.as<schema::Col2Im>();
    return {taps, p.strides[axis], p.padding[axis], p.dilation[axis]};
  }

  static Windows windowsFor(const BoundCall& call, const Tensor& images, const Tensor& columns) {
    return windowsOf(call, slideOf(call, 0, columns.extent(2)), slideOf(call, 1, columns.extent(3)), images, columns);
  }
};

}  // namespace

Definition defineIm2Col(const OpRow& row) { return std::make_unique<Im2Col>(row); }
Definition defineCol2Im(const OpRow& row) { return std::make_unique<Col2Im>(row); }

}  // namespace sd::ops
