#include "loops/kernels/Convolution.h"

#include "libnd4j/Memory.h"
#include "loops/kernels/PackedFactor.h"

namespace sd {

Tensor splitIntoGroups(const Tensor& tensor, int axis, Long groups) {
  std::vector<Long> extents(tensor.extents().begin(), tensor.extents().end());
  extents[axis] /= groups;
  extents.insert(extents.begin() + axis, groups);
  return tensor.reshaped(extents);
}

ConvolutionShape ConvolutionJob::shape() const {
  return {computeType, images.extent(0),     groups, weights.extent(1), weights.extent(0) / groups,
          slides,      channelsLast ? -1 : 1};
}

Tensor ConvolutionJob::newImages(Lowering& lowering, Long channels) const {
  AxisValues extents(images.extents());
  extents[channelAxis()] = channels;
  return lowering.temporary(shape().needOfImages().shapeFor(computeType, extents));
}

Tensor asMatrices(const Tensor& grouped, bool isDepthwise) {
  AxisValues axes({isDepthwise ? 1 : 0});
  for (int axis = 3; axis < grouped.rank(); ++axis) axes.push_back(axis);
  axes.push_back(2);
  axes.push_back(isDepthwise ? 0 : 1);
  return grouped.permuted(axes);
}

namespace {

void repeatChannels(Lowering& lowering, ConvolutionJob& job) {
  const int axis = job.channelAxis();
  const Tensor repeated = job.newImages(lowering, job.weights.extent(0));
  lowering.copy(splitIntoGroups(job.images, axis, job.groups), splitIntoGroups(repeated, axis, job.groups));
  job.images = repeated;
  job.groups = job.weights.extent(0);
}

/// Leaves out the outer taps that meet only padding, as those of a wide dilation do on a small image.
void dropIdleTaps(Slides& slides, Tensor& grouped) {
  for (int axis = 0, rank = grouped.rank() - 3; axis < rank; ++axis) {
    Slide& slide = slides.along(axis, rank);
    Slide::Range kept{0, slide.taps};
    while (kept.size() > 1 && slide.windowsOf(kept.first).size() == 0) ++kept.first;
    while (kept.size() > 1 && slide.windowsOf(kept.end - 1).size() == 0) --kept.end;
    grouped = grouped.sliced(3 + axis, kept.first, kept.size());
    slide.padding -= kept.first * slide.dilation;
    slide.taps = kept.size();
  }
}

/// Whether so many taps fall in the padding, as with a wide dilation, that it pays to sum a product for each tap.
bool goesByTaps(const ConvolutionShape& shape) {
  constexpr double kLargestShareInside = 0.55;
  constexpr Long kFewestInputs = 256;
  constexpr Long kFewestWindows = 100;
  if (shape.inputs < std::max(kFewestInputs, 2 * shape.outputs) || shape.windows() < kFewestWindows) return false;
  double shareInside = 1;
  for (const Slide& slide : {shape.slides.deep, shape.slides.down, shape.slides.across}) {
    double inside = 0;
    for (int tap = 0; tap < slide.taps; ++tap) inside += slide.windowsOf(tap).size();
    shareInside *= inside / slide.taps / slide.windows;
  }
  return shape.slides.taps() > 1 && shape.slides.taps() <= 27 && shareInside <= kLargestShareInside;
}

/// Each tap's products, for the windows in which it meets the image, go to a layer of their own.
void runByTaps(Lowering& lowering, const ConvolutionJob& job) {
  AxisValues extents({job.slides.taps()});
  for (const Long extent : job.results.extents()) extents.push_back(extent);
  const Need layout{.layout = Layout::Pixels, .channelAxis = job.channelAxis() + 1};
  const Tensor layers = lowering.temporary(layout.shapeFor(job.computeType, extents));
  lowering.fill(layers, 0);
  for (Long number = 0; number < extents[0]; ++number) {
    ConvolutionShape shape = job.shape();
    Tensor grouped = job.groupedWeights();
    Tensor layer = layers.sliced(0, number, 1).reshaped(job.results.extents());
    for (int axis = 0, rest = static_cast<int>(number); axis < job.dimensions(); ++axis) {
      Slide& slide = shape.slides.along(axis, job.dimensions());
      const int tap = rest % slide.taps;
      rest /= slide.taps;
      const Slide::Range inside = slide.windowsOf(tap);
      grouped = grouped.sliced(3 + axis, tap, 1);
      layer = layer.sliced(job.firstImageAxis() + axis, inside.size() > 0 ? inside.first : 0, inside.size());
      slide = {slide.extent, 1, slide.stride, -slide.at(inside.first, tap), 1, inside.size()};
    }
    if (!layer.isEmpty()) runConvolution(lowering, shape, job.images, grouped, layer);
  }
  lowering.run(sumJob(layers, job.results, true, 1));
}

/// Threads share out the weights, or if those are few, the windows. The count follows from the shape alone.
Long partsOfWindows(const ConvolutionShape& shape, Device device) {
  constexpr Long kFewestWindows = 256;
  const Long enoughSums = !device.isHost()      ? (shape.isDepthwise() ? 1 << 18 : 1)
                          : shape.isDepthwise() ? 1 << 16
                                                : 1 << 17;
  const Long most = device.isHost() ? 64 : 4096;
  Long parts = std::clamp(enoughSums / (shape.groups * shape.terms() * shape.outputs), Long{1},
                          std::clamp(shape.windows() / kFewestWindows, Long{1}, most));
  while (!shape.isDepthwise() && shape.windows() % parts != 0) --parts;
  return parts;
}

}  // namespace

void runConvolution(Lowering& lowering, ConvolutionShape shape, const Tensor& images, Tensor grouped,
                    const Tensor& results) {
  dropIdleTaps(shape.slides, grouped);
  const Tensor matrices = asMatrices(grouped, shape.isDepthwise());
  // Only the direct algorithm widens weights as it goes, and it is sure to be chosen for a single tap.
  const WeightFormat wide = formatOf(shape.type, shape.type);
  const bool staysNarrow = shape.slides.taps() == 1 && !shape.isDepthwise();
  const Convolution kernel{shape, lowering.weightUseOf(matrices, Convolution::kWeights,
                                                       staysNarrow ? formatOf(matrices.dataType(), shape.type) : wide)};
  if (kernel.weightUse.has_value()) return lowering.run(kernel, {images, matrices}, {results});
  const Tensor weights = lowering.device.isHost() ? PackedFactor::packed(lowering, matrices, wide) : matrices;
  lowering.run(kernel, {images, weights}, {results});
}

void lowerConvolution(Lowering& lowering, ConvolutionJob job) {
  if (job.results.isEmpty()) return;
  if (job.images.isEmpty() || job.weights.isEmpty()) return lowering.fill(job.results, 0);
  if (job.multipliesChannels()) repeatChannels(lowering, job);
  if (!goesByTaps(job.shape()))
    return runConvolution(lowering, job.shape(), job.images, job.groupedWeights(), job.results);
  job.images = lowering.suited(job.images, job.shape().needOfImages());
  runByTaps(lowering, job);
}

void lowerWeightGradient(Lowering& lowering, ConvolutionJob job) {
  if (job.weights.isEmpty()) return;
  if (job.images.isEmpty() || job.results.isEmpty()) return lowering.fill(job.weights, 0);
  if (job.multipliesChannels()) repeatChannels(lowering, job);
  const ConvolutionShape shape = job.shape();
  const Tensor matrices = asMatrices(job.groupedWeights(), shape.isDepthwise());
  AxisValues extents({partsOfWindows(shape, lowering.device)});
  for (const Long extent : matrices.extents()) extents.push_back(extent);
  const Tensor parts = lowering.temporary(ShapeInfo(shape.type, extents));
  lowering.run(WeightGradient{shape, extents[0]}, {job.images, job.results}, {parts});
  if (extents[0] == 1) return lowering.copy(parts.reshaped(matrices.extents()), matrices);
  lowering.run(sumJob(parts, matrices, true, 1));
}

}  // namespace sd
