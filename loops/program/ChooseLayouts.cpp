// Ops are lowered for results in C order, with a copy wherever a kernel needs something else. This pass then moves
// buffers until the copies have nothing to do. In pool(relu(pool(x))), relu reads the first pool's output with the
// channels last, so it writes that order too, and the second pool takes it as it lies.

#include <utility>

#include "loops/kernels/Product.h"
#include "loops/program/Passes.h"
#include "loops/program/Relocation.h"

namespace sd {
namespace {

class LayoutChooser {
 public:
  explicit LayoutChooser(Recording& recording)
      : recording_(recording),
        instructions_(recording.instructions),
        isResult_(recording.resultBuffers()),
        users_(recording.buffers.size()),
        dropped_(instructions_.size()) {
    for (int index = 0; index < std::ssize(instructions_); ++index) {
      forEachOperand(index, [&](int /*operand*/, const PackedTensor& tensor) {
        if (tensor.buffer == kNoBuffer) return;
        std::vector<int>& users = users_[tensor.buffer];
        if (users.empty() || users.back() != index) users.push_back(index);
      });
    }
  }

  void run() {
    for (int index = 0; index < std::ssize(instructions_); ++index) {
      const Instruction& instruction = instructions_[index];
      if (instruction.elementwise == nullptr) continue;
      if (!instruction.isPlainCopy() || !dropCopy(index)) inheritOrder(instruction);
    }
    std::erase_if(instructions_, [&](const Instruction& one) { return dropped_[&one - instructions_.data()]; });
  }

 private:
  template <class Visit>
  void forEachOperand(int index, Visit visit) {
    int operand = 0;
    for (PackedTensor& input : instructions_[index].inputs) visit(operand++, input);
    for (PackedTensor& output : instructions_[index].outputs) visit(operand++, output);
  }

  /// Whether only instructions know where a buffer's elements are.
  bool isMovable(int number) const {
    const Buffer& buffer = recording_.buffers[number];
    return buffer.bytes > 0 && !buffer.isShared && !isResult_[number];
  }

  bool dropCopy(int index) {
    const Tensor source = instructions_[index].inputs[0].unpacked();
    const Tensor target = instructions_[index].outputs[0].unpacked();
    // The source's other readers must find it unchanged in its new place.
    const bool targetLasts = !recording_.buffers[recording_.buffers[target.buffer].storage].isOverwritten;
    dropped_[index] = true;
    dropped_[index] = move(target, source.broadcastTo(target.extents())) ||
                      (targetLasts && source.extents() == target.extents() && move(source, target));
    return dropped_[index];
  }

  /// The output takes the order in memory that all inputs of its size agree on.
  void inheritOrder(const Instruction& instruction) {
    std::optional<AxisValues> order;
    for (const PackedTensor& input : instruction.inputs) {
      if (!instruction.spansDomain(input) || isBroadcast(input)) continue;
      if (isInCOrder(input)) return;
      const AxisValues own = axesByStride(input.shape.unpacked());
      if (order.has_value() && ListView<Long>(*order) != own) return;
      order = own;
    }
    for (const PackedTensor& output : instruction.outputs) {
      if (!order.has_value() || output.buffer == kNoBuffer || instruction.sums(output)) continue;
      const Tensor old = output.unpacked();
      AxisValues strides(old.strides());
      Long stride = 1;
      for (const Long axis : *order)
        strides[static_cast<int>(axis)] = std::exchange(stride, stride * old.extents()[axis]);
      move(old, old.view({0, ShapeInfo(old.dataType(), old.extents(), strides)}));
    }
  }

  static bool isBroadcast(const PackedTensor& tensor) {
    for (size_t axis = 0; axis < tensor.shape.extents().size(); ++axis) {
      if (tensor.shape.extents()[axis] > 1 && tensor.shape.strides()[axis] <= 0) return true;
    }
    return false;
  }

  static bool isInCOrder(const PackedTensor& tensor) {
    Long slower = std::numeric_limits<Long>::max();
    for (const Long stride : tensor.shape.strides()) {
      if (stride > slower) return false;
      if (stride != 0) slower = stride;
    }
    return true;
  }

  /// A product gives the same bits, and keeps its packed weight, only while the same axis of a matrix is dense.
  bool suits(const Need& need, const Tensor& before, const Tensor& after) const {
    if (!need.isMetBy(after, recording_.device)) return false;
    return need.layout != Layout::Matrices || matricesOf(before)->transposed == matricesOf(after)->transposed;
  }

  /// Moves the buffer that `from` is all of to `to`, if every instruction that uses it can follow.
  bool move(const Tensor& from, const Tensor& to) {
    const int buffer = from.buffer;
    if (!isMovable(buffer)) return false;
    const std::optional<Relocation> relocation = Relocation::of(from, recording_.buffers[buffer].bytes, to);
    if (!relocation.has_value()) return false;

    std::vector<std::pair<PackedTensor*, PackedTensor>> changes;
    bool follows = true;
    for (const int user : users_[buffer]) {
      if (dropped_[user]) continue;
      forEachOperand(user, [&](int operand, PackedTensor& tensor) {
        if (!follows || tensor.buffer != buffer) return;
        const Tensor before = tensor.unpacked();
        const std::optional<Tensor> after = relocation->follow(before);
        follows = after.has_value() && suits(instructions_[user].kernel->needOf(operand), before, *after);
        if (follows) changes.emplace_back(&tensor, *after);
      });
    }
    if (!follows) return false;
    for (auto& [tensor, moved] : changes) *tensor = std::move(moved);
    if (to.buffer != buffer)
      users_[to.buffer].insert(users_[to.buffer].end(), users_[buffer].begin(), users_[buffer].end());
    return true;
  }

  Recording& recording_;
  std::vector<Instruction>& instructions_;
  std::vector<bool> isResult_;
  /// For each buffer: the instructions that read or write it.
  std::vector<std::vector<int>> users_;
  std::vector<bool> dropped_;
};

}  // namespace

void chooseLayouts(Recording& recording) { LayoutChooser(recording).run(); }

}  // namespace sd
