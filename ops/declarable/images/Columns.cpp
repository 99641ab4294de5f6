// im2col and col2im, between images [batch, channels, height, width] and their columns.

#include "loops/kernels/Windows.h"
#include "ops/declarable/LinearOp.h"
#include "ops/declarable/images/Sliding.h"

namespace sd::ops {
namespace {

void requireHeightAndWidth(ListView<ListView<Long>> lists) {
  for (const ListView<Long> list : lists) {
    if (list.size() != 2) refuse("each list must have a number for the height and the width, unlike ", list);
  }
}

Windows windowsOf(const BoundCall& call, const SlideParameters& down, const SlideParameters& across,
                  const Tensor& images, const Tensor& columns) {
  return {call.lowering,
          {.down = down.over(images.extent(2), columns.extent(4)),
           .across = across.over(images.extent(3), columns.extent(5))}};
}

class Im2Col final : public LinearOp {
 public:
  explicit Im2Col(const OpRow& row) : LinearOp(row) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const AxisValues x = extentsOfRank(call.inputs[0], 4, "[batch, channels, height, width]");
    const SlideParameters down = slideOf(call, 0);
    const SlideParameters across = slideOf(call, 1);
    outputs.emplace(PartialShape(call.inputs[0].type, {x[0], x[1], down.taps, across.taps, windowsIn(call, down, x[2]),
                                                       windowsIn(call, across, x[3])}));
  }

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override {
    windowsOf(call, slideOf(call, 0), slideOf(call, 1), x, z).unfold(x, call.as<schema::Im2Col>().paddingValue, z);
  }

  void lowerGradient(const BoundCall& call, const Tensor& x, const Tensor& g, const Tensor& dx) const override {
    windowsOf(call, slideOf(call, 0), slideOf(call, 1), x, g).fold(g, dx);
  }

  Expression changeAt(std::vector<Expression> /*inputs*/, const Expression& change,
                      const Parameters& parameters) const override {
    schema::Im2Col linear = parameters.as<schema::Im2Col>();
    linear.paddingValue = 0;
    return call(*this, {change}, linear);
  }

 private:
  static SlideParameters slideOf(const Call& call, int axis) {
    const auto& p = call.as<schema::Im2Col>();
    requireHeightAndWidth({p.kernel, p.strides, p.padding, p.dilation});
    requireWithin(p.paddingMode, 0, 2, "the padding mode");
    SlideParameters slide = SlideParameters::of(p, axis, 2, SlideParameters::tapsIn(p.kernel, axis));
    slide.mode = PaddingMode::Given;
    return slide;
  }

  /// The padding mode decides only how many there are.
  static Long windowsIn(const Call& call, SlideParameters slide, Long extent) {
    slide.mode = PaddingMode{call.as<schema::Im2Col>().paddingMode};
    return slide.windowsIn(extent);
  }
};

class Col2Im final : public LinearOp {
 public:
  explicit Col2Im(const OpRow& row) : LinearOp(row) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const auto& p = call.as<schema::Col2Im>();
    requireHeightAndWidth({p.size, p.strides, p.padding, p.dilation});
    const AxisValues x = extentsOfRank(call.inputs[0], 6, "as im2col gives");
    for (const int axis : {0, 1}) {
      slideOf(call, axis, x[2 + axis] == 0 ? 1 : x[2 + axis]).check();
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
    return {taps, p.strides[axis], p.padding[axis], p.padding[axis], p.dilation[axis]};
  }

  static Windows windowsFor(const BoundCall& call, const Tensor& images, const Tensor& columns) {
    return windowsOf(call, slideOf(call, 0, columns.extent(2)), slideOf(call, 1, columns.extent(3)), images, columns);
  }
};

}  // namespace

Definition defineIm2Col(const OpRow& row) { return std::make_unique<Im2Col>(row); }
Definition defineCol2Im(const OpRow& row) { return std::make_unique<Col2Im>(row); }

}  // namespace sd::ops
