#pragma once

#include <cmath>

#include "loops/cpu/sequences/ScoreKernels.h"
#include "loops/kernels/Attention.h"

namespace sd::cpu {

/// The shapes of an attention's operands. A head here is one of the keys', at one index of the batch. Its rows are all
/// the queries that attend to it, numbered through their heads and then their tokens.
struct AttentionLayout : Attention {
  AttentionLayout(const Attention& kernel, const Operands& operands) : Attention(kernel) {
    for (const ListView<Tensor> side : {operands.inputs, operands.outputs}) {
      for (const Tensor& tensor : side) shapes.emplace_back(tensor.shape);
    }
    const Tensor& q = operands.inputs[kQueries];
    const Tensor& k = operands.inputs[kKeys];
    tokens = q.extent(-2);
    keys = k.extent(-2);
    keyWidth = k.extent(-1);
    valueWidth = operands.inputs[kValues].extent(-1);
    group = q.extent(-3) / k.extent(-3);
    rows = group * tokens;
    heads = k.length() / keys / keyWidth;
  }

  /// In additions.
  Long work() const { return heads * std::max(rows, kTileRows) * keys * (1 + (keyWidth + valueWidth) / 12); }

  std::vector<PackedShape> shapes;
  Long tokens;
  Long keys;
  Long keyWidth;
  Long valueWidth;
  Long group;
  Long rows;
  Long heads;
};

/// One head's part of the operands of a launch.
template <class T>
class AttentionHead {
 public:
  AttentionHead(const AttentionLayout& layout, const Bindings& bindings, Long head)
      : layout_(layout), bindings_(bindings), head_(head), mask_(layout.hasMask ? maskOfHead() : MaskRow{}) {}

  const Blocks<T> blocks;
  const ScoreKernels<T>& kernels = scoreKernels<T>();

  /// Of the keys, the values or their gradients.
  Matrix<T> matrix(int operand) const { return matrixAt(operand, offsetOf(operand, 1)); }

  /// Copies rows of an operand that has one for each query to `block`, or with `writes` back.
  void copyRows(int operand, Long first, Long count, Matrix<T> block, bool writes = false) const {
    const PackedShape& shape = layout_.shapes[operand];
    const Long start = offsetOf(operand, layout_.group);
    for (Long row = first, rows = 0; row < first + count; row += rows) {
      const Matrix<T> own =
          matrixAt(operand, start + row / layout_.tokens * strideOf(shape, -3)).from(row % layout_.tokens);
      rows = std::min(first + count - row, layout_.tokens - row % layout_.tokens);
      const Matrix<T> part = block.from(row - first);
      blocks.copy(writes ? part : own, writes ? own : part, rows, shape.extents().back());
    }
  }

  /// Their padding is cleared.
  void readScaledQueries(Long first, Long count, Matrix<T> block) const {
    if (block.rowStride > layout_.keyWidth) std::fill_n(block.first, count * block.rowStride, 0);
    copyRows(Attention::kQueries, first, count, block);
    if (layout_.scale != 1) kernels.scale(block.first, count * block.rowStride, static_cast<T>(layout_.scale));
  }

  /// How many of the first keys the rows need. The later ones are hidden from all of them.
  Long visibleKeys(Long first, Long count) const {
    const bool hides = layout_.hasMask && !(mask_.isBool && layout_.maskedScore > -HUGE_VAL);
    Long visible = 0;
    for (Long row = first + count - 1; row >= first && visible < layout_.keys; --row) {
      const Long causal = causalKeysOf(row % layout_.tokens);
      visible = hides ? kernels.visibleKeys(maskOf(row / layout_.tokens, row % layout_.tokens), visible, causal)
                      : std::max(visible, causal);
    }
    return visible;
  }

  /// The scores are those of `rows` from `first` on, for `count` keys from `firstKey` on.
  void applyMasks(Matrix<T> scores, Long first, Long rows, Long firstKey, Long count) const {
    if (!layout_.hasMask && !layout_.causalOffset.has_value()) return;
    for (Long row = 0, head = first / layout_.tokens, token = first % layout_.tokens; row < rows; ++row) {
      const Long causal = std::clamp(causalKeysOf(token) - firstKey, Long{0}, count);
      if (layout_.hasMask)
        kernels.applyMask(maskOf(head, token), firstKey, causal, static_cast<T>(layout_.maskedScore), scores.at(row));
      std::fill(scores.at(row, causal), scores.at(row, count), -std::numeric_limits<T>::infinity());
      if (++token == layout_.tokens) token = 0, ++head;
    }
  }

  /// A score that a mask has replaced has no gradient, even if it has a weight.
  void clearReplaced(T* gradients, Long row, Long count) const {
    if (mask_.isBool && layout_.maskedScore > -HUGE_VAL)
      kernels.applyMask(maskOf(row / layout_.tokens, row % layout_.tokens), 0, count, 0, gradients);
  }

  /// What makes a row's weights add up to 1. A row that sees no key gets zeros.
  T normalizerOf(const RunningSoftmax<T>& state) const {
    return state.sum == 0 || (layout_.zeroesNan && std::isnan(state.sum)) ? 0 : 1 / state.sum;
  }

 private:
  static Long strideOf(const PackedShape& shape, int axis) { return shape.strides().end()[axis]; }

  /// Of the first of the operand's heads that belong to this one, of which there are `group`.
  Long offsetOf(int operand, Long group) const {
    const PackedShape& shape = layout_.shapes[operand];
    Long offset = 0;
    for (Long axis = std::ssize(shape.extents()) - 3, rest = head_ * group; rest > 0; rest /= shape.extents()[axis--])
      offset += rest % shape.extents()[axis] * shape.strides()[axis];
    return offset;
  }

  Matrix<T> matrixAt(int operand, Long offset) const {
    const PackedShape& shape = layout_.shapes[operand];
    return {bindings_.at<T>(operand) + offset, strideOf(shape, -2), strideOf(shape, -1)};
  }

  Long causalKeysOf(Long token) const {
    return layout_.causalOffset.has_value() ? std::clamp(token + *layout_.causalOffset + 1, Long{0}, layout_.keys)
                                            : layout_.keys;
  }

  MaskRow maskOfHead() const {
    const PackedShape& shape = layout_.shapes[Attention::kMask];
    return {bindings_.operands[Attention::kMask] + offsetOf(Attention::kMask, layout_.group) * sizeOf(shape.dataType()),
            strideOf(shape, -1), shape.dataType() == DataType::BOOL};
  }

  MaskRow maskOf(Long head, Long token) const {
    const PackedShape& shape = layout_.shapes[Attention::kMask];
    const Long offset = head * strideOf(shape, -3) + token * strideOf(shape, -2);
    return {mask_.first + offset * (mask_.isBool ? 1 : Long{sizeof(T)}), mask_.stride, mask_.isBool};
  }

  const AttentionLayout& layout_;
  const Bindings& bindings_;
  Long head_;
  MaskRow mask_;
};

}  // namespace sd::cpu
