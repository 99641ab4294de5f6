// The groups that a thread of the general kernel has in hand, and how they move between arrays and slots.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "cuda/elementwise/GeneralLaunch.h"
#include "cuda/kernels/Collectives.h"
#include "cuda/kernels/Pack.h"

namespace sd::cuda {

/// Goes through a slot's elements, `Length` at a time.
template <class T, int Length = kGroupLength>
class SlotCursor {
 public:
  SlotCursor() = default;
  SD_DEVICE SlotCursor(Slot slot, uint32_t record)
      : offset_(slot.offset() + (slot.isUniform() ? 0 : record)), step_(slot.isUniform() ? 0 : sizeof(T) * Length) {}

  SD_DEVICE Pack<T, Length>& next() {
    offset_ += step_;
    return inSharedMemory<Pack<T, Length>>(offset_ - step_);
  }

 private:
  uint32_t offset_;
  uint32_t step_;
};

struct Batch {
  const GeneralLaunch& launch;
  /// The offset of the thread's record.
  uint32_t record;
  /// The first group's place, and where `inner` ends.
  Long inner;
  Long outer;
  Long innerEnd;
  int groups;

  SD_DEVICE int innerStep() const { return launch.stepsAlongInner ? launch.lanes() * kGroupLength : 0; }
  SD_DEVICE int outerStep() const { return launch.stepsAlongInner ? 0 : launch.rows(); }

  /// Starts the loads of all inputs, and only then waits. A group that the end of `inner` cuts short repeats its last
  /// element, so that no functor meets garbage.
  SD_DEVICE void loadInputs() const {
    SD_ROLLED for (int input = 0; input < launch.inputCount; ++input) {
      const GeneralOperand& operand = launch.operands[input];
      visitSize(operand.size, [&]<class Bits>(std::type_identity<Bits>) { move<Bits, true>(operand, operand.slot); });
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    SD_ROLLED for (int input = 0; input < launch.inputCount; ++input) {
      const GeneralOperand& operand = launch.operands[input];
      if (operand.access != Access::Repeated) continue;
      visitSize(operand.size, [&]<class Bits>(std::type_identity<Bits>) { spread<Bits>(operand.slot); });
    }
  }

  SD_DEVICE void store(const GeneralOperand& operand, Slot slot) const {
    visitSize(operand.size, [&]<class Bits>(std::type_identity<Bits>) { this->move<Bits, false>(operand, slot); });
  }

 private:
  SD_DEVICE std::byte* addressOf(const GeneralOperand& operand, Long atInner, Long atOuter) const {
    // The terms may wrap; their sum does not.
    uint64_t offset = static_cast<uint64_t>(atInner) * operand.innerStride;
    offset += static_cast<uint64_t>(atOuter) * operand.outerStride;
    SD_ROLLED for (int carry = 0, end = operand.jumpCount; carry < end; ++carry) {
      const auto index = static_cast<uint64_t>(carry < launch.innerCarries ? atInner : atOuter);
      const Divisor& period = launch.periods[carry];
      offset += (launch.isWide ? period.divide(index) : period.divide(static_cast<uint32_t>(index))) *
                launch.jumps[operand.firstJump + carry];
    }
    return operand.data + static_cast<Long>(offset);
  }

  template <class Bits, bool Loads>
  SD_DEVICE void move(const GeneralOperand& operand, Slot slot) const {
    using Group = Pack<Bits, kGroupLength>;
    SlotCursor<Bits> cursor(slot, record);
    const bool areWhole = inner + (groups - 1) * innerStep() + kGroupLength <= innerEnd;
    if (operand.access == Access::Packed && operand.jumpCount == 0 && areWhole) {
      const Long step = innerStep() * operand.innerStride + outerStep() * operand.outerStride;
      std::byte* address = operand.data + (inner * operand.innerStride + outer * operand.outerStride);
      SD_ROLLED for (int group = 0; group < groups; ++group, address += step)
          moveAligned<Loads>(cursor.next(), address);
      return;
    }
    SD_ROLLED for (int group = 0; group < groups; ++group) {
      const Long atInner = inner + group * innerStep();
      const Long atOuter = outer + group * outerStep();
      const auto count = static_cast<int>(std::min<Long>(innerEnd - atInner, kGroupLength));
      Group& own = cursor.next();
      std::byte* address = addressOf(operand, atInner, atOuter);
      if (operand.access == Access::Packed && count == kGroupLength) {
        moveAligned<Loads>(own, address);
        continue;
      }
      if (Loads && operand.access == Access::Repeated) {
        moveAligned<Loads>(*reinterpret_cast<Bits*>(&own), address);
        continue;
      }
      std::array<std::byte*, kGroupLength> addresses{address};
      SD_UNROLLED for (int i = 1; i < kGroupLength; ++i) {
        addresses[i] = i >= count                            ? addresses[i - 1]
                       : operand.access == Access::Scattered ? addressOf(operand, atInner + i, atOuter)
                                                             : addresses[i - 1] + operand.innerStride;
      }
      moveElements<Bits, Loads>(reinterpret_cast<Bits*>(&own), addresses, count, operand.isAligned);
    }
  }

  /// Fills each group with its first element.
  template <class Bits>
  SD_DEVICE void spread(Slot slot) const {
    SlotCursor<Bits> cursor(slot, record);
    SD_ROLLED for (int group = 0; group < groups; ++group) {
      Bits* own = reinterpret_cast<Bits*>(&cursor.next());
      SD_UNROLLED for (int i = 1; i < kGroupLength; ++i) own[i] = own[0];
    }
  }

  /// A load of 4 bytes or more goes straight to shared memory, and so holds no register while it is in flight.
  template <bool Loads, class T>
  SD_DEVICE static void moveAligned(T& own, std::byte* address) {
    if constexpr (!Loads) {
      inGlobalMemory<T>(address) = own;
    } else if constexpr (sizeof(T) < 4) {
      own = inGlobalMemory<T>(address);
    } else {
      const auto* source = reinterpret_cast<const std::byte*>(&inGlobalMemory<T>(address));
      SD_UNROLLED for (size_t done = 0; done < sizeof(T); done += alignof(T))
          __pipeline_memcpy_async(reinterpret_cast<std::byte*>(&own) + done, source + done, alignof(T));
    }
  }

  template <class Bits, bool Loads>
  SD_DEVICE static void moveElements(Bits* own, const std::array<std::byte*, kGroupLength>& addresses, int count,
                                     bool areAligned) {
    SD_UNROLLED for (int i = 0; i < kGroupLength; ++i) {
      if (!Loads && i >= count) break;
      if (areAligned) {
        moveAligned<Loads>(own[i], addresses[i]);
        continue;
      }
      SD_ROLLED for (size_t byte = 0; byte < sizeof(Bits); ++byte)
          moveAligned<Loads>(reinterpret_cast<uint8_t*>(own + i)[byte], addresses[i] + byte);
    }
  }
};

}  // namespace sd::cuda
