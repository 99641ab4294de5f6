// Attention and its gradient on the CPU. Blocks of rows and of keys follow from the shapes alone, so the bits do not
// depend on the threads.
#include "loops/cpu/sequences/AttentionHead.h"
#include "loops/cpu/threads/Team.h"

namespace sd::cpu {
namespace {

/// A task takes its rows through one block of keys after another, with a running softmax.
template <class T>
class AttentionTask {
 public:
  /// The scores of so many rows and keys stay in or near the first-level cache.
  static constexpr Long kRows = 4 * kTileRows;
  static constexpr Long kKeys = 256;
  static constexpr Long kMostRows = 16 * kRows;

  static Long rowsOfTask(const AttentionLayout& layout) {
    // Each task packs all the keys and values, so there are only as many as keep the threads busy.
    const Long parts = usableThreads() == 1 ? 1 : divideUp(3 * usableThreads(), layout.heads);
    return evenPiece(layout.rows, std::clamp(divideUp(layout.rows, parts), 2 * kRows, kMostRows), kRows);
  }

  AttentionTask(const AttentionLayout& layout, Long rows, Dealer& dealer) : layout_(layout) {
    const Blocks<T> blocks;
    const Long keys = std::min(blocks.padded(layout.keys), kKeys);
    queries_ = dealer.take<T>(rows, blocks.padded(layout.keyWidth));
    sums_ = dealer.take<T>(rows, blocks.padded(layout.valueWidth));
    scores_ = dealer.take<T>(kRows, keys + kCacheLine / Long{sizeof(T)});
    keyRoom_ = dealer.take<T>(keys * layout.keyWidth);
    valueRoom_ = dealer.take<T>(keys * sums_.rowStride);
    states_ = dealer.take<RunningSoftmax<T>>(rows);
  }

  void run(const AttentionHead<T>& head, Long first, Long rows) {
    head.readScaledQueries(first, rows, queries_);
    std::fill_n(states_, rows, RunningSoftmax<T>());
    std::array<Long, kMostRows / kRows> visible{};
    for (Long row = 0; row < rows; row += kRows)
      visible.at(row / kRows) = head.visibleKeys(first + row, std::min(kRows, rows - row));
    for (Long key = 0, end = std::ranges::max(visible); key < end; key += kKeys) {
      takeKeys(head, key, std::min(kKeys, end - key));
      for (Long row = 0; row < rows; row += kRows) {
        const Long count = std::min(kKeys, visible[row / kRows] - key);
        if (count > 0) addKeys(head, first, row, std::min(kRows, rows - row), key, count);
      }
    }
    for (Long row = 0; row < rows; ++row)
      head.kernels.scale(sums_.at(row), layout_.valueWidth, head.normalizerOf(states_[row]));
    head.copyRows(static_cast<int>(layout_.shapes.size()) - 1, first, rows, sums_, true);
  }

 private:
  /// Packing would cost a few rows more than it saves them.
  bool readsInPlace() const {
    const auto hasDenseSide = [](Matrix<T> matrix) { return matrix.rowStride == 1 || matrix.columnStride == 1; };
    return layout_.rows <= 4 && hasDenseSide(keys_) && hasDenseSide(values_);
  }

  void takeKeys(const AttentionHead<T>& head, Long first, Long count) {
    keys_ = head.matrix(Attention::kKeys).from(first).transposed();
    values_ = head.matrix(Attention::kValues).from(first);
    if (readsInPlace()) return;
    packedKeys_ = head.blocks.pack(keys_, layout_.keyWidth, count, keyRoom_);
    packedValues_ = head.blocks.pack(values_, count, layout_.valueWidth, valueRoom_);
  }

  void multiply(const Blocks<T>& blocks, Matrix<T> a, bool byKeys, Matrix<T> c, Long rows, Long keys, bool adds) const {
    const Long columns = byKeys ? keys : layout_.valueWidth;
    const Long depth = byKeys ? layout_.keyWidth : keys;
    if (!readsInPlace()) return blocks.multiply(a, byKeys ? packedKeys_ : packedValues_, c, rows, columns, depth, adds);
    for (Long row = 0; row < rows; ++row)
      blocks.multiplyRow(a.at(row), byKeys ? keys_ : values_, c.at(row), columns, depth, adds);
  }

  /// `first` is the task's first row, and `row` counts from there.
  void addKeys(const AttentionHead<T>& head, Long first, Long row, Long rows, Long key, Long count) const {
    multiply(head.blocks, queries_.from(row), true, scores_, rows, count, false);
    head.applyMasks(scores_, first + row, rows, key, count);
    std::array<T, kRows> shrinkage;
    head.kernels.weigh(scores_, rows, count, states_ + row, shrinkage.data());
    for (Long i = 0; key > 0 && i < rows; ++i) {
      if (shrinkage[i] != 1) head.kernels.scale(sums_.at(row + i), layout_.valueWidth, shrinkage[i]);
    }
    multiply(head.blocks, scores_, false, sums_.from(row), rows, count, key > 0);
  }

  const AttentionLayout& layout_;
  Matrix<T> queries_;
  /// Of the weighted values.
  Matrix<T> sums_;
  Matrix<T> scores_;
  T* keyRoom_;
  T* valueRoom_;
  RunningSoftmax<T>* states_;
  /// The block in hand. The keys are transposed.
  Matrix<T> keys_{};
  Matrix<T> values_{};
  Strips<T> packedKeys_{};
  Strips<T> packedValues_{};
};

/// A task has a whole head, since all its rows add to the gradients of its keys. It weighs a block of rows at a time.
template <class T>
class AttentionGradientTask {
 public:
  static constexpr Long kRows = 16 * kTileRows;

  static Long rowsOfTask(const AttentionLayout& layout) { return layout.rows; }

  AttentionGradientTask(const AttentionLayout& layout, Long rows, Dealer& dealer)
      : layout_(layout), upstreamOperand_(Attention::kMask + (layout.hasMask ? 1 : 0)) {
    const Blocks<T> blocks;
    const Long keys = blocks.padded(layout.keys);
    rows = std::min(rows, kRows);
    queries_ = dealer.take<T>(rows, blocks.padded(layout.keyWidth));
    queryGradients_ = dealer.take<T>(rows, queries_.rowStride);
    upstream_ = dealer.take<T>(rows, blocks.padded(layout.valueWidth));
    weights_ = dealer.take<T>(rows, keys + kCacheLine / Long{sizeof(T)});
    scoreGradients_ = dealer.take<T>(rows, weights_.rowStride);
    keyGradients_ = dealer.take<T>(keys, queries_.rowStride);
    valueGradients_ = dealer.take<T>(keys, upstream_.rowStride);
    rooms_ = {dealer.take<T>(keys * queries_.rowStride), dealer.take<T>(keys * layout.keyWidth),
              dealer.take<T>(keys * layout.valueWidth)};
  }

  void run(const AttentionHead<T>& head, Long /*first*/, Long rows) {
    const Blocks<T>& blocks = head.blocks;
    keys_ = blocks.pack(head.matrix(Attention::kKeys), layout_.keys, layout_.keyWidth, rooms_[0]);
    transposedKeys_ =
        blocks.pack(head.matrix(Attention::kKeys).transposed(), layout_.keyWidth, layout_.keys, rooms_[1]);
    transposedValues_ =
        blocks.pack(head.matrix(Attention::kValues).transposed(), layout_.valueWidth, layout_.keys, rooms_[2]);
    for (const Matrix<T>& sums : {keyGradients_, valueGradients_})
      std::fill_n(sums.first, layout_.keys * sums.rowStride, 0);
    std::fill_n(upstream_.first, std::min(rows, kRows) * upstream_.rowStride, 0);
    for (Long row = 0; row < rows; row += kRows) addRows(head, row, std::min(kRows, rows - row));
    blocks.copy(keyGradients_, head.matrix(upstreamOperand_ + 1 + Attention::kKeys), layout_.keys, layout_.keyWidth);
    blocks.copy(valueGradients_, head.matrix(upstreamOperand_ + 1 + Attention::kValues), layout_.keys,
                layout_.valueWidth);
  }

 private:
  void weighRows(const AttentionHead<T>& head, Long first, Long rows, Long keys) const {
    head.readScaledQueries(first, rows, queries_);
    head.blocks.multiply(queries_, transposedKeys_, weights_, rows, keys, layout_.keyWidth);
    head.applyMasks(weights_, first, rows, 0, keys);
    std::array<RunningSoftmax<T>, kRows> states;
    std::array<T, kRows> unused;
    head.kernels.weigh(weights_, rows, keys, states.data(), unused.data());
    for (Long row = 0; row < rows; ++row) head.kernels.scale(weights_.at(row), keys, head.normalizerOf(states[row]));
  }

  void addRows(const AttentionHead<T>& head, Long first, Long rows) const {
    const Blocks<T>& blocks = head.blocks;
    const Long keys = std::max(head.visibleKeys(first, rows), Long{1});
    weighRows(head, first, rows, keys);
    head.copyRows(upstreamOperand_, first, rows, upstream_);
    blocks.multiply(upstream_, transposedValues_, scoreGradients_, rows, keys, layout_.valueWidth);
    for (Long row = 0; row < rows; ++row) {
      head.kernels.goBack(weights_.at(row), scoreGradients_.at(row), keys);
      head.clearReplaced(scoreGradients_.at(row), first + row, keys);
    }
    // A few keys at a time, so that all strips find their columns of the left factor in the cache.
    for (Long key = 0; key < keys; key += kRows) {
      const Long count = std::min(kRows, keys - key);
      blocks.multiply(weights_.transposed().from(key), blocks.inPlace(upstream_), valueGradients_.from(key), count,
                      layout_.valueWidth, rows, true);
      blocks.multiply(scoreGradients_.transposed().from(key), blocks.inPlace(queries_), keyGradients_.from(key), count,
                      layout_.keyWidth, rows, true);
    }
    blocks.multiply(scoreGradients_, keys_, queryGradients_, rows, layout_.keyWidth, keys);
    for (Long row = 0; row < rows; ++row)
      head.kernels.scale(queryGradients_.at(row), layout_.keyWidth, static_cast<T>(layout_.scale));
    head.copyRows(upstreamOperand_ + 1 + Attention::kQueries, first, rows, queryGradients_, true);
  }

  const AttentionLayout& layout_;
  /// The outputs follow it.
  int upstreamOperand_;
  // Of a block of rows
  Matrix<T> queries_;
  Matrix<T> queryGradients_;
  Matrix<T> upstream_;
  Matrix<T> weights_;
  Matrix<T> scoreGradients_;
  // Of the head
  Matrix<T> keyGradients_;
  Matrix<T> valueGradients_;
  std::array<T*, 3> rooms_;
  Strips<T> keys_{};
  Strips<T> transposedKeys_{};
  Strips<T> transposedValues_{};
};

template <template <class> class Task>
class PreparedAttention final : public PreparedKernel {
 public:
  PreparedAttention(const Attention& kernel, const Operands& operands)
      : layout_(kernel, operands),
        taskRows_(Task<float>::rowsOfTask(layout_)),
        parts_(divideUp(layout_.rows, taskRows_)),
        team_(layout_.work(), 1, layout_.heads * parts_) {
    Dealer dealer;
    layout_.type == DataType::FLOAT32 ? void(Task<float>(layout_, taskRows_, dealer))
                                      : void(Task<double>(layout_, taskRows_, dealer));
    workerBytes_ = dealer.bytes;
    scratchBytes = team_.size * workerBytes_;
  }

  void launch(const Bindings& bindings) const override {
    layout_.type == DataType::FLOAT32 ? run<float>(bindings) : run<double>(bindings);
  }

 private:
  template <class T>
  void run(const Bindings& bindings) const {
    shareTasks(team_, layout_.heads * parts_, [&](Long task, int member) {
      Dealer dealer(bindings.scratch + member * workerBytes_);
      const Long first = task % parts_ * taskRows_;
      Task<T>(layout_, taskRows_, dealer)
          .run({layout_, bindings, task / parts_}, first, std::min(taskRows_, layout_.rows - first));
    });
  }

  AttentionLayout layout_;
  Long taskRows_;
  /// The tasks of one head.
  Long parts_;
  TeamSize team_;
  Long workerBytes_;
};

const Registration<Attention, PreparedAttention<AttentionTask>> kAttention;
const Registration<AttentionGradient, PreparedAttention<AttentionGradientTask>> kAttentionGradient;

}  // namespace
}  // namespace sd::cpu
