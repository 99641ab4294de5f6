// The pool and fold kernels on the CPU.

#include <algorithm>
#include <vector>

#include "loops/cpu/FoldGroups.h"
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
  int done = 0;
  if (termStep == 1 && sumStep == 1) {
    using V = LanesOf<T, 1>;
    using Wide = decltype(wide(V()));
    for (; done + V::kLanes <= count; done += V::kLanes)
      (Wide::load(sums + done) + wide(V::load(terms + done))).store(sums + done);
  }
  // A masked vector would overlap the last line's, and wait for its store.
#pragma GCC unroll 4
  for (Long i = done; i < count; ++i) sums[i * sumStep] += terms[i * termStep];
}

/// For columns that have each window's taps together. The adds are scalar, since a vector that overlaps the last
/// window's would wait for its store. `Taps` is the taps across, or 0 for any number.
template <int Taps, class T>
void addAlongTaps(const Folding job, const T* columns, Long channels, double* sums, Long sumsApart) {
  const auto [image, channelApart, tapDown, tapAcross, windowDown, windowAcross] = job.strides;
  const Slide::Range whole = job.across.wholeWindows();
  for (int line = 0; line < job.down.windows; ++line) {
    const Slide::Range rows = job.down.tapsOf(line);
    for (int window = 0; window < job.across.windows; ++window) {
      const auto add = [&](Slide::Range taps) SD_LAMBDA {
        for (int row = rows.first; row < rows.end; ++row) {
          const T* terms = columns + row * tapDown + line * windowDown + window * windowAcross;
          double* own = sums + Long{job.down.at(line, row)} * job.across.extent + job.across.at(window, 0);
          for (Long channel = 0; channel < channels; ++channel, terms += channelApart, own += sumsApart) {
#pragma GCC unroll 7
            for (Long tap = taps.first; tap < taps.end; ++tap) own[tap * job.across.dilation] += terms[tap * tapAcross];
          }
        }
      };
      Taps > 0 && whole.has(window) ? add({0, Taps}) : add(job.across.tapsOf(window));
    }
  }
}

/// For one channel of columns that have each tap's windows together.
template <class T>
void addAlongWindows(const Folding job, const T* columns, double* sums) {
  const auto [image, channel, tapDown, tapAcross, windowDown, windowAcross] = job.strides;
  for (int tap = 0; tap < job.across.taps; ++tap) {
    const Slide::Range windows = job.across.windowsOf(tap);
    if (windows.size() == 0) continue;
    for (int row = 0; row < job.down.taps; ++row) {
      const Slide::Range lines = job.down.windowsOf(row);
      for (int line = lines.first; line < lines.end; ++line) {
        addRun(columns + row * tapDown + tap * tapAcross + line * windowDown + windows.first * windowAcross,
               windowAcross,
               sums + Long{job.down.at(line, row)} * job.across.extent + job.across.at(windows.first, tap),
               job.across.stride, windows.size());
      }
    }
  }
}

template <class T>
void foldGroupOf(const Folding& job, const cpu::FoldGroups& groups, Long group, double* sums) {
  const Long image = groups.imagesFirst ? group % job.batch : group / groups.perImage;
  const Long first = (groups.imagesFirst ? group / job.batch : group % groups.perImage) * groups.channels;
  const Long channels = std::min(groups.channels, job.channels - first);
  const T* columns = static_cast<const T*>(job.columns) + image * job.strides[0] + first * job.strides[1];
  std::fill_n(sums, channels * groups.sumsApart, 0);
  const int taps = job.across.taps;
  const auto alongTaps = taps == 3   ? &addAlongTaps<3, T>
                         : taps == 5 ? &addAlongTaps<5, T>
                         : taps == 7 ? &addAlongTaps<7, T>
                                     : &addAlongTaps<0, T>;
  groups.alongTaps ? alongTaps(job, columns, channels, sums, groups.sumsApart) : addAlongWindows(job, columns, sums);
  const Long area = Long{job.down.extent} * job.across.extent;
  T* pixels = static_cast<T*>(job.image) + (image * job.channels + first) * area;
  for (Long channel = 0; channel < channels; ++channel, sums += groups.sumsApart, pixels += area) {
    std::transform(sums, sums + area, pixels, [](double sum) { return static_cast<T>(sum); });
  }
}

/// `sums` has room for the group's channels.
void foldGroup(const Folding& job, const cpu::FoldGroups& groups, Long group, double* sums) {
  job.type == DataType::FLOAT32 ? foldGroupOf<float>(job, groups, group, sums)
                                : foldGroupOf<double>(job, groups, group, sums);
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(poolLineFor);
HWY_EXPORT(foldGroup);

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
        groups_(folding_),
        team_(folding_.batch * folding_.channels * kernel.down.windows * kernel.across.windows,
              2 * kernel.down.taps * kernel.across.taps, folding_.batch * groups_.perImage) {
    scratchBytes = team_.size * groups_.sumBytes();
  }

  void launch(const Bindings& bindings) const override {
    const Folding folding = Fold::bound(folding_, bindings);
    cpu::shareTasks(team_, folding.batch * groups_.perImage, [&](Long group, int member) {
      auto* sums = reinterpret_cast<double*>(bindings.scratch + member * groups_.sumBytes());
      HWY_DYNAMIC_DISPATCH(foldGroup)(folding, groups_, group, sums);
    });
  }

 private:
  Folding folding_;
  cpu::FoldGroups groups_;
  cpu::TeamSize team_;
};

const Registration<Pool, PreparedPool> kPool;
const Registration<Fold, PreparedFold> kFold;

}  // namespace
}  // namespace sd
#endif
