#include "ops/declarable/sequences/AttentionShapes.h"

namespace sd::ops {
namespace {

/// With 1 for the last two extents.
PartialShape batchOf(const PartialShape& array) {
  PartialShape batch(DataType::BOOL, array.extents);
  batch.extents[array.rank() - 1] = batch.extents[array.rank() - 2] = 1;
  return batch;
}

}  // namespace

AttentionShapes::AttentionShapes(const Call& call)
    : type(floatType(promoteAll(call.inputs.first(3)))),
      isRanked(std::ranges::all_of(call.inputs.first(std::min(call.size(), kPast)), &PartialShape::ranked)) {
  const DataType mask = call.size() > Attention::kMask ? call.inputs[Attention::kMask].type : DataType::BOOL;
  if (isInteger(mask))
    refuseWith(ND4J_STATUS_VALIDATION, "a mask is of bools, or of floats to add to the scores, not of ", mask);
  if (!isRanked) return;
  const PartialShape& q = call.inputs[Attention::kQueries];
  const PartialShape& k = call.inputs[Attention::kKeys];
  const PartialShape& v = call.inputs[Attention::kValues];
  const auto extent = [](const PartialShape& array, int axis) {
    return array.rank() + axis < 0 ? 1 : array.extents[array.rank() + axis];
  };
  if (std::min({q.rank(), k.rank(), v.rank()}) < 2) refuse("the queries, keys and values are [..., tokens, width]");
  if (!mayBeEqual(extent(q, -1), extent(k, -1)))
    refuse("the queries have the width ", extent(q, -1), ", but the keys ", extent(k, -1));
  if (!mayBeEqual(extent(k, -2), extent(v, -2)))
    refuse("there are ", extent(k, -2), " keys, but ", extent(v, -2), " values");
  keyWidth = extent(q, -1);
  valueWidth = extent(v, -1);

  PartialShape batch = broadcastShapes(batchOf(k), batchOf(v), DataType::BOOL);
  keyHeads = extent(batch, -3);
  if (const Long heads = extent(q, -3); heads != 1 && batch.rank() > 2) {
    if (heads != kUnknown && keyHeads != kUnknown && heads != keyHeads && (keyHeads == 0 || heads % keyHeads != 0))
      refuse("the queries' ", heads, " heads are no multiple of the keys' ", keyHeads);
    // A single head of the queries would broadcast.
    batch.extents[batch.rank() - 3] = heads == kUnknown && keyHeads != 1 ? kUnknown : 1;
  }
  PartialShape all = broadcastShapes(batch, batchOf(q), DataType::BOOL);
  all.extents[all.rank() - 2] = extent(q, -2);
  all.extents[all.rank() - 1] = extent(k, -2);
  if (call.size() > Attention::kMask) {
    all = within([&] { return broadcastShapes(all, call.inputs[Attention::kMask], DataType::BOOL); }, "the mask");
    if (!mayBeEqual(extent(all, -1), extent(k, -2)))
      refuse("the mask is for ", extent(all, -1), " keys, not ", extent(k, -2));
  }
  scores = all.extents;
}

PartialShape AttentionShapes::result() const {
  if (!isRanked) return PartialShape::unranked(type);
  PartialShape shape(type, scores);
  shape.extents[shape.rank() - 1] = valueWidth;
  return shape;
}

double AttentionShapes::scaleOf(const schema::Attention& p) const {
  return p.scale != 0 ? p.scale : 1 / std::sqrt(static_cast<double>(std::max(keyWidth, Long{1})));
}

AxisValues AttentionShapes::extentsOf(int input) const {
  AxisValues extents = scores.size() > 2 ? scores : AxisValues({1, scores[0], scores[1]});
  const int last = extents.size() - 1;
  if (input == Attention::kKeys || input == Attention::kValues) {
    extents[last - 2] = keyHeads;
    extents[last - 1] = extents[last];
  }
  if (input != Attention::kMask) extents[last] = input == Attention::kValues ? valueWidth : keyWidth;
  return extents;
}

bool hasMask(const Call& call) {
  if (call.size() <= Attention::kMask) return false;
  const PartialShape& mask = call.inputs[Attention::kMask];
  const NDArray* known = mask.type == DataType::BOOL && mask.rank() == 0 ? mask.elements() : nullptr;
  return known == nullptr || !known->device().isHost() || !known->e<bool>(0);
}

std::optional<Long> causalOffsetOf(const Call& call) {
  if (!call.as<schema::Attention>().causal) return std::nullopt;
  const AxisValues past = call.knownIntegers(AttentionShapes::kPast, {0}, "the number of past keys");
  if (past.size() != 1) refuse("the number of past keys is one number, not ", past.size());
  constexpr Long kPlenty = Long{1} << 60;
  return std::clamp(past[0], -kPlenty, kPlenty);
}

}  // namespace sd::ops
