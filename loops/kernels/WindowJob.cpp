#include "loops/kernels/WindowJob.h"

#include <algorithm>

#include "libnd4j/Types.h"
#include "loops/kernels/Backend.h"
#include "loops/kernels/KernelArrays.h"

namespace sd {
namespace {

/// Brings the arrays of one call into the kernels' layout, in which the channels are fastest.
class Pooler {
 public:
  Pooler(const Slides& slides, bool countsPadding, const NDArray& images, DataType type, const NDArray& output)
      : slides_(slides), countsPadding_(countsPadding), type_(computeType(floatType(type))), output_(output) {
    // Too few channels to fill the lanes are joined by those of the other images.
    constexpr Long kEnoughChannels = 16;
    joinsImages_ = images.sizeAt(1) < kEnoughChannels && (images.sizeAt(1) == 1 || images.strides()[1] != 1);
    requireDistinctElements({&output});
  }

  NDArray laidOut(const NDArray& array) const { return suitedTo(turned(array), type_, output_.device()); }

  void run(Pooling::Kind kind, const NDArray& input, const NDArray& guide, void* output) const {
    const Long batch = output_.sizeAt(0);
    const Long channels = output_.sizeAt(1);
    const Pooling pooling{kind,
                          type_,
                          slides_.down,
                          slides_.across,
                          countsPadding_,
                          input.buffer(),
                          guide.buffer(),
                          output,
                          joinsImages_ ? 1 : batch,
                          joinsImages_ ? batch * channels : channels};
    backendFor(output_.device()).run(pooling, output_.device());
  }

  void finish(Pooling::Kind kind, const NDArray& input, const NDArray& guide) const {
    writeThrough(turned(output_), type_, {&input, &guide},
                 [&](const NDArray& output) { run(kind, input, guide, output.buffer()); });
  }

 private:
  NDArray turned(const NDArray& array) const {
    return viewOf(array, joinsImages_ ? permuted(array.shape(), {2, 3, 0, 1}) : permuted(array.shape(), {0, 2, 3, 1}));
  }

  Slides slides_;
  bool countsPadding_;
  DataType type_;
  const NDArray& output_;
  bool joinsImages_;
};

/// The part of a padded axis that the windows cover.
struct Cover {
  explicit Cover(const Slide& slide)
      : length(slide.at(slide.windows - 1, slide.taps - 1) + slide.padding + 1),
        before(std::min<Long>(slide.padding, length)),
        inside(std::min<Long>(slide.extent, length - before)) {}

  Long length;
  Long before;
  Long inside;
};

}  // namespace

/// The columns are a view of the images, once those have their padding.
void unfold(const Slides& slides, const NDArray& images, double outside, const NDArray& columns) {
  const auto& [down, across] = slides;
  const Cover height(down);
  const Cover width(across);
  NDArray padded = images.detach();
  if (height.inside < height.length || width.inside < width.length) {
    const ShapeInfo shape(images.dataType(), {images.sizeAt(0), images.sizeAt(1), height.length, width.length});
    padded = NDArray::uninitialized(shape, columns.device());
    fillArray(padded, outside);
    if (height.inside > 0 && width.inside > 0) {
      copyArray(
          viewOf(images, narrowed(sliced(images.shape(), 2, 0, height.inside), 3, 0, width.inside)),
          viewOf(padded, narrowed(sliced(shape, 2, height.before, height.inside), 3, width.before, width.inside)));
    }
  }
  const ListView<Long> steps = padded.strides();
  const std::array strides{steps[0],
                           steps[1],
                           steps[2] * down.dilation,
                           steps[3] * across.dilation,
                           steps[2] * down.stride,
                           steps[3] * across.stride};
  copyArray(viewOf(padded, {0, ShapeInfo(padded.dataType(), columns.extents(), strides)}), columns);
}

void fold(const Slides& slides, const NDArray& columns, const NDArray& images) {
  if (columns.isEmpty()) return fillArray(images, 0);
  requireDistinctElements({&images});
  const Device device = images.device();
  const DataType type = computeType(floatType(columns.dataType()));
  const NDArray terms = isNativeTo(columns, type, device) ? columns.detach() : copyFor(columns, type, device);
  Folding folding{type, slides.down, slides.across, terms.buffer(), {}, nullptr, images.sizeAt(0), images.sizeAt(1)};
  std::ranges::copy(terms.strides(), folding.strides.begin());
  writeThrough(images, type, {&terms}, [&](const NDArray& output) {
    folding.image = output.buffer();
    backendFor(device).run(folding, device);
  });
}

void poolMeans(const Slides& slides, bool countsPadding, const NDArray& images, const NDArray& pooled) {
  const Pooler pooler(slides, countsPadding, images, images.dataType(), pooled);
  const NDArray input = pooler.laidOut(images);
  pooler.finish(Pooling::Kind::Mean, input, input);
}

void poolAtLargest(const Slides& slides, const NDArray& images, const NDArray& values, const NDArray& pooled) {
  const Pooler pooler(slides, false, images, promote(images.dataType(), values.dataType()), pooled);
  const NDArray guide = pooler.laidOut(images);
  pooler.finish(Pooling::Kind::Pick, &values == &images ? guide : pooler.laidOut(values), guide);
}

void spreadMeans(const Slides& slides, bool countsPadding, const NDArray& pooled, const NDArray& spread) {
  const Pooler pooler(slides, countsPadding, spread, promote(pooled.dataType(), spread.dataType()), spread);
  const NDArray input = pooler.laidOut(pooled);
  pooler.finish(Pooling::Kind::SpreadMean, input, input);
}

void spreadToLargest(const Slides& slides, const NDArray& images, const NDArray& pooled, const NDArray& spread) {
  if (pooled.isEmpty()) return fillArray(spread, 0);
  const Pooler pooler(slides, false, images, promote(images.dataType(), pooled.dataType()), spread);
  const NDArray guide = pooler.laidOut(images);
  const NDArray input = pooler.laidOut(pooled);
  const NDArray taps = NDArray::uninitialized(input.shape(), spread.device());
  pooler.run(Pooling::Kind::Locate, guide, guide, taps.buffer());
  pooler.finish(Pooling::Kind::SpreadLocated, input, taps);
}

}  // namespace sd
