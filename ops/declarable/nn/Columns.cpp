// im2col and col2im, between images [batch, channels, height, width] and their columns.
#include "libnd4j/Types.h"
#include "ops/declarable/nn/Sliding.h"

namespace sd::ops {
namespace {

Slides slidesOf(const SlideArguments& down, const SlideArguments& across, const NDArray& images,
                const NDArray& columns) {
  return {down.over(images.sizeAt(2), columns.sizeAt(4)), across.over(images.sizeAt(3), columns.sizeAt(5))};
}

/// T argument 0 is the value of the padding.
class Im2Col final : public SlidingOp {
 public:
  explicit Im2Col(const OpRow& row) : SlidingOp(row, 9) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const AxisValues x = extentsOfRank(call.inputs[0], 4, "[batch, channels, height, width]");
    const SlideArguments down = SlideArguments::of(call.arguments, 0);
    const SlideArguments across = SlideArguments::of(call.arguments, 1);
    outputs.emplace(PartialShape(call.inputs[0].type,
                                 {x[0], x[1], down.taps, across.taps, down.windowsIn(x[2]), across.windowsIn(x[3])}));
  }

  void lowerForward(const NDArray& x, const NDArray& z, const Arguments& arguments) const override {
    unfold(slidesFor(arguments, x, z), x, arguments.t.empty() ? 0 : arguments.t[0], z);
  }

  void lowerGradient(const NDArray& x, const NDArray& g, const NDArray& dx, const Arguments& arguments) const override {
    fold(slidesFor(arguments, x, g), g, dx);
  }

 private:
  static Slides slidesFor(const Arguments& arguments, const NDArray& images, const NDArray& columns) {
    return slidesOf(SlideArguments::of(arguments, 0), SlideArguments::of(arguments, 1), images, columns);
  }
};

/// Its I arguments are the strides, paddings, the image's extents and the dilations, each down and then across.
class Col2Im final : public SlidingOp {
 public:
  explicit Col2Im(const OpRow& row) : SlidingOp(row, 8) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const AxisValues x = extentsOfRank(call.inputs[0], 6, "as im2col gives");
    const ListView<Long> i = call.arguments.i;
    for (const int axis : {0, 1}) {
      slideOf(call.arguments, axis, x[2 + axis]).check();
      if (i[4 + axis] < 0) refuse("an image's extent cannot be ", i[4 + axis]);
    }
    outputs.emplace(PartialShape(floatType(call.inputs[0].type), {x[0], x[1], i[4], i[5]}));
  }

  void lowerForward(const NDArray& x, const NDArray& z, const Arguments& arguments) const override {
    fold(slidesFor(arguments, z, x), x, z);
  }

  void lowerGradient(const NDArray& x, const NDArray& g, const NDArray& dx, const Arguments& arguments) const override {
    unfold(slidesFor(arguments, g, x), g, 0, dx);
  }

 private:
  static SlideArguments slideOf(const Arguments& arguments, int axis, Long taps) {
    return {taps, arguments.i[axis], arguments.i[2 + axis], arguments.i[6 + axis]};
  }

  static Slides slidesFor(const Arguments& arguments, const NDArray& images, const NDArray& columns) {
    return slidesOf(slideOf(arguments, 0, columns.sizeAt(2)), slideOf(arguments, 1, columns.sizeAt(3)), images,
                    columns);
  }
};

}  // namespace

Definition defineIm2Col(const OpRow& row) { return std::make_unique<Im2Col>(row); }
Definition defineCol2Im(const OpRow& row) { return std::make_unique<Col2Im>(row); }

}  // namespace sd::ops
