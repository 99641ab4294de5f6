#include "loops/program/Step.h"

#include <atomic>

#include "libnd4j/InlineArray.h"
#include "loops/kernels/Products.h"
#include "loops/program/Weight.h"

namespace sd {
namespace {

/// The addresses of a kernel's operands in one run.
class Addresses {
 public:
  /// The operand `skipped` stays null.
  Addresses(const PlacedKernel& placed, const RunMemory& memory, int skipped = kNone)
      : count_(placed.operands.size()), all_(count_) {
    for (size_t i = 0; i < count_; ++i)
      all_[i] = std::cmp_equal(i, skipped) ? nullptr : resolve(placed.operands[i], memory);
  }

  std::span<std::byte*> all() { return {all_.data(), count_}; }

 private:
  static std::byte* resolve(const Place& place, const RunMemory& memory) {
    if (place.kind == Place::Kind::Block) return memory.blocks[place.index] + place.offset;
    if (place.kind != Place::Kind::Input)
      return reinterpret_cast<std::byte*>(place.offset);  // NOLINT(performance-no-int-to-ptr)
    const auto [array, weight] = memory.inputs[place.index];
    return static_cast<std::byte*>(weight == nullptr ? array->buffer() : weight->plain().buffer()) + place.offset;
  }

  size_t count_;
  InlineArray<std::byte*, 128> all_;
};

/// Runs a step's epilogue on the blocks that its kernel finishes.
class Finisher final : public Epilogue {
 public:
  Finisher(const Step& step, const RunMemory& memory)
      : Epilogue(step.rows.kernel != nullptr),
        step_(step),
        elementAddresses_(step.elements, memory),
        rowAddresses_(step.rows, memory) {}

  /// The block's rows are numbered over several axes, so it may take several boxes.
  void finish(const Block& block) override {
    const Extents& domain = step_.domain;
    const int columns = step_.columnAxis;
    const bool hasWholeRows = block.columns == domain.back() && columns + 1 == std::ssize(domain);
    for (Long row = block.firstRow, end = row + block.rows; row < end;) {
      Box box(domain);
      if (columns >= 0) {
        box.first[columns] = block.firstColumn;
        box.count[columns] = block.columns;
      }
      Long taken = 1;
      Long inner = 1;
      for (int axis = box.first.size() - 1; axis >= 0; --axis) {
        if (axis == columns) continue;
        box.first[axis] = row / inner % domain[axis];
        box.count[axis] = taken < inner ? 1 : std::min((end - row) / inner, domain[axis] - box.first[axis]);
        taken *= box.count[axis];
        inner *= domain[axis];
      }
      finishBox(box, true, hasWholeRows);
      row += taken;
    }
    elementsDone_.store(true, std::memory_order_relaxed);
    rowsDone_.store(hasWholeRows, std::memory_order_relaxed);
  }

  /// A kernel may hand over no blocks, or none with whole rows.
  void finishRest() { finishBox(Box(step_.domain), !elementsDone_, !rowsDone_); }

 private:
  void finishBox(const Box& box, bool elements, bool rows) {
    if (elements && step_.elements.kernel != nullptr) step_.elements.kernel->launchOn(box, {elementAddresses_.all()});
    if (rows && step_.rows.kernel != nullptr) step_.rows.kernel->launchOn(box, {rowAddresses_.all()});
  }

  const Step& step_;
  Addresses elementAddresses_;
  Addresses rowAddresses_;
  std::atomic<bool> elementsDone_ = false;
  std::atomic<bool> rowsDone_ = false;
};

void launchWithEpilogue(const Step& step, const RunMemory& memory, Bindings bindings) {
  if (step.elements.kernel == nullptr && step.rows.kernel == nullptr) return step.main.kernel->launch(bindings);
  Finisher finisher(step, memory);
  bindings.epilogue = &finisher;
  step.main.kernel->launch(bindings);
  finisher.finishRest();
}

}  // namespace

void Step::run(const RunMemory& memory) const {
  Addresses addresses(main, memory, weightUse.has_value() ? weightUse->operand : kNone);
  Bindings bindings{addresses.all(), memory.blocks[0] + scratch};
  if (!weightUse.has_value()) return launchWithEpilogue(*this, memory, bindings);

  const Place& place = main.operands[weightUse->operand];
  Weight& weight = *(place.kind == Place::Kind::Input ? memory.inputs[place.index].weight : place.weight);
  const Weight::Factor factor = weight.asFactor(*weightUse);
  if (factor.plain.has_value()) addresses.all()[weightUse->operand] = static_cast<std::byte*>(factor.plain->buffer());
  if (factor.packed != nullptr) {
    if (memory.lastPacked != nullptr) memory.lastPacked->isFollowedBy(*factor.packed);
    memory.lastPacked = factor.packed;
    bindings.packedWeight = factor.packed.get();
  }
  launchWithEpilogue(*this, memory, bindings);
}

}  // namespace sd
