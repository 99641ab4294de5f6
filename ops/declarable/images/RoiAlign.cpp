// roi_align(images, boxes, indices). The host reads the boxes, and writes each bin as a weighted sum of pixels.

#include <cmath>

#include "libnd4j/Types.h"
#include "loops/kernels/Resample.h"
#include "ops/declarable/LinearOp.h"

namespace sd::ops {
namespace {

/// The bins of one box along one axis of `extent` pixels.
class Bins {
 public:
  struct Tap {
    Long pixel;
    double weight;
  };

  Bins(const schema::RoiAlign& p, double low, double high, Long count, Long extent)
      : start_(low * p.scale - (p.halfPixel ? 0.5 : 0)),
        length_(std::max((high - low) * p.scale, p.halfPixel ? -HUGE_VAL : 1)),
        count_(static_cast<double>(count)),
        samples_(p.samples > 0 ? static_cast<double>(p.samples) : std::max(std::ceil(length_ / count_), 0.0)),
        extent_(extent),
        sums_(!p.takesLargest) {
    if (!(std::abs(start_) + std::abs(length_) < 0x1p40)) refuse("a box cannot reach from ", low, " to ", high);
  }

  /// Each sample is interpolated between two pixels. One that lies more than a pixel outside the image counts as 0.
  void listTaps(Long bin, std::vector<Tap>& taps) const {
    taps.clear();
    const double first = start_ + static_cast<double>(bin) * length_ / count_;
    const double step = length_ / count_ / samples_;
    const auto last = static_cast<double>(extent_ - 1);
    // A box far larger than the image has most of its samples outside.
    const double skipped = step > 0 ? std::clamp(std::floor((-1 - first) / step - 1), 0.0, samples_) : 0;
    if (skipped > 0 && !sums_) taps.push_back({0, 0});
    for (auto sample = static_cast<Long>(skipped); static_cast<double>(sample) < samples_; ++sample) {
      // Dividing last keeps a sample that lies exactly on the border there.
      const double number = static_cast<double>(bin) * samples_ + static_cast<double>(sample) + 0.5;
      const double position = start_ + number * length_ / (count_ * samples_);
      if (position < -1 || position > last + 1) {
        if (!sums_) taps.push_back({0, 0});
        if (position > last && step > 0) break;
        continue;
      }
      const double inside = std::clamp(position, 0.0, last);
      const auto pixel = static_cast<Long>(inside);
      const double share = inside - static_cast<double>(pixel);
      add({pixel, 1 - share}, taps);
      add({std::min(pixel + 1, extent_ - 1), share}, taps);
    }
  }

 private:
  void add(const Tap& tap, std::vector<Tap>& taps) const {
    if (!sums_) return taps.push_back(tap);
    const auto recent = taps.end() - std::min<Long>(std::ssize(taps), 2);
    const auto same = std::ranges::find(recent, taps.end(), tap.pixel, &Tap::pixel);
    (same == taps.end() ? taps.emplace_back(Tap{tap.pixel, 0}) : *same).weight += tap.weight / samples_;
  }

  double start_;
  double length_;
  double count_;
  double samples_;
  Long extent_;
  bool sums_;
};

/// A row for each bin of each box, and a column for each pixel of each image.
SparseMatrix binMatrix(const Call& call) {
  const auto& p = call.as<schema::RoiAlign>();
  const AxisValues& x = call.inputs[0].extents;
  const std::vector<double> boxes = call.inputs[1].array->toVector<double>();
  const std::vector<Long> images = call.inputs[2].array->toVector<Long>();
  SparseMatrix matrix(x[0] * x[2] * x[3], std::ssize(images) * p.size[0] * p.size[1]);
  std::vector<Bins::Tap> rows;
  std::vector<Bins::Tap> columns;
  for (size_t box = 0; box < images.size(); ++box) {
    if (images[box] < 0 || images[box] >= x[0]) refuse("box ", box, " is for image ", images[box], " of ", x[0]);
    const Bins down(p, boxes[4 * box + 1], boxes[4 * box + 3], p.size[0], x[2]);
    const Bins across(p, boxes[4 * box], boxes[4 * box + 2], p.size[1], x[3]);
    for (Long bin = 0; bin < p.size[0] * p.size[1]; matrix.endRow(), ++bin) {
      down.listTaps(bin / p.size[1], rows);
      across.listTaps(bin % p.size[1], columns);
      for (const Bins::Tap& row : rows) {
        for (const Bins::Tap& column : columns) {
          const Long pixel = (images[box] * x[2] + row.pixel) * x[3] + column.pixel;
          p.takesLargest ? matrix.append(pixel, row.weight * column.weight)
                         : matrix.add(pixel, row.weight * column.weight);
        }
      }
    }
  }
  return matrix;
}

/// Maps the pixels of images [n, c, h, w] to those of others.
void lowerOnPixels(Lowering& lowering, const Tensor& from, const SparseMatrix& matrix, bool takesLargest,
                   const Tensor& to) {
  const DataType type = computeType(floatType(promote(from.dataType(), to.dataType())));
  lowerSparseProduct(lowering, matrix, {type, 1, from.extent(1), takesLargest}, from.movedAxis(1, -1),
                     to.movedAxis(1, -1));
}

class RoiAlign final : public LinearOp {
 public:
  explicit RoiAlign(const OpRow& row) : LinearOp(row, {.inputs = 3}) {}

  bool readsParametersAtLaunch() const override { return true; }
  bool wantsChannelsLast(const Parameters& /*parameters*/) const override { return true; }

  void infer(const Call& call, Shapes& outputs) const override {
    constexpr Long kMost = 4096;
    const auto& p = call.as<schema::RoiAlign>();
    const auto isInRange = [](Long size) { return size >= 1 && size <= kMost; };
    if (p.size.size() != 2 || !std::ranges::all_of(p.size, isInRange))
      refuse("the size must be a height and a width from 1 to ", kMost, ", not ", p.size);
    if (p.samples != 0 && !isInRange(p.samples))
      refuse("a bin has from 0 to ", kMost, " samples each way, not ", p.samples);
    const AxisValues x = extentsOfRank(call.inputs[0], 4, "[batch, channels, height, width]");
    const AxisValues boxes = extentsOfRank(call.inputs[1], 2, "[boxes, 4]");
    requireShape(call.inputs[1], PartialShape(DataType::FLOAT32, {boxes[0], 4}), "the array of boxes");
    requireShape(call.inputs[2], PartialShape(DataType::INT64, {boxes[0]}), "the list of the boxes' images");
    if (!isInteger(call.inputs[2].type)) refuse("the indices of the images must be integers, not ", call.inputs[2]);
    outputs.emplace(PartialShape(floatType(call.inputs[0].type), {boxes[0], x[1], p.size[0], p.size[1]}));
  }

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override {
    if (x.isEmpty()) refuse("the images have no pixels");
    lowerOnPixels(call.lowering, x, binMatrix(call), call.as<schema::RoiAlign>().takesLargest, z);
  }

  void lowerGradient(const BoundCall& call, const Tensor& /*x*/, const Tensor& g, const Tensor& dx) const override {
    if (call.as<schema::RoiAlign>().takesLargest) refuse("the form that takes the largest has no gradient");
    g.isEmpty() ? call.lowering.fill(dx, 0) : lowerOnPixels(call.lowering, g, binMatrix(call).transposed(), false, dx);
  }
};

}  // namespace

Definition defineRoiAlign(const OpRow& row) { return std::make_unique<RoiAlign>(row); }

}  // namespace sd::ops
