// Pooling at one place of an image. The lanes run across channels, which all have the same borders.
#if defined(SD_POOLING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_POOLING_INL_H
#undef SD_POOLING_INL_H
#else
#define SD_POOLING_INL_H
#endif

#include "loops/kernels/SlidingWindows.h"
#include "loops/math/Rows-inl.h"

SD_TARGET_BEGIN

/// `load(array, offset)` gives the lanes that lie `offset` elements after those of the image's first place.
template <class V, Pooling::Kind Kind>
class PooledPlace {
  using enum Pooling::Kind;
  using Wide = decltype(wide(V()));

 public:
  static constexpr bool kSpreads = Kind >= SpreadMean;

  /// `rows` and `columns` are a window's taps, or the windows over a pixel.
  SD_LANES static Slide::Range rangeAt(const Slide& slide, int place) {
    return kSpreads ? slide.windowsOver(place) : slide.tapsOf(place);
  }

  const Pooling& job;
  int y;
  int x;
  Slide::Range rows;
  Slide::Range columns;

  template <class Load>
  SD_LANES V result(const Load& load) const {
    if constexpr (kSpreads) {
      return spread(load);
    } else if constexpr (Kind == Mean) {
      return mean(load);
    } else {
      return largest(load);
    }
  }

 private:
  SD_LANES Long offsetOfTap(int row, int column) const {
    return (Long{job.down.at(y, row)} * job.across.extent + job.across.at(x, column)) * job.inner;
  }

  SD_LANES int numberOfTap(int row, int column) const { return row * job.across.taps + column; }

  SD_LANES double shareOf(int windowY, int windowX) const {
    const int count = job.countsPadding ? job.down.taps * job.across.taps
                                        : job.down.tapsOf(windowY).size() * job.across.tapsOf(windowX).size();
    return 1.0 / count;
  }

  template <class Load>
  SD_LANES V mean(const Load& load) const {
    Wide sum = 0;
    for (int row = rows.first; row < rows.end; ++row) {
      for (int column = columns.first; column < columns.end; ++column)
        sum = sum + wide(load(job.input, offsetOfTap(row, column)));
    }
    return roundedTo<V>(sum * shareOf(y, x));
  }

  template <class Load>
  SD_LANES V largest(const Load& load) const {
    if (rows.size() == 0 || columns.size() == 0) return Kind == Pick && job.input == job.guide ? lowest<V>() : V(0);
    const auto valueAt = [&](int row, int column) SD_LAMBDA {
      return Kind == Locate ? V(numberOfTap(row, column)) : load(job.input, offsetOfTap(row, column));
    };
    V top = lowest<V>();
    V chosen = valueAt(rows.first, columns.first);
    for (int row = rows.first; row < rows.end; ++row) {
      for (int column = columns.first; column < columns.end; ++column) {
        const V next = load(job.guide, offsetOfTap(row, column));
        const auto stays = next <= top || isNan(top);
        top = select(stays, top, next);
        chosen = select(stays, chosen, valueAt(row, column));
      }
    }
    return chosen;
  }

  template <class Load>
  SD_LANES V spread(const Load& load) const {
    Wide sum = 0;
    for (int windowY = rows.first; windowY < rows.end; ++windowY) {
      for (int windowX = columns.first; windowX < columns.end; ++windowX) {
        const int row = job.down.tapAt(y, windowY);
        const int column = job.across.tapAt(x, windowX);
        if (row < 0 || column < 0) continue;
        const Long offset = (Long{windowY} * job.across.windows + windowX) * job.inner;
        const V g = load(job.input, offset);
        if constexpr (Kind == SpreadMean) {
          sum = fma(wide(g), shareOf(windowY, windowX), sum);
        } else {
          sum = sum + wide(select(load(job.guide, offset) == numberOfTap(row, column), g, 0));
        }
      }
    }
    return roundedTo<V>(sum);
  }
};

SD_TARGET_END

#endif
