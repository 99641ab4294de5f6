// The resample and suppression kernels on a GPU.

#include "cuda/kernels/ForEachIndex.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/runtime/GpuKernel.h"
#include "loops/kernels/Resample.h"
#include "loops/kernels/Suppression.h"
#include "loops/math/Resampling-inl.h"

namespace sd::cuda {
namespace {

using FiveOperands = std::array<std::byte*, 5>;

FiveOperands operandsOf(const Bindings& bindings) {
  FiveOperands all{};
  std::ranges::copy(bindings.operands, all.begin());
  return all;
}

/// A thread for each element of the output.
template <class T>
struct ResampleElement {
  Resample kernel;
  FiveOperands operands;

  SD_HOST_DEVICE void operator()(Long index) const {
    using V = device::Scalar<T>;
    const Long line = index / kernel.inner;
    const Long row = line % kernel.rows;
    const Long start = line / kernel.rows * kernel.columns * kernel.inner + index % kernel.inner;
    const auto termAt = [&](Long entry) {
      const Long column = elementOf<Long>(operands[Resample::kIndices], entry);
      return V(elementOf<T>(operands[Resample::kInput], start + column * kernel.inner)) *
             elementOf<T>(operands[Resample::kWeights], entry);
    };
    const std::byte* starts = operands[Resample::kStarts];
    elementOf<T>(operands[Resample::kOutput], index) =
        device::combineEntries<V>(elementOf<Long>(starts, row), elementOf<Long>(starts, row + 1), kernel.takesLargest,
                                  termAt)
            .value;
  }
};

class GpuResample final : public GpuKernel {
 public:
  GpuResample(const Resample& kernel, const Operands& operands) : GpuKernel(operands), kernel_(kernel) {}

 private:
  void queue(const Bindings& bindings) const override {
    const Long count = kernel_.outer * kernel_.rows * kernel_.inner;
    if (kernel_.type == DataType::FLOAT32)
      return launchForEachIndex(count, ResampleElement<float>{kernel_, operandsOf(bindings)});
    launchForEachIndex(count, ResampleElement<double>{kernel_, operandsOf(bindings)});
  }

  Resample kernel_;
};

struct GlobalElements {
  template <class T>
  SD_HOST_DEVICE T& at(std::byte* array, Long index) const {
    return elementOf<T>(array, index);
  }
};

/// A thread for each list.
template <class T>
struct SuppressList {
  Suppression kernel;
  FiveOperands operands;
  std::byte* scratch;

  SD_HOST_DEVICE void operator()(Long list) const {
    kernel.runList<T>(list, operands.data(), scratch, GlobalElements());
  }
};

class GpuSuppression final : public GpuKernel {
 public:
  GpuSuppression(const Suppression& kernel, const Operands& operands) : GpuKernel(operands), kernel_(kernel) {
    scratchBytes = kernel.scratchBytes();
  }

 private:
  void queue(const Bindings& bindings) const override {
    if (kernel_.type == DataType::FLOAT32)
      return launchForEachIndex(kernel_.lists, SuppressList<float>{kernel_, operandsOf(bindings), bindings.scratch});
    launchForEachIndex(kernel_.lists, SuppressList<double>{kernel_, operandsOf(bindings), bindings.scratch});
  }

  Suppression kernel_;
};

const GpuRegistration<Resample, GpuResample> kResample;
const GpuRegistration<Suppression, GpuSuppression> kSuppression;

}  // namespace
}  // namespace sd::cuda
