// The kernel of non-max suppression.
#pragma once

#include "loops/kernels/Kernel.h"

namespace sd {

/// Goes through each list of boxes in order, and keeps a candidate unless it overlaps a kept box too much. Its inputs
/// are the boxes [lists, count, 4], each as two opposite corners; which of them are candidates; the most to keep; and
/// the largest intersection over union. Its output tells which boxes are kept.
struct Suppression {
  static constexpr std::string_view kName = "suppression";
  enum Operand { kBoxes, kCandidates, kMost, kOverlap, kKept };

  /// float32 or float64.
  DataType type;
  Long lists;
  Long count;

  Need needOf(int operand) const {
    return {operand == kMost ? DataType::INT64 : operand == kBoxes || operand == kOverlap ? type : DataType::BOOL};
  }

  /// The scratch memory lists the boxes that are kept.
  Long scratchBytes() const { return lists * count * Long{sizeof(Long)}; }

  /// `memory.template at<T>(address, index)` gives an element of an operand, or of the scratch memory.
  template <class T, class Memory>
  SD_HOST_DEVICE void runList(Long list, std::byte* const* operands, std::byte* scratch, Memory memory) const {
    const Long first = list * count;
    const Long most = memory.template at<Long>(operands[kMost], 0);
    const T overlap = memory.template at<T>(operands[kOverlap], 0);
    const auto boxAt = [&](Long box) {
      const auto corner = [&](int i) { return memory.template at<T>(operands[kBoxes], 4 * box + i); };
      return Box<T>{std::min(corner(0), corner(2)), std::min(corner(1), corner(3)), std::max(corner(0), corner(2)),
                    std::max(corner(1), corner(3))};
    };
    Long kept = 0;
    for (Long box = first; box < first + count; ++box) {
      bool keeps = kept < most && memory.template at<uint8_t>(operands[kCandidates], box) != 0;
      const Box<T> own = keeps ? boxAt(box) : Box<T>();
      for (Long other = kept - 1; keeps && other >= 0; --other)
        keeps = !(own.overlapWith(boxAt(memory.template at<Long>(scratch, first + other))) > overlap);
      memory.template at<uint8_t>(operands[kKept], box) = keeps ? 1 : 0;
      if (keeps) memory.template at<Long>(scratch, first + kept++) = box;
    }
  }

 private:
  template <class T>
  struct Box {
    T top;
    T left;
    T bottom;
    T right;

    SD_HOST_DEVICE T area() const { return bottom > top && right > left ? (bottom - top) * (right - left) : 0; }

    SD_HOST_DEVICE T overlapWith(const Box& other) const {
      const T shared = Box{std::max(top, other.top), std::max(left, other.left), std::min(bottom, other.bottom),
                           std::min(right, other.right)}
                           .area();
      return shared > 0 ? shared / (area() + other.area() - shared) : 0;
    }
  };
};

}  // namespace sd
