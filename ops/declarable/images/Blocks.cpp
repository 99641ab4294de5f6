// The ops that move blocks of pixels into the channels or the batch, and back.

#include "ops/declarable/BuiltInDefinition.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

/// Splits x into parts of these extents, puts the parts in the order `to`, and merges them into the extents `merged`.
/// `from` is their order in x.
Expression regrouped(const Expression& x, ListView<Expression> parts, ListView<int> from, ListView<int> to,
                     ListView<Expression> merged) {
  std::vector<Expression> extents;
  for (const int part : from) extents.push_back(parts[part]);
  std::vector<int> axes;
  for (const int part : to) axes.push_back(static_cast<int>(std::ranges::find(from, part) - from.begin()));
  return reshapedTo(reshapedTo(x, extents).permute(axes), merged);
}

void requireMultiple(Long extent, Long block, const char* what) {
  if (extent != kUnknown && extent % block != 0) refuse(what, ", ", extent, ", is no multiple of ", block);
}

class DepthAndSpace final : public CompositeDefinition {
 public:
  DepthAndSpace(const OpRow& row, bool toSpace) : CompositeDefinition(row, {.inputs = 1}), toSpace_(toSpace) {}

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    enum { kBatch, kChannel, kY, kX, kInBlockY, kInBlockX };
    const auto& p = parameters.as<schema::DepthAndSpace>();
    const Expression& x = inputs[0];
    const Long channelAxis = p.channelsLast ? 3 : 1;
    const Long heightAxis = p.channelsLast ? 1 : 2;
    if (p.block < 1 || p.block > 1 << 20) refuse("a block's side must be from 1 to 2^20, not ", p.block);
    const AxisValues known = extentsOfRank(x.shape(), 4, "for the batch, the channels, the height and the width");
    if (toSpace_) requireMultiple(known[static_cast<int>(channelAxis)], p.block * p.block, "the number of channels");
    for (int axis = 0; !toSpace_ && axis < 2; ++axis)
      requireMultiple(known[static_cast<int>(heightAxis) + axis], p.block, "an image's extent");

    const Expression block = integersBeside(x, {p.block});
    const auto extent = [&](Long axis) { return extentsBetween(x, axis, axis + 1); };
    const Expression channels = toSpace_ ? extent(channelAxis) / (block * block) : extent(channelAxis);
    const Expression height = toSpace_ ? extent(heightAxis) : extent(heightAxis) / block;
    const Expression width = toSpace_ ? extent(heightAxis + 1) : extent(heightAxis + 1) / block;
    const auto laidOut = [&]<class T>(const T& batch, std::vector<T> ofChannels, const std::vector<T>& ofPixels) {
      ofChannels.insert(p.channelsLast ? ofChannels.begin() : ofChannels.end(), ofPixels.begin(), ofPixels.end());
      ofChannels.insert(ofChannels.begin(), batch);
      return ofChannels;
    };
    const std::vector<int> deep = laidOut(int{kBatch},
                                          p.blockLast ? std::vector<int>{kChannel, kInBlockY, kInBlockX}
                                                      : std::vector<int>{kInBlockY, kInBlockX, kChannel},
                                          {kY, kX});
    const std::vector<int> wide = laidOut(int{kBatch}, {kChannel}, {kY, kInBlockY, kX, kInBlockX});
    const std::array parts{extent(0), channels, height, width, block, block};
    if (toSpace_)
      return {regrouped(x, parts, deep, wide, laidOut(extent(0), {channels}, {height * block, width * block}))};
    return {regrouped(x, parts, wide, deep, laidOut(extent(0), {channels * block * block}, {height, width}))};
  }

 private:
  bool toSpace_;
};

/// The op takes x, a block's extents, and the amounts to crop or pad before and after each of the block's axes.
class BatchAndSpace final : public CompositeDefinition {
 public:
  BatchAndSpace(const OpRow& row, bool toSpace) : CompositeDefinition(row, {.inputs = 3}), toSpace_(toSpace) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Operand : Role::Parameter;
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& /*parameters*/) const override {
    const int count = checkedAxes(inputs);
    const Expression block = inputs[1].as(DataType::INT64).reshape({count});
    // The axes after the block's count as one.
    const Expression rest = lengthBetween(inputs[0], count + 1);
    const Expression amounts =
        inputs[2].as(DataType::INT64).reshape({2 * Long{count}}).concat(0, {integersBeside(block, {0, 0})});
    Expression x = reshapedTo(inputs[0], {extentsBetween(inputs[0], 0, count + 1), rest});
    if (!toSpace_) x = call(BuiltIn::pad, {x, amounts});

    const Expression area = block.prod({}, true);
    const Expression batch = toSpace_ ? extentsBetween(x, 0, 1) / area : extentsBetween(x, 0, 1);
    const Expression blocks = toSpace_ ? extentsBetween(x, 1, count + 1) : extentsBetween(x, 1, count + 1) / block;
    std::vector parts{batch, rest};
    std::vector<int> wide{0};
    std::vector<int> deep{0};
    for (int axis = 0; axis < count; ++axis) {
      for (const Expression& list : {blocks, block}) parts.push_back(list.block({axis}, {1}));
      wide.insert(wide.end(), {2 + 2 * axis, 3 + 2 * axis});
      deep.insert(deep.begin() + axis, 3 + 2 * axis);
      deep.push_back(2 + 2 * axis);
    }
    for (std::vector<int>* order : {&wide, &deep}) order->push_back(1);
    const Expression z =
        toSpace_ ? call(BuiltIn::pad, {regrouped(x, parts, deep, wide, {batch, blocks * block, rest}), -amounts})
                 : regrouped(x, parts, wide, deep, {batch * area, blocks, rest});
    return {reshapedTo(z, {extentsBetween(z, 0, count + 1), extentsBetween(inputs[0], count + 1)})};
  }

 private:
  /// The number of the block's axes.
  int checkedAxes(ListView<Expression> inputs) const {
    const PartialShape x = inputs[0].shape();
    const PartialShape block = inputs[1].shape();
    const PartialShape amounts = inputs[2].shape();
    const Long count = block.length();
    if (!isInteger(block.type) || !isInteger(amounts.type)) refuse("the block and the amounts must be integers");
    if (count < 1 || count > kMaxRank / 2 - 1 || (x.ranked && count >= x.rank()))
      refuse("the block must be known to have an extent for some of the axes after the batch, unlike ", block);
    if (amounts.isComplete() && amounts.length() != 2 * count)
      refuse("it takes two amounts for each axis of the block, not ", amounts);
    if (block.elements() == nullptr || amounts.elements() == nullptr) return static_cast<int>(count);
    const std::vector<Long> sides = block.array->toVector<Long>();
    const std::vector<Long> ends = amounts.array->toVector<Long>();
    if (std::ranges::min(sides) < 1 || std::ranges::min(ends) < 0 || std::ranges::max(ends) > Long{1} << 40)
      refuse("the block's extents must be positive, and the amounts from 0 to 2^40");
    if (toSpace_ && x.ranked) requireMultiple(x.extents[0], ShapeInfo(DataType::BOOL, sides).length(), "the batch");
    for (Long axis = 0; !toSpace_ && x.ranked && axis < count; ++axis) {
      const Long extent = x.extents[1 + static_cast<int>(axis)];
      if (extent != kUnknown)
        requireMultiple(ends[2 * axis] + extent + ends[2 * axis + 1], sides[axis], "a padded extent");
    }
    return static_cast<int>(count);
  }

  bool toSpace_;
};

}  // namespace

Definition defineDepthToSpace(const OpRow& row) { return std::make_unique<DepthAndSpace>(row, true); }
Definition defineSpaceToDepth(const OpRow& row) { return std::make_unique<DepthAndSpace>(row, false); }
Definition defineBatchToSpace(const OpRow& row) { return std::make_unique<BatchAndSpace>(row, true); }
Definition defineSpaceToBatch(const OpRow& row) { return std::make_unique<BatchAndSpace>(row, false); }

}  // namespace sd::ops
