#pragma once

#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "loops/kernels/Convolution.h"
#include "ops/declarable/images/Sliding.h"
#include "sd/Schemas.h"

namespace sd::ops {

enum ConvolutionPart { kImages, kWeights, kResults };

/// The shapes of a convolution's images, weights and results, as far as they are known.
class ConvolutionShapes {
 public:
  ConvolutionShapes(const schema::Convolution& p, const PartialShape& data, const PartialShape& weights)
      : p_(p), rank_(weights.ranked ? weights.rank() : data.rank()) {
    if (!weights.ranked && !data.ranked) return;
    if (rank_ < 3 || rank_ > 2 + Slides::kAxes) refuse("it takes images of 1 to 3 dimensions, with 3 to 5 axes in all");
    if (p.groups < 1 && p.groups != -1) refuse("there must be at least one group, not ", p.groups);
    weights_ = extentsOfRank(weights, rank_, "like the images");
  }

  bool isRanked() const { return weights_.size() > 0; }
  int channelAxis() const { return p_.channelsLast ? rank_ - 1 : 1; }

  AxisValues resultsOf(const PartialShape& images) const {
    AxisValues extents = extentsOfRank(images, rank_, "like the weights");
    groupsOf(extents[channelAxis()]);
    extents[channelAxis()] = weights_[0];
    for (int axis = 0; axis < rank_ - 2; ++axis)
      extents[placeOf(axis)] = slideOf(axis).windowsIn(extents[placeOf(axis)]);
    return extents;
  }

  AxisValues imagesOf(const PartialShape& results) const {
    AxisValues extents = extentsOfRank(results, rank_, "like the weights");
    Long& channels = extents[channelAxis()];
    if (channels != kUnknown && weights_[0] != kUnknown && channels != weights_[0])
      refuse("the images have ", channels, " channels, but the weights are for ", weights_[0]);
    if (p_.groups == -1) refuse("a transposed convolution needs its number of groups");
    if (weights_[1] == kUnknown || __builtin_mul_overflow(weights_[1], p_.groups, &channels)) channels = kUnknown;
    groupsOf(channels);
    for (int axis = 0; axis < rank_ - 2; ++axis) {
      Long& extent = extents[placeOf(axis)];
      extent = SlideParameters::numberFor(p_.size, axis, rank_ - 2,
                                          p_.size.empty() ? slideOf(axis).extentFrom(extent) : 0, "sizes");
      if (!p_.size.empty() && extent < 0) refuse("an image's extent cannot be ", extent);
    }
    return extents;
  }

  /// Any number of windows will do, since those past the image meet only padding.
  void requireTied(const PartialShape& images, const PartialShape& results) const {
    AxisValues extents = extentsOfRank(images, rank_, "like the weights");
    const AxisValues given = extentsOfRank(results, rank_, "like the weights");
    groupsOf(extents[channelAxis()]);
    extents[channelAxis()] = weights_[0];
    for (int axis = 0; axis < rank_ - 2; ++axis) extents[placeOf(axis)] = given[placeOf(axis)];
    requireShape(results, PartialShape(results.type, extents), "the convolution's result");
  }

  ConvolutionJob jobOn(DataType type, const std::array<Tensor, 3>& parts) const {
    const auto& [images, weights, results] = parts;
    ConvolutionJob job{computeType(type), {},     groupsOf(images.extent(channelAxis())), p_.channelsLast, images,
                       weights,           results};
    for (int axis = 0; axis < rank_ - 2; ++axis)
      job.slides.along(axis, rank_ - 2) =
          slideOf(axis).over(images.extent(placeOf(axis)), results.extent(placeOf(axis)));
    return job;
  }

  void lower(Lowering& lowering, ConvolutionPart written, DataType type, const std::array<Tensor, 3>& parts) const {
    const ConvolutionJob job = jobOn(type, parts);
    if (written == kImages) return lowerImageGradient(lowering, job);
    written == kWeights ? lowerWeightGradient(lowering, job) : lowerConvolution(lowering, job);
  }

 private:
  int placeOf(int axis) const { return axis + (p_.channelsLast ? 1 : 2); }

  SlideParameters slideOf(int axis) const {
    SlideParameters slide = SlideParameters::of(p_, axis, rank_ - 2, weights_[2 + axis]);
    slide.outputPadding = SlideParameters::numberFor(p_.outputPadding, axis, rank_ - 2, 0, "output paddings");
    slide.check();
    return slide;
  }

  /// Refuses channels that the weights do not suit.
  Long groupsOf(Long channels) const {
    const Long inGroup = weights_[1];
    if (channels == kUnknown || inGroup == kUnknown) return p_.groups;
    const Long groups = p_.groups != -1 ? p_.groups : std::max(channels / std::max(inGroup, Long{1}), Long{1});
    if (channels % groups != 0 || channels / groups != inGroup)
      refuse("the images have ", channels, " channels, but the weights are for ", inGroup,
             groups == 1 ? "" : concatenate(" in each of ", groups, " groups"));
    if (weights_[0] != kUnknown && weights_[0] % groups != 0)
      refuse("the weights' first extent, ", weights_[0], ", is no multiple of the ", groups, " groups");
    return groups;
  }

  const schema::Convolution& p_;
  int rank_;
  AxisValues weights_;
};

}  // namespace sd::ops
