#include "formats/samediff/WindowForms.h"

#include "ops/declarable/images/Sliding.h"
#include "ops/nd4j/formulas/Formulas.h"

namespace sd::graph::flat {
namespace {

using ops::SlideParameters;

bool isPaddedEvenly(const SlideParameters& slide) {
  return slide.mode == ops::PaddingMode::Given && slide.before == slide.after;
}

}  // namespace

std::optional<ops::Expression> asPooling2D(ops::BuiltIn op, const ops::Expression& x, schema::Pool p) {
  if (p.kernel.size() != 2 || p.ceilMode) return std::nullopt;
  const SlideParameters down = SlideParameters::of(p, 0, 2, p.kernel[0], p.kernel[0]);
  const SlideParameters across = SlideParameters::of(p, 1, 2, p.kernel[1], p.kernel[1]);
  if (!isPaddedEvenly(down) || !isPaddedEvenly(across)) return std::nullopt;
  p.strides = {down.stride, across.stride};
  p.padding = {down.before, across.before};
  p.dilation = {down.dilation, across.dilation};
  return call(op, {x}, p);
}

std::optional<ops::Expression> asConvolution2D(std::vector<ops::Expression> inputs, const schema::Convolution& p,
                                               bool isTransposed) {
  const PartialShape weights = inputs[1].shape();
  if (!weights.isComplete() || weights.rank() != 4 || !p.outputPadding.empty() || !p.size.empty()) return std::nullopt;
  const AxisValues& extents = weights.extents;
  const SlideParameters down = SlideParameters::of(p, 0, 2, extents[2]);
  const SlideParameters across = SlideParameters::of(p, 1, 2, extents[3]);
  if (!isPaddedEvenly(down) || !isPaddedEvenly(across)) return std::nullopt;

  const bool isGrouped = p.groups != 1;
  const PartialShape x = inputs[0].shape();
  const Long groups = p.groups == -1 && x.ranked ? x.extents[p.channelsLast ? 3 : 1] : p.groups;
  if (isGrouped && (isTransposed || extents[1] != 1 || groups < 1)) return std::nullopt;
  inputs[1] = isGrouped ? inputs[1].reshape({groups, -1, extents[2], extents[3]}).permute({2, 3, 0, 1})
                        : inputs[1].permute({2, 3, 1, 0});
  Arguments arguments;
  arguments.i = {down.taps,     across.taps,     down.stride, across.stride,         down.before, across.before,
                 down.dilation, across.dilation, 0,           p.channelsLast ? 1 : 0};
  const char* name = isTransposed ? "deconv2d" : isGrouped ? "depthwise_conv2d" : "conv2d";
  return call(ops::nd4j::formulaNamed(name), inputs, arguments);
}

}  // namespace sd::graph::flat
