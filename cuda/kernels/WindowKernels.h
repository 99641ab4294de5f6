// The kernels on an image's windows. Each has a thread for each element of its output.
#pragma once

#include "cuda/kernels/Divisor.h"
#include "cuda/kernels/GlobalMemory.h"
#include "loops/math/Pooling-inl.h"

namespace sd::cuda {

/// For an output that is dense in four axes.
template <class Job>
struct WindowLaunch {
  WindowLaunch(const Job& given, const std::array<Long, 4>& shape)
      : threads(shape[0] * shape[1] * shape[2] * shape[3]),
        job(given),
        extents(shape),
        divisors{Divisor(shape[1]), Divisor(shape[2]), Divisor(shape[3])} {}

  Long threads;
  Job job;
  std::array<Long, 4> extents;
  std::array<Divisor, 3> divisors;

  SD_HOST_DEVICE std::array<Long, 4> indexAt(Long offset) const {
    std::array<Long, 4> index{};
    for (int axis = 3; axis > 0; --axis) {
      const auto rest = static_cast<Long>(divisors[axis - 1].divide(static_cast<uint64_t>(offset)));
      index[axis] = offset - rest * extents[axis];
      offset = rest;
    }
    index[0] = offset;
    return index;
  }
};

template <class T>
struct Pool {
  using Argument = WindowLaunch<Pooling>;

  SD_HOST_DEVICE static void run(const Argument& launch, Long offset) {
    const Pooling& job = launch.job;
    const std::array<Long, 4> index = launch.indexAt(offset);
    const auto y = static_cast<int>(index[1]);
    const auto x = static_cast<int>(index[2]);
    const auto load = [&](const void* array, Long place) -> device::Scalar<T> {
      return elementOf<T>(array, index[0] * job.inputStride() + place + index[3]);
    };
    elementOf<T>(job.output, offset) = job.visitKind([&](auto kind) {
      using Place = device::PooledPlace<device::Scalar<T>, kind.value>;
      return Place{job, y, x, Place::rangeAt(job.down, y), Place::rangeAt(job.across, x)}.result(load).value;
    });
  }
};

template <class T>
struct Fold {
  using Argument = WindowLaunch<Folding>;

  SD_HOST_DEVICE static void run(const Argument& launch, Long offset) {
    const Folding& job = launch.job;
    const std::array<Long, 4> index = launch.indexAt(offset);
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

}  // namespace sd::cuda
