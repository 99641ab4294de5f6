#include "loops/cpu/sequences/CellKernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/sequences/CellKernels.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/products/Tile-inl.h"
#include "loops/math/Unary-inl.h"

SD_TARGET_BEGIN

template <class T, cpu::CellStep Step>
void runCell(const cpu::CellRow& row) {
  using enum cpu::CellStep;
  using V = LanesOf<T>;
  for (Long unit = 0; unit < row.units; unit += V::kLanes) {
    const Long count = row.units - unit;
    const auto load = [&](const void* first) SD_LAMBDA {
      const T* own = static_cast<const T*>(first) + unit;
      return count >= V::kLanes ? V::load(own) : V::loadFirst(own, count);
    };
    const auto store = [&](V lanes, void* first) SD_LAMBDA {
      T* own = static_cast<T*>(first) + unit;
      count >= V::kLanes ? lanes.store(own) : lanes.storeFirst(own, count);
    };
    const auto gate = [&](int number) SD_LAMBDA { return load(row.fromInput[number]) + load(row.fromState[number]); };
    if constexpr (Step == Lstm) {
      const V cell = Sigmoid::apply(gate(1)) * load(row.cellState) + Sigmoid::apply(gate(0)) * Tanh::apply(gate(2));
      store(cell, row.cellState);
      store(Sigmoid::apply(gate(3)) * Tanh::apply(cell), row.output);
    } else if constexpr (Step == Gru || Step == GruAfterReset) {
      const V product = Step == Gru ? Sigmoid::apply(gate(0)) * load(row.fromState[2]) : load(row.fromState[2]);
      const V candidate = Tanh::apply(load(row.fromInput[2]) + product);
      store(candidate + Sigmoid::apply(gate(1)) * (load(row.previous) - candidate), row.output);
    } else if constexpr (Step == GruReset) {
      store(Sigmoid::apply(gate(0)) * load(row.previous), row.output);
    } else {
      store(Step == WithTanh ? Tanh::apply(gate(0)) : atLeast(gate(0), 0), row.output);
    }
  }
}

template <class T>
cpu::CellKernel cellKernelOf(cpu::CellStep step) {
  using enum cpu::CellStep;
  constexpr std::array kKernels{&runCell<T, Lstm>,          &runCell<T, Gru>,      &runCell<T, GruReset>,
                                &runCell<T, GruAfterReset>, &runCell<T, WithTanh>, &runCell<T, WithRelu>};
  return kKernels.at(static_cast<size_t>(step));
}

cpu::CellKernel findCellKernel(cpu::CellStep step, DataType type) {
  return type == DataType::FLOAT32 ? cellKernelOf<float>(step) : cellKernelOf<double>(step);
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findCellKernel);

cpu::CellKernel cpu::cellKernelFor(CellStep step, DataType type) {
  return HWY_DYNAMIC_DISPATCH(findCellKernel)(step, type);
}

}  // namespace sd
#endif
