// The gradient of a convolution's images, which is also the transposed convolution, in terms of convolutions.

#include <numeric>

#include "loops/kernels/Convolution.h"

namespace sd {
namespace {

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
  const int rank = job.dimensions();
  if (axis == rank) return runConvolution(lowering, shape, job.results, grouped, images);
  const Slide& whole = job.slides.along(axis, rank);
  for (const auto& [firstPixel, lastTap, tapStep, slide] : phasesOf(whole)) {
    shape.slides.along(axis, rank) = slide;
    runPhases(lowering, job, shape, grouped.sliced(3 + axis, lastTap, slide.taps, -tapStep),
              images.sliced(job.firstImageAxis() + axis, firstPixel, slide.windows, whole.stride), axis + 1);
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
  const int rank = job.dimensions();
  ConvolutionShape shape = job.shape();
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
    images = splitIntoGroups(images, job.firstImageAxis() + 2 * axis, slide.windows);
    imageOrder.push_back(job.firstImageAxis() + 2 * axis);
    weightOrder.push_back(2 + axis);
    matrix.push_back(1);
    matrixOrder.push_back(3 + axis);
  }
  for (int axis = 0; axis < rank; ++axis) imageOrder.push_back(imageOrder[1 + axis] + 1);
  imageOrder.push_back(job.channelsLast ? 2 * rank + 1 : 1);
  weightOrder.push_back(1);
  const Tensor weights = lowering.copyOf(job.weights.permuted(weightOrder), shape.type);
  AxisValues extents(job.results.extents());
  extents[job.channelAxis()] = shape.outputs;
  const Tensor tiles = lowering.temporary(shape.needOfImages().shapeFor(shape.type, extents));
  runConvolution(lowering, shape, job.results, weights.reshaped(matrix).permuted(matrixOrder), tiles);
  images = images.permuted(imageOrder);
  lowering.copy(tiles.movedAxis(job.channelAxis(), -1).reshaped(images.extents()), images);
}

}  // namespace

void lowerImageGradient(Lowering& lowering, const ConvolutionJob& job) {
  if (job.images.isEmpty()) return;
  if (job.results.isEmpty()) return lowering.fill(job.images, 0);
  if (hasSmallTiles(job)) return runTiles(lowering, job);
  ConvolutionJob own = job;
  if (job.multipliesChannels()) {
    own.images = job.newImages(lowering, own.groups = job.weights.extent(0));
    lowerImageGradient(lowering, own);
    const int axis = job.channelAxis();
    return lowering.run(
        sumJob(splitIntoGroups(own.images, axis, job.groups), splitIntoGroups(job.images, axis, job.groups), true, 1));
  }

  ConvolutionShape shape = job.shape();
  std::swap(shape.inputs, shape.outputs);
  AxisValues swapped({0, 2, 1});
  bool coversImages = true;
  for (int axis = 0; axis < job.dimensions(); ++axis) {
    swapped.push_back(3 + axis);
    const Slide& slide = job.slides.along(axis, job.dimensions());
    coversImages = coversImages && std::ssize(phasesOf(slide)) == std::min(slide.stride, slide.extent);
  }
  own.results = lowering.apartFrom({&job.images}, lowering.suited(job.results, shape.needOfImages()));
  own.weights = lowering.apartFrom({&job.images}, job.weights);
  if (!coversImages) lowering.fill(job.images, 0);
  runPhases(lowering, own, shape, own.groupedWeights().permuted(swapped), job.images, 0);
}

}  // namespace sd
