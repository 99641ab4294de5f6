#include "loops/cpu/WindowPass.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "loops/cpu/Scratch.h"
#include "loops/cpu/threads/Team.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/WindowPass.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Vector-inl.h"
#include "loops/math/Pooling-inl.h"

SD_TARGET_BEGIN

template <class T, Pooling::Kind Kind>
void poolLineOf(const Pooling job, Long line) {
  using V = LanesOf<T, 1>;
  using Place = PooledPlace<V, Kind>;
  const Long start = line / job.outputHeight() * job.inputStride();
  const auto y = static_cast<int>(line % job.outputHeight());
  const Slide::Range rows = Place::rangeAt(job.down, y);
  T* output = static_cast<T*>(job.output) + line * job.outputWidth() * job.inner;
  for (int x = 0; x < job.outputWidth(); ++x, output += job.inner) {
    const Place place{job, y, x, rows, Place::rangeAt(job.across, x)};
    Long lane = 0;
    const auto at = [&](const void* array, Long offset) {
      return static_cast<const T*>(array) + start + offset + lane;
    };
    const auto load = [&](const void* array, Long offset) SD_LAMBDA { return V::load(at(array, offset)); };
    for (; lane + V::kLanes <= job.inner; lane += V::kLanes) place.result(load).store(output + lane);
    if (lane == job.inner) continue;
    const auto loadRest = [&](const void* array, Long offset)
                              SD_LAMBDA { return V::loadFirst(at(array, offset), job.inner - lane); };
    place.result(loadRest).storeFirst(output + lane, job.inner - lane);
  }
}

/// The lines of the output are numbered through all its images.
void poolLine(const Pooling& job, Long line) {
  job.visitKind([&](auto kind) {
    return job.type == DataType::FLOAT32 ? &poolLineOf<float, kind.value> : &poolLineOf<double, kind.value>;
  })(job, line);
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
HWY_EXPORT(poolLine);
HWY_EXPORT(foldPlane);

void cpu::runPooling(const Pooling& pooling) {
  const Long lines = pooling.outer * pooling.outputHeight();
  shareTasks(lines, lines * pooling.outputWidth() * pooling.inner, pooling.down.taps * pooling.across.taps,
             [&](Long line) {
               HWY_DYNAMIC_DISPATCH(poolLine)
               (pooling, line);
             });
}

void cpu::runFolding(const Folding& folding) {
  const Long planes = folding.batch * folding.channels;
  Team team(planes * folding.down.windows * folding.across.windows, 2 * folding.down.taps * folding.across.taps,
            planes);
  const Long bytes = roundUp(Long{sizeof(double)} * folding.down.extent * folding.across.extent, 2 * kCacheLine);
  Scratch scratch(team.size() * bytes);
  Tasks tasks(team, planes);
  team.run([&](int member) {
    auto* sums = reinterpret_cast<double*>(scratch.data() + member * bytes);
    tasks.share(member, [&](Long plane) { HWY_DYNAMIC_DISPATCH(foldPlane)(folding, plane, sums); });
  });
}

}  // namespace sd
#endif
