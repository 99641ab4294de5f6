#include "loops/kernels/Convolution.h"

#include <numeric>

#include "libnd4j/Memory.h"
#include "loops/kernels/PackedFactor.h"

namespace sd {
namespace {

int dimensionsOf(const ConvolutionJob& job) { return job.weights.rank() - 2; }
int channelAxisOf(const ConvolutionJob& job) { return job.channelsLast ? job.images.rank() - 1 : 1; }
int firstImageAxis(const ConvolutionJob& job) { return job.channelsLast ? 1 : 2; }

ConvolutionShape shapeOf(const ConvolutionJob& job) {
  return {
      job.computeType, job.images.extent(0),     job.groups, job.weights.extent(1), job.weights.extent(0) / job.groups,
      job.slides,      job.channelsLast ? -1 : 1};
}

/// An axis as two, of which the first has `groups` indices.
Tensor splitIntoGroups(const Tensor& tensor, int axis, Long groups) {
  std::vector<Long> extents(tensor.extents().begin(), tensor.extents().end());
  extents[axis] /= groups;
  extents.insert(extents.begin() + axis, groups);
  return tensor.reshaped(extents);
}

/// The weights as [groups, outputs, inputs, taps...].
Tensor groupedWeights(const ConvolutionJob& job) { return splitIntoGroups(job.weights, 0, job.groups); }

/// Grouped weights in the kernels' order: [groups, taps..., inputs, outputs], or for a depthwise one with the groups
/// last.
Tensor asMatrices(const Tensor& grouped, bool isDepthwise) {
  AxisValues axes({isDepthwise ? 1 : 0});
  for (int axis = 3; axis < grouped.rank(); ++axis) axes.push_back(axis);
  axes.push_back(2);
  axes.push_back(isDepthwise ? 0 : 1);
  return grouped.permuted(axes);
}

Tensor withChannelsLast(const ConvolutionJob& job, const Tensor& images) {
  AxisValues order({0});
  for (int axis = 0; axis < dimensionsOf(job); ++axis) order.push_back(firstImageAxis(job) + axis);
  order.push_back(channelAxisOf(job));
  return images.permuted(order);
}

/// New images like the job's, with their channels last in memory.
Tensor imagesWithChannels(Lowering& lowering, const ConvolutionJob& job, Long channels) {
  AxisValues extents(job.images.extents());
  extents[channelAxisOf(job)] = channels;
  return lowering.temporary(shapeOf(job).needOfImages().shapeFor(job.computeType, extents));
}

/// Whether each of several channels is a group that makes several. Products of so few terms would be slow, so each
/// channel is repeated, and the convolution becomes depthwise.
bool multipliesChannels(const ConvolutionJob& job) {
  return job.groups > 1 && job.weights.extent(1) == 1 && job.weights.extent(0) > job.groups;
}

void repeatChannels(Lowering& lowering, ConvolutionJob& job) {
  const int axis = channelAxisOf(job);
  const Tensor repeated = imagesWithChannels(lowering, job, job.weights.extent(0));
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

void runConvolution(Lowering& lowering, ConvolutionShape shape, const Tensor& images, Tensor grouped,
                    const Tensor& results) {
  dropIdleTaps(shape.slides, grouped);
  const Tensor matrices = asMatrices(grouped, shape.isDepthwise());
  Convolution kernel{shape, lowering.weightUseOf(matrices, Convolution::kWeights, shape.type)};
  if (kernel.weightUse.has_value()) return lowering.run(kernel, {images, matrices}, {results});
  const Tensor weights = lowering.device.isHost() ? PackedFactor::packed(lowering, matrices, shape.type) : matrices;
  lowering.run(kernel, {images, weights}, {results});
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
  const Need layout{.layout = Layout::Pixels, .channelAxis = channelAxisOf(job) + 1};
  const Tensor layers = lowering.temporary(layout.shapeFor(job.computeType, extents));
  lowering.fill(layers, 0);
  for (Long number = 0; number < extents[0]; ++number) {
    ConvolutionShape shape = shapeOf(job);
    Tensor grouped = groupedWeights(job);
    Tensor layer = layers.sliced(0, number, 1).reshaped(job.results.extents());
    for (int axis = 0, rest = static_cast<int>(number); axis < dimensionsOf(job); ++axis) {
      Slide& slide = shape.slides.along(axis, dimensionsOf(job));
      const int tap = rest % slide.taps;
      rest /= slide.taps;
      const Slide::Range inside = slide.windowsOf(tap);
      grouped = grouped.sliced(3 + axis, tap, 1);
      layer = layer.sliced(firstImageAxis(job) + axis, inside.size() > 0 ? inside.first : 0, inside.size());
      slide = {slide.extent, 1, slide.stride, -slide.at(inside.first, tap), 1, inside.size()};
    }
    if (!layer.isEmpty()) runConvolution(lowering, shape, job.images, grouped, layer);
  }
  lowering.run(sumJob(layers, job.results, true, 1));
}

/// Along one axis, every stride-th pixel meets the same taps. Such a phase of the images' gradient is a convolution of
/// the results' gradient with those taps, reversed.
struct Phase {
  int firstPixel;
  int lastTap;
  int tapStep;
  Slide slide;
};

/// The phases that have both taps and pixels.
std::vector<Phase> phasesOf(const Slide& slide) {
  const int common = std::gcd(slide.stride, slide.dilation);
  const int tapStep = slide.stride / common;
  std::vector<Phase> phases;
  for (int firstTap = 0; firstTap < std::min(tapStep, slide.taps); ++firstTap) {
    const int taps = (slide.taps - firstTap - 1) / tapStep + 1;
    const int lastTap = firstTap + (taps - 1) * tapStep;
    const int pixel = (slide.at(0, lastTap) % slide.stride + slide.stride) % slide.stride;
    if (pixel >= slide.extent) continue;
    phases.push_back({pixel,
                      lastTap,
                      tapStep,
                      {.extent = slide.windows,
                       .taps = taps,
                       .padding = (slide.at(0, lastTap) - pixel) / slide.stride,
                       .dilation = slide.dilation / common,
                       .windows = (slide.extent - pixel - 1) / slide.stride + 1}});
  }
  return phases;
}

/// Runs each combination of the phases from `axis` on. The weights have their inputs and outputs swapped.
void runPhases(Lowering& lowering, const ConvolutionJob& job, ConvolutionShape shape, const Tensor& grouped,
               const Tensor& images, int axis) {
  const int rank = dimensionsOf(job);
  if (axis == rank) return runConvolution(lowering, shape, job.results, grouped, images);
  const Slide& whole = job.slides.along(axis, rank);
  for (const auto& [firstPixel, lastTap, tapStep, slide] : phasesOf(whole)) {
    shape.slides.along(axis, rank) = slide;
    runPhases(lowering, job, shape, grouped.sliced(3 + axis, lastTap, slide.taps, -tapStep),
              images.sliced(firstImageAxis(job) + axis, firstPixel, slide.windows, whole.stride), axis + 1);
  }
}

/// Whether the windows tile the images, and each has too few numbers for a product of its own for each phase.
bool hasSmallTiles(const ConvolutionJob& job) {
  constexpr Long kMostTerms = 128;
  return job.groups == 1 && job.slides.taps() > 1 && job.slides.taps() * job.weights.extent(1) <= kMostTerms &&
         std::ranges::all_of(std::array{job.slides.deep, job.slides.down, job.slides.across}, [](const Slide& slide) {
           return slide.stride == slide.taps && slide.dilation == 1 && slide.padding == 0 &&
                  slide.extent == slide.windows * slide.taps;
         });
}

/// The images' gradient as one pointwise convolution, which gives all the pixels of each window.
void runTiles(Lowering& lowering, const ConvolutionJob& job) {
  const int rank = dimensionsOf(job);
  ConvolutionShape shape = shapeOf(job);
  shape.inputs = job.weights.extent(0);
  shape.outputs = job.weights.length() / shape.inputs;
  // The images become [batch, windows..., taps..., channels], and the weights [inputs, taps..., channels].
  Tensor images = job.images;
  AxisValues imageOrder({0});
  AxisValues weightOrder({0});
  AxisValues matrix({1, shape.inputs, shape.outputs});
  AxisValues matrixOrder({0, 2, 1});
  for (int axis = 0; axis < rank; ++axis) {
    Slide& slide = shape.slides.along(axis, rank);
    slide = {.extent = slide.windows, .windows = slide.windows};
    images = splitIntoGroups(images, firstImageAxis(job) + 2 * axis, slide.windows);
    imageOrder.push_back(firstImageAxis(job) + 2 * axis);
    weightOrder.push_back(2 + axis);
    matrix.push_back(1);
    matrixOrder.push_back(3 + axis);
  }
  for (int axis = 0; axis < rank; ++axis) imageOrder.push_back(imageOrder[1 + axis] + 1);
  imageOrder.push_back(job.channelsLast ? 2 * rank + 1 : 1);
  weightOrder.push_back(1);
  const Tensor weights = lowering.copyOf(job.weights.permuted(weightOrder), shape.type);
  AxisValues extents(job.results.extents());
  extents[channelAxisOf(job)] = shape.outputs;
  const Tensor tiles = lowering.temporary(shape.needOfImages().shapeFor(shape.type, extents));
  runConvolution(lowering, shape, job.results, weights.reshaped(matrix).permuted(matrixOrder), tiles);
  images = images.permuted(imageOrder);
  lowering.copy(withChannelsLast(job, tiles).reshaped(images.extents()), images);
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

void lowerConvolution(Lowering& lowering, ConvolutionJob job) {
  if (job.results.isEmpty()) return;
  if (job.images.isEmpty() || job.weights.isEmpty()) return lowering.fill(job.results, 0);
  if (multipliesChannels(job)) repeatChannels(lowering, job);
  if (!goesByTaps(shapeOf(job)))
    return runConvolution(lowering, shapeOf(job), job.images, groupedWeights(job), job.results);
  job.images = lowering.suited(job.images, shapeOf(job).needOfImages());
  runByTaps(lowering, job);
}

void lowerImageGradient(Lowering& lowering, const ConvolutionJob& job) {
  if (job.images.isEmpty()) return;
  if (job.results.isEmpty()) return lowering.fill(job.images, 0);
  if (hasSmallTiles(job)) return runTiles(lowering, job);
  ConvolutionJob own = job;
  if (multipliesChannels(job)) {
    own.images = imagesWithChannels(lowering, job, own.groups = job.weights.extent(0));
    lowerImageGradient(lowering, own);
    const int axis = channelAxisOf(job);
    return lowering.run(
        sumJob(splitIntoGroups(own.images, axis, job.groups), splitIntoGroups(job.images, axis, job.groups), true, 1));
  }

  ConvolutionShape shape = shapeOf(job);
  std::swap(shape.inputs, shape.outputs);
  AxisValues swapped({0, 2, 1});
  bool coversImages = true;
  for (int axis = 0; axis < dimensionsOf(job); ++axis) {
    swapped.push_back(3 + axis);
    const Slide& slide = job.slides.along(axis, dimensionsOf(job));
    coversImages = coversImages && std::ssize(phasesOf(slide)) == std::min(slide.stride, slide.extent);
  }
  own.results = lowering.apartFrom({&job.images}, lowering.suited(job.results, shape.needOfImages()));
  own.weights = lowering.apartFrom({&job.images}, job.weights);
  if (!coversImages) lowering.fill(job.images, 0);
  runPhases(lowering, own, shape, groupedWeights(own).permuted(swapped), job.images, 0);
}

void lowerWeightGradient(Lowering& lowering, ConvolutionJob job) {
  if (job.weights.isEmpty()) return;
  if (job.images.isEmpty() || job.results.isEmpty()) return lowering.fill(job.weights, 0);
  if (multipliesChannels(job)) repeatChannels(lowering, job);
  const ConvolutionShape shape = shapeOf(job);
  const Tensor matrices = asMatrices(groupedWeights(job), shape.isDepthwise());
  AxisValues extents({partsOfWindows(shape, lowering.device)});
  for (const Long extent : matrices.extents()) extents.push_back(extent);
  const Tensor parts = lowering.temporary(ShapeInfo(shape.type, extents));
  lowering.run(WeightGradient{shape, extents[0]}, {job.images, job.results}, {parts});
  if (extents[0] == 1) return lowering.copy(parts.reshaped(matrices.extents()), matrices);
  lowering.run(sumJob(parts, matrices, true, 1));
}

}  // namespace sd
