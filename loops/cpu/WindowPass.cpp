// The pool and fold kernels on the CPU.

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "loops/cpu/threads/Team.h"
#include "loops/kernels/Windows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/WindowPass.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Vector-inl.h"
#include "loops/math/Pooling-inl.h"

SD_TARGET_BEGIN

/// The last lanes of a place overlap those before them, unless there are none before.
template <class T, Pooling::Kind Kind, int Registers>
void poolLineOf(const Pooling job, Long line) {
  using V = LanesOf<T, Registers>;
  const Pixel first = job.startOf(line);
  const Long start = first.image * job.inputStride();
  const int width = job.placesOn(job.slides.across);
  PooledPlace<V, Kind> place(job, first);
  T* output = static_cast<T*>(job.output) + line * width * job.inner;
  for (int x = 0; x < width; ++x, output += job.inner) {
    place.moveTo(x);
    Long lane = 0;
    const auto at = [&](const void* array, Long offset) {
      return static_cast<const T*>(array) + start + offset + lane;
    };
    if (Registers == 1 && job.inner < V::kLanes) {
      const auto load = [&](const void* array, Long offset)
                            SD_LAMBDA { return V::loadFirst(at(array, offset), job.inner); };
      place.result(load).storeFirst(output, job.inner);
      continue;
    }
    for (Long next = 0; next < job.inner; next += V::kLanes) {
      lane = std::min(next, job.inner - V::kLanes);
      place.result([&](const void* array, Long offset) SD_LAMBDA { return V::load(at(array, offset)); })
          .store(output + lane);
    }
  }
}

using PoolLine = void (*)(Pooling job, Long line);

/// Two registers share the cost of walking a window.
template <class T>
PoolLine poolLineIn(const Pooling& job) {
  return job.visitKind([&](auto kind) -> PoolLine {
    return job.inner >= LanesOf<T, 2>::kLanes ? &poolLineOf<T, kind.value, 2> : &poolLineOf<T, kind.value, 1>;
  });
}

PoolLine poolLineFor(const Pooling& job) {
  return job.type == DataType::FLOAT32 ? poolLineIn<float>(job) : poolLineIn<double>(job);
}

template <class T>
SD_LANES void addRun(const T* __restrict terms, Long termStep, double* __restrict sums, Long sumStep, int count) {
  if (termStep == 1 && sumStep == 1) {
    using V = LanesOf<T, 1>;
    using Wide = decltype(wide(V()));
    for (int i = 0; i < count; i += V::kLanes) {
      const Long some = std::min(count - i, V::kLanes);
      (Wide::loadFirst(sums + i, some) + wide(V::loadFirst(terms + i, some))).storeFirst(sums + i, some);
    }
  } else {
    for (int i = 0; i < count; ++i) sums[i * sumStep] += terms[i * termStep];
  }
}

/// The runs go along the taps or the windows, whichever are nearer together. Successive runs add to different lines,
/// so that none waits for the stores of the last.
template <class T>
void foldPlaneOf(const Folding job, Long plane, double* sums) {
  const auto& [down, across] = std::pair(job.down, job.across);
  const auto [image, channel, tapDown, tapAcross, windowDown, windowAcross] = job.strides;
  const T* columns = static_cast<const T*>(job.columns) + plane / job.channels * image + plane % job.channels * channel;
  const Long area = Long{down.extent} * across.extent;
  std::fill_n(sums, area, 0);
  const bool alongTaps = across.taps > 1 && std::abs(tapAcross) < std::abs(windowAcross);
  for (int fixed = 0; fixed < (alongTaps ? across.windows : across.taps); ++fixed) {
    const Slide::Range run = alongTaps ? across.tapsOf(fixed) : across.windowsOf(fixed);
    if (run.size() == 0) continue;
    const int window = alongTaps ? fixed : run.first;
    const int tap = alongTaps ? run.first : fixed;
    for (int row = 0; row < down.taps; ++row) {
      const Slide::Range lines = down.windowsOf(row);
      for (int line = lines.first; line < lines.end; ++line) {
        addRun(columns + row * tapDown + tap * tapAcross + line * windowDown + window * windowAcross,
               alongTaps ? tapAcross : windowAcross,
               sums + Long{down.at(line, row)} * across.extent + across.at(window, tap),
               alongTaps ? across.dilation : across.stride, run.size());
      }
    }
  }
  std::transform(sums, sums + area, static_cast<T*>(job.image) + plane * area,
                 [](double sum) { return static_cast<T>(sum); });
}

/// `sums` has room for one channel of one image.
void foldPlane(const Folding& job, Long plane, double* sums) {
  job.type == DataType::FLOAT32 ? foldPlaneOf<float>(job, plane, sums) : foldPlaneOf<double>(job, plane, sums);
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(poolLineFor);
HWY_EXPORT(foldPlane);

namespace {

class PreparedPool final : public PreparedKernel {
 public:
  PreparedPool(const Pool& kernel, const Operands& /*operands*/) : kernel_(kernel) {}

  void launch(const Bindings& bindings) const override {
    const Pooling pooling = kernel_.bound(bindings);
    const auto pool = HWY_DYNAMIC_DISPATCH(poolLineFor)(pooling);
    const Long lines = pooling.lines();
    cpu::shareTasks(lines, lines * pooling.placesOn(pooling.slides.across) * pooling.inner, pooling.slides.taps(),
                    [&](Long line) { pool(pooling, line); });
  }

 private:
  Pool kernel_;
};

class PreparedFold final : public PreparedKernel {
 public:
  PreparedFold(const Fold& kernel, const Operands& operands)
      : folding_(kernel.foldingOf(operands)),
        planes_(folding_.batch * folding_.channels),
        sumBytes_(roundUp(Long{sizeof(double)} * kernel.down.extent * kernel.across.extent, 2 * kCacheLine)),
        team_(planes_ * kernel.down.windows * kernel.across.windows, 2 * kernel.down.taps * kernel.across.taps,
              planes_) {
    scratchBytes = team_.size * sumBytes_;
  }

  void launch(const Bindings& bindings) const override {
    const Folding folding = Fold::bound(folding_, bindings);
    cpu::shareTasks(team_, planes_, [&](Long plane, int member) {
      auto* sums = reinterpret_cast<double*>(bindings.scratch + member * sumBytes_);
      HWY_DYNAMIC_DISPATCH(foldPlane)(folding, plane, sums);
    });
  }

 private:
  Folding folding_;
  Long planes_;
  Long sumBytes_;
  cpu::TeamSize team_;
};

const Registration<Pool, PreparedPool> kPool;
const Registration<Fold, PreparedFold> kFold;

}  // namespace
}  // namespace sd
#endif
