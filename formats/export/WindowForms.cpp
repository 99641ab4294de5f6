// The forms of convolutions and pooling.
#include <numeric>

#include "formats/export/Form.h"
#include "ops/declarable/images/Sliding.h"

namespace sd::exporters {
namespace {

using ops::PaddingMode;
using ops::SlideParameters;

/// ONNX's images have their channels first. So an op on others runs between two transpositions.
template <class S>
Outputs withChannelsFirst(const Node& n, int rank) {
  S p = n.as<S>();
  p.channelsLast = false;
  std::vector<Long> order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  const Expression axes = integersBeside(n[0], order);
  std::vector<Expression> inputs(n.inputs.begin(), n.inputs.end());
  inputs[0] = call(BuiltIn::permute, {n[0], axes});
  return call(BuiltIn::inverse_permute, {call(n.op, inputs, p), axes});
}

Long imageExtent(const PartialShape& images, int axis) { return images.ranked ? images.extents[2 + axis] : kUnknown; }

/// The attributes that say how windows move, collected axis by axis.
class WindowAttributes {
 public:
  /// For windows that move over an image of that extent, which may be unknown.
  void addWindows(const SlideParameters& slide, Long extent) {
    const bool isFixed = slide.mode == PaddingMode::Given || slide.mode == PaddingMode::Causal || slide.stride == 1;
    if (slide.mode == PaddingMode::Given) return add(slide, slide.before, slide.after);
    if (slide.taps == kUnknown || (extent == kUnknown && !isFixed)) return addAutomatic(slide);
    const Long some = extent == kUnknown ? 1 : extent;
    const Slide over = slide.over(some, slide.windowsIn(some));
    add(slide, over.padding, slide.mode == PaddingMode::Causal ? 0 : over.paddingAfter);
  }

  /// For a transposed convolution, which makes an image of that extent from that many windows.
  void addTransposed(const SlideParameters& slide, Long extent, Long windows) {
    const Slide over = slide.over(extent, windows);
    const Long covered = (windows - 1) * slide.stride + (slide.taps - 1) * slide.dilation + 1 - over.padding;
    add(slide, over.padding, std::max(covered - extent, Long{0}));
    outputPadding.push_back(std::max(extent - covered, Long{0}));
  }

  void add(const SlideParameters& slide, Long before, Long after) {
    if (before < 0 || after < 0) throw NoForm{kCutsEnds};
    strides_.push_back(slide.stride);
    dilations_.push_back(slide.dilation);
    before_.push_back(before);
    after_.push_back(after);
  }

  /// Leaves the padding to the runtime.
  void addAutomatic(const SlideParameters& slide) {
    if (slide.mode == PaddingMode::Causal) throw NoForm{" for causal weights whose size is unknown"};
    if (slide.mode == PaddingMode::Centred && (slide.taps - 1) * slide.dilation + 1 < slide.stride)
      throw NoForm{kCutsEnds};
    automatic_ = slide.mode == PaddingMode::SameLower ? "SAME_LOWER" : "SAME_UPPER";
    add(slide, 0, 0);
  }

  Attributes all() const {
    std::vector<Long> pads = before_;
    pads.insert(pads.end(), after_.begin(), after_.end());
    Attributes attributes{{"strides", strides_}, {"dilations", dilations_}};
    attributes.push_back(automatic_.empty() ? Attribute{"pads", pads} : Attribute{"auto_pad", automatic_});
    if (!outputPadding.empty()) attributes.push_back({"output_padding", outputPadding});
    return attributes;
  }

  std::vector<Long> outputPadding;

 private:
  static constexpr const char* kCutsEnds = " for centred windows that leave out the ends of an image";

  std::vector<Long> strides_;
  std::vector<Long> dilations_;
  std::vector<Long> before_;
  std::vector<Long> after_;
  std::string automatic_;
};

Long groupsOf(const schema::Convolution& p, Long channels, const PartialShape& weights) {
  if (p.groups != -1) return p.groups;
  if (channels == kUnknown || !weights.ranked || weights.extents[1] == kUnknown)
    throw NoForm{" for groups that follow from unknown channels"};
  return std::max(channels / std::max(weights.extents[1], Long{1}), Long{1});
}

Attributes attributesOfConvolution(const Node& n, const PartialShape& weights, int dimensions) {
  const auto& p = n.as<schema::Convolution>();
  const PartialShape x = n[0].shape();
  WindowAttributes windows;
  std::vector<Long> size;
  for (int axis = 0; axis < dimensions; ++axis) {
    SlideParameters slide = SlideParameters::of(p, axis, dimensions, imageExtent(weights, axis));
    slide.outputPadding = SlideParameters::numberFor(p.outputPadding, axis, dimensions, 0, "output paddings");
    const bool knowsWindows =
        ListView<Long>(x.extents).size() > 2 && std::ranges::count(ListView<Long>(x.extents).subspan(2), kUnknown) == 0;
    if (n.form.op != BuiltIn::conv_transpose) {
      windows.addWindows(slide, imageExtent(x, axis));
    } else if (weights.isComplete() && knowsWindows) {
      windows.addTransposed(slide, imageExtent(n.results[0], axis), imageExtent(x, axis));
    } else if (weights.isComplete() && p.size.empty() && slide.mode != PaddingMode::Given) {
      // The padding is the same for any number of windows.
      windows.addTransposed(slide, slide.extentFrom(1), 1);
    } else {
      slide.mode == PaddingMode::Given ? windows.add(slide, slide.before, slide.after) : windows.addAutomatic(slide);
      windows.outputPadding.push_back(slide.outputPadding);
      if (!p.size.empty()) size.push_back(SlideParameters::numberFor(p.size, axis, dimensions, 0, "sizes"));
    }
  }
  Attributes attributes = windows.all();
  attributes.push_back({"group", groupsOf(p, x.ranked ? x.extents[1] : kUnknown, weights)});
  if (!size.empty()) attributes.push_back({"output_shape", size});
  return attributes;
}

Outputs convolution(const Node& n) {
  const bool isOfFloats = isFloat(n.type());
  const bool isQuantized = n.form.op == BuiltIn::quantized_conv;
  const Expression& weights = n[isQuantized ? 3 : 1];
  const int rank = rankNeededOf(weights.shape().ranked ? weights : n[0]);
  if (n.as<schema::Convolution>().channelsLast) return withChannelsFirst<schema::Convolution>(n, rank);
  const DataType type = isOfFloats ? portableType(n.type()) : n.type();
  Inputs inputs;
  for (const Expression& input : n.inputs) inputs.emplace_back(isOfFloats ? input.as(type) : input);
  if (isOfFloats && n.has(2) && n[2].shape().rank() != 1) inputs[2] = inputs[2]->reshape({-1});
  return n.write(n.form.onnxOp, inputs, attributesOfConvolution(n, weights.shape(), rank - 2), type);
}

/// conv_images(images, weights, results) is a transposed convolution to the images' size.
Outputs convolutionToImages(const Node& n) {
  schema::Convolution p = n.as<schema::Convolution>();
  const int rank = rankNeededOf(n[0]);
  const PartialShape images = n[0].shape();
  const ListView<Long> size = ListView<Long>(images.extents).subspan(p.channelsLast ? 1 : 2, rank - 2);
  if (std::ranges::count(size, kUnknown) > 0) throw NoForm{" for images whose size is unknown"};
  p.size = size;
  p.groups = groupsOf(p, images.extents[p.channelsLast ? rank - 1 : 1], n[1].shape());
  return call(BuiltIn::conv_transpose, {n[2], n[1]}, p);
}

Attributes attributesOfPooling(const Node& n) {
  const auto& p = n.as<schema::Pool>();
  const auto dimensions = static_cast<int>(p.kernel.size());
  WindowAttributes windows;
  for (int axis = 0; axis < dimensions; ++axis) {
    windows.addWindows(SlideParameters::of(p, axis, dimensions, p.kernel[axis], p.kernel[axis]),
                       imageExtent(n[0].shape(), axis));
  }
  Attributes attributes = windows.all();
  attributes.push_back({"kernel_shape", std::vector(p.kernel.begin(), p.kernel.end())});
  if (n.form.onnxOp == "AveragePool") attributes.push_back({"count_include_pad", Long{p.countsPadding}});
  if (n.form.onnxOp == "LpPool") attributes.push_back({"p", p.p});
  if (p.ceilMode && PaddingMode{p.paddingMode} == PaddingMode::Given) {
    // Only from this opset on does ONNX drop a last window that starts in the padding.
    n.exporter().requireOpset(22);
    attributes.push_back({"ceil_mode", Long{1}});
  }
  return attributes;
}

/// ONNX Runtime miscounts padding that differs between the axes. Says whether the mean has such padding.
bool countsUnevenPadding(const schema::Pool& p) {
  return p.countsPadding && !p.ceilMode && PaddingMode{p.paddingMode} == PaddingMode::Given &&
         std::ranges::adjacent_find(p.padding, std::not_equal_to()) != p.padding.end();
}

Expression meansOfPadded(const Node& n) {
  schema::Pool p = n.as<schema::Pool>();
  std::vector<Long> amounts;
  for (int axis = 0; axis < std::ssize(p.kernel); ++axis) {
    const SlideParameters slide = SlideParameters::of(p, axis, static_cast<int>(p.kernel.size()), p.kernel[axis]);
    amounts.insert(amounts.end(), {slide.before, slide.after});
  }
  p.padding = {};
  return call(n.op, {n[0].pad(amounts)}, p);
}

Outputs pooling(const Node& n) {
  const auto& p = n.as<schema::Pool>();
  if (p.channelsLast) return withChannelsFirst<schema::Pool>(n, static_cast<int>(p.kernel.size()) + 2);
  if (n.form.onnxOp == "AveragePool" && countsUnevenPadding(p)) return meansOfPadded(n);
  const Expression x = portable(n[0].as(floatType(n[0].dataType())));
  if (n.form.op != BuiltIn::max_pool_indices) return n.write(n.form.onnxOp, {x}, attributesOfPooling(n));
  // ONNX counts through the whole array.
  const std::vector<Expression> outputs =
      n.exporter().addNode("MaxPool", {x}, attributesOfPooling(n), {n.results[0].as(x.dataType()), n.results[0]});
  return outputs[1] % ops::lengthBetween(x, 2);
}

}  // namespace

Forms windowForms() {
  using enum BuiltIn;
  static constexpr auto kForms = std::to_array<Form>({
      {conv, &convolution, "Conv"},
      {conv_transpose, &convolution, "ConvTranspose"},
      {conv_images, &convolutionToImages},
      {conv_integer, &convolution, "ConvInteger"},
      {quantized_conv, &convolution, "QLinearConv"},
      {max_pool, &pooling, "MaxPool"},
      {max_pool_indices, &pooling, "MaxPool"},
      {maxpool2d, &pooling, "MaxPool"},
      {maxpool3dnew, &pooling, "MaxPool"},
      {avg_pool, &pooling, "AveragePool"},
      {avgpool2d, &pooling, "AveragePool"},
      {avgpool3dnew, &pooling, "AveragePool"},
      {norm_pool, &pooling, "LpPool"},
      {pnormpool2d, &pooling, "LpPool"},
  });
  return kForms;
}

}  // namespace sd::exporters
