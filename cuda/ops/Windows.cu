// The pool and fold kernels on a GPU. Each has a thread for each element of its output.

#include "cuda/kernels/Divisor.h"
#include "cuda/kernels/ForEachIndex.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/runtime/GpuKernel.h"
#include "loops/kernels/Windows.h"
#include "loops/math/Pooling-inl.h"

namespace sd::cuda {
namespace {

/// The indices of an output that is dense in four axes.
struct FourAxes {
  explicit FourAxes(const std::array<Long, 4>& shape)
      : outer(shape[0]), digits{Digit(shape[1]), Digit(shape[2]), Digit(shape[3])} {}

  Long outer;
  std::array<Digit, 3> digits;

  Long length() const { return outer * digits[0].radix * digits[1].radix * digits[2].radix; }

  SD_HOST_DEVICE std::array<Long, 4> indexAt(Long offset) const {
    std::array<Long, 4> index{};
    for (int axis = 3; axis > 0; --axis) index[axis] = digits[axis - 1].takeFrom(offset);
    index[0] = offset;
    return index;
  }
};

template <class T>
struct PoolElement : FourAxes {
  Pooling job;

  SD_HOST_DEVICE void operator()(Long offset) const {
    const std::array<Long, 4> index = indexAt(offset);
    Pixel pixel = job.startOf(index[1]);
    pixel.x = static_cast<int>(index[2]);
    const auto load = [&](const void* array, Long place) -> device::Scalar<T> {
      return elementOf<T>(array, pixel.image * job.inputStride() + place + index[3]);
    };
    elementOf<T>(job.output, offset) = job.visitKind(
        [&](auto kind) { return device::PooledPlace<device::Scalar<T>, kind.value>(job, pixel).result(load).value; });
  }
};

template <class T>
struct FoldElement : FourAxes {
  Folding job;

  SD_HOST_DEVICE void operator()(Long offset) const {
    const std::array<Long, 4> index = indexAt(offset);
    const auto y = static_cast<int>(index[2]);
    const auto x = static_cast<int>(index[3]);
    const Slide::Range rows = job.down.windowsOver(y);
    const Slide::Range columns = job.across.windowsOver(x);
    double sum = 0;
    for (int windowY = rows.first; windowY < rows.end; ++windowY) {
      for (int windowX = columns.first; windowX < columns.end; ++windowX) {
        const std::array<Long, 6> term{index[0], index[1], job.down.tapAt(y, windowY), job.across.tapAt(x, windowX),
                                       windowY,  windowX};
        Long place = 0;
        for (int axis = 0; axis < 6; ++axis) place += term[axis] * job.strides[axis];
        if (term[2] >= 0 && term[3] >= 0) sum += elementOf<T>(job.columns, place);
      }
    }
    elementOf<T>(job.image, offset) = static_cast<T>(sum);
  }
};

class GpuPool final : public GpuKernel {
 public:
  GpuPool(const Pool& kernel, const Operands& operands)
      : GpuKernel(operands),
        kernel_(kernel),
        axes_(
            {1, kernel.pooling.lines(), kernel.pooling.placesOn(kernel.pooling.slides.across), kernel.pooling.inner}) {}

 private:
  void queue(const Bindings& bindings) const override {
    const Pooling pooling = kernel_.bound(bindings);
    if (pooling.type == DataType::FLOAT32)
      return launchForEachIndex(axes_.length(), PoolElement<float>{axes_, pooling});
    launchForEachIndex(axes_.length(), PoolElement<double>{axes_, pooling});
  }

  Pool kernel_;
  FourAxes axes_;
};

class GpuFold final : public GpuKernel {
 public:
  GpuFold(const Fold& kernel, const Operands& operands)
      : GpuKernel(operands),
        folding_(kernel.foldingOf(operands)),
        axes_({folding_.batch, folding_.channels, kernel.down.extent, kernel.across.extent}) {}

 private:
  void queue(const Bindings& bindings) const override {
    const Folding folding = Fold::bound(folding_, bindings);
    if (folding.type == DataType::FLOAT32)
      return launchForEachIndex(axes_.length(), FoldElement<float>{axes_, folding});
    launchForEachIndex(axes_.length(), FoldElement<double>{axes_, folding});
  }

  Folding folding_;
  FourAxes axes_;
};

const GpuRegistration<Pool, GpuPool> kPool;
const GpuRegistration<Fold, GpuFold> kFold;

}  // namespace
}  // namespace sd::cuda
