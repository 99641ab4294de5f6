// The kernels of convolutions in one to three dimensions, and of their gradients.
#pragma once

#include "loops/kernels/Lowering.h"
#include "loops/kernels/PostOps.h"
#include "loops/kernels/Slide.h"

namespace sd {

/// To a kernel, each group of a convolution is a product. The left factor has a row, or patch, for each window. Its
/// terms are the window's taps, each with the group's input channels.
struct ConvolutionShape {
  /// float32 or float64.
  DataType type;
  Long batch;
  Long groups;
  /// The channels of one group.
  Long inputs;
  Long outputs;
  Slides slides;
  /// Of the images, and of the results: 1, or -1 for the last.
  int channelAxis;

  SD_HOST_DEVICE Long windows() const { return batch * slides.windows(); }
  SD_HOST_DEVICE Long terms() const { return slides.taps() * inputs; }
  /// Then the groups lie side by side, as the columns of a single matrix of weights.
  bool isDepthwise() const { return groups > 1 && inputs == 1 && outputs == 1; }

  Need needOfImages() const { return {.type = type, .layout = Layout::Pixels, .channelAxis = channelAxis}; }
  Long pixelStrideOf(const Tensor& images) const { return sd::pixelStrideOf(images, channelAxis).value(); }
};

/// Its inputs are the images, the weights, and those of its post-ops. The weights are [groups, terms, outputs]: dense
/// on a GPU, and on a CPU in the strips of a PackedFactor.
struct Convolution {
  static constexpr std::string_view kName = "convolution";
  static constexpr bool kTakesEpilogue = true;
  enum Operand { kImages, kWeights };

  ConvolutionShape shape;
  /// Set if the weights are a graph's, and come packed.
  std::optional<WeightUse> weightUse = {};
  /// Only for a CPU.
  PostOps postOps = {};

  Need needOf(int operand) const {
    if (operand == kImages || operand == 2 + postOps.operands) return shape.needOfImages();
    return operand == kWeights && !weightUse.has_value() ? Need{shape.type} : Need{.layout = Layout::Any};
  }

  int columnAxis() const { return shape.channelAxis; }
  static bool takesPostOps() { return true; }
};

/// Its inputs are the images and the gradient of the results. Its output is dense [parts, groups, terms, outputs], or
/// if it is depthwise [parts, taps, groups]. Each part has the sums over an equal share of the windows.
struct WeightGradient {
  static constexpr std::string_view kName = "weight gradient";

  ConvolutionShape shape;
  Long parts;

  Need needOf(int operand) const { return operand < 2 ? shape.needOfImages() : Need{shape.type}; }
};

/// An axis as two, of which the first has `groups` indices.
Tensor splitIntoGroups(const Tensor& tensor, int axis, Long groups);

/// Grouped weights in the kernels' order: [groups, taps..., inputs, outputs], or for a depthwise one with the groups
/// last.
Tensor asMatrices(const Tensor& grouped, bool isDepthwise);

/// Runs the kernel. The weights are [groups, outputs, inputs, taps...], with any strides.
void runConvolution(Lowering& lowering, ConvolutionShape shape, const Tensor& images, Tensor grouped,
                    const Tensor& results);

/// The three arrays of one convolution, or their gradients, in any type and with any strides. Each follows from the
/// other two.
struct ConvolutionJob {
  DataType computeType;
  Slides slides;
  Long groups;
  /// Whether the images and the results are [batch, ..., channels], and not [batch, channels, ...].
  bool channelsLast;
  Tensor images;
  /// [outputs, inputs of a group, taps...].
  Tensor weights;
  Tensor results;

  int dimensions() const { return weights.rank() - 2; }
  int channelAxis() const { return channelsLast ? images.rank() - 1 : 1; }
  int firstImageAxis() const { return channelsLast ? 1 : 2; }
  ConvolutionShape shape() const;
  Tensor groupedWeights() const { return splitIntoGroups(weights, 0, groups); }

  /// Whether each of several channels is a group that makes several. Products of so few terms would be slow, so each
  /// channel is repeated, and the convolution becomes depthwise.
  bool multipliesChannels() const { return groups > 1 && weights.extent(1) == 1 && weights.extent(0) > groups; }

  /// Like its own, with that many channels, which are last in memory.
  Tensor newImages(Lowering& lowering, Long channels) const;
};

void lowerConvolution(Lowering& lowering, ConvolutionJob job);
/// Writes the images. This is also the transposed convolution.
void lowerImageGradient(Lowering& lowering, const ConvolutionJob& job);
/// Writes the weights.
void lowerWeightGradient(Lowering& lowering, ConvolutionJob job);

}  // namespace sd
