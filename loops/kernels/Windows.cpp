#include "loops/kernels/Windows.h"

#include "libnd4j/Types.h"

namespace sd {

/// Brings the tensors of one call into the pool kernel's layout, in which the channels are fastest.
class Windows::Pooler {
 public:
  Pooler(const Windows& windows, bool countsPadding, const Tensor& images, DataType type)
      : windows_(windows), countsPadding_(countsPadding), type_(computeType(floatType(type))) {
    // Too few channels to fill the lanes are joined by those of the other images.
    constexpr Long kEnoughChannels = 16;
    const Long channels = images.extent(1);
    joinsImages_ = channels < kEnoughChannels && (channels == 1 || images.strides()[1] != 1);
    outer_ = joinsImages_ ? 1 : images.extent(0);
    inner_ = joinsImages_ ? images.extent(0) * channels : channels;
  }

  Tensor channelsLast(const Tensor& tensor) const {
    return joinsImages_ ? tensor.movedAxis(0, -1).movedAxis(0, -1) : tensor.movedAxis(1, -1);
  }

  Tensor laidOut(const Tensor& tensor) const { return windows_.lowering_.suited(channelsLast(tensor), {type_}); }

  /// The tensors have their channels last.
  void run(Pooling::Kind kind, const Tensor& input, const Tensor& guide, const Tensor& output) const {
    const Pooling pooling{kind, type_, windows_.slides_, countsPadding_, nullptr, nullptr, nullptr, outer_, inner_};
    windows_.lowering_.run(Pool{pooling}, {input, guide}, {output});
  }

 private:
  const Windows& windows_;
  bool countsPadding_;
  DataType type_;
  bool joinsImages_;
  Long outer_;
  Long inner_;
};

namespace {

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

Folding Fold::foldingOf(const Operands& operands) const {
  const Tensor& images = operands.outputs[0];
  Folding folding{type, down, across, nullptr, {}, nullptr, images.extent(0), images.extent(1)};
  std::ranges::copy(operands.inputs[0].strides(), folding.strides.begin());
  return folding;
}

/// The columns are a view of the images, once those have their padding.
void Windows::unfold(const Tensor& images, double outside, const Tensor& columns) const {
  const Cover height(slides_.down);
  const Cover width(slides_.across);
  Tensor padded = images;
  if (height.inside < height.length || width.inside < width.length) {
    padded = lowering_.temporary(
        ShapeInfo(images.dataType(), {images.extent(0), images.extent(1), height.length, width.length}));
    lowering_.fill(padded, outside);
    if (height.inside > 0 && width.inside > 0) {
      lowering_.copy(images.sliced(2, 0, height.inside).sliced(3, 0, width.inside),
                     padded.sliced(2, height.before, height.inside).sliced(3, width.before, width.inside));
    }
  }
  const ListView<Long> steps = padded.strides();
  const std::array strides{steps[0],
                           steps[1],
                           steps[2] * slides_.down.dilation,
                           steps[3] * slides_.across.dilation,
                           steps[2] * slides_.down.stride,
                           steps[3] * slides_.across.stride};
  lowering_.copy(padded.view({0, ShapeInfo(padded.dataType(), columns.extents(), strides)}), columns);
}

void Windows::fold(const Tensor& columns, const Tensor& images) const {
  if (columns.isEmpty()) return lowering_.fill(images, 0);
  lowering_.run(Fold{computeType(floatType(columns.dataType())), slides_.down, slides_.across}, {columns}, {images});
}

void Windows::poolMeans(bool countsPadding, const Tensor& images, const Tensor& pooled) const {
  const Pooler pooler(*this, countsPadding, images, images.dataType());
  const Tensor input = pooler.laidOut(images);
  pooler.run(Pooling::Kind::Mean, input, input, pooler.channelsLast(pooled));
}

void Windows::poolAtLargest(const Tensor& images, const Tensor& values, const Tensor& pooled) const {
  const Pooler pooler(*this, false, images, promote(images.dataType(), values.dataType()));
  const Tensor guide = pooler.laidOut(images);
  pooler.run(Pooling::Kind::Pick, &values == &images ? guide : pooler.laidOut(values), guide,
             pooler.channelsLast(pooled));
}

void Windows::spreadMeans(bool countsPadding, const Tensor& pooled, const Tensor& spread) const {
  const Pooler pooler(*this, countsPadding, spread, promote(pooled.dataType(), spread.dataType()));
  const Tensor input = pooler.laidOut(pooled);
  pooler.run(Pooling::Kind::SpreadMean, input, input, pooler.channelsLast(spread));
}

void Windows::spreadToLargest(const Tensor& images, const Tensor& pooled, const Tensor& spread) const {
  if (pooled.isEmpty()) return lowering_.fill(spread, 0);
  const Pooler pooler(*this, false, images, promote(images.dataType(), pooled.dataType()));
  const Tensor guide = pooler.laidOut(images);
  const Tensor input = pooler.laidOut(pooled);
  const Tensor taps = lowering_.temporary(ShapeInfo(input.dataType(), input.extents()));
  pooler.run(Pooling::Kind::Locate, guide, guide, taps);
  pooler.run(Pooling::Kind::SpreadLocated, input, taps, pooler.channelsLast(spread));
}

}  // namespace sd
