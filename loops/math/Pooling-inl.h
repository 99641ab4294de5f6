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

  SD_LANES PooledPlace(const Pooling& job, const Pixel& place)
      : job_(job),
        slides_(job.slides),
        place_(place),
        planes_(rangeAt(slides_.deep, place.z)),
        rows_(rangeAt(slides_.down, place.y)) {
    moveTo(place.x);
  }

  /// Goes to another place on its line.
  SD_LANES void moveTo(int x) {
    columns_ = rangeAt(slides_.across, place_.x = x);
    if constexpr (Kind == Mean)
      share_ = 1.0 / (countAlong(slides_.deep, place_.z) * countAlong(slides_.down, place_.y) *
                      countAlong(slides_.across, x));
  }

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
  /// A window's taps, or the windows over a pixel.
  SD_LANES static Slide::Range rangeAt(const Slide& slide, int place) {
    return kSpreads ? slide.windowsOver(place) : slide.tapsOf(place);
  }

  SD_LANES int numberOfTap(int z, int y, int x) const { return (z * slides_.down.taps + y) * slides_.across.taps + x; }

  SD_LANES Long offsetOfTap(int z, int y, int x) const {
    const Pixel tap{0, slides_.deep.at(place_.z, z), slides_.down.at(place_.y, y), slides_.across.at(place_.x, x)};
    return slides_.numberOf(tap) * job_.inner;
  }

  /// Calls `visit(offset, number)` for each tap inside the image.
  template <class Visit>
  SD_LANES void forEachTap(Visit visit) const {
    const Long step = slides_.across.dilation * job_.inner;
    for (int z = planes_.first; z < planes_.end; ++z) {
      for (int y = rows_.first; y < rows_.end; ++y) {
        Long offset = offsetOfTap(z, y, columns_.first);
        for (int x = columns_.first; x < columns_.end; ++x, offset += step) visit(offset, numberOfTap(z, y, x));
      }
    }
  }

  /// The taps of a window that count for its mean.
  SD_LANES int countAlong(const Slide& slide, int window) const {
    const int first = slide.at(window, 0);
    if (first >= 0 && first + slide.reach() < slide.extent) return slide.taps;
    return job_.countsPadding ? slide.paddedTapsOf(window) : slide.tapsOf(window).size();
  }

  template <class Load>
  SD_LANES V mean(const Load& load) const {
    Wide sum = 0;
    forEachTap([&](Long offset, int /*number*/) SD_LAMBDA { sum = sum + wide(load(job_.input, offset)); });
    return roundedTo<V>(sum * share_);
  }

  template <class Load>
  SD_LANES V largest(const Load& load) const {
    const bool picksGuide = Kind == Pick && job_.input == job_.guide;
    if (planes_.size() == 0 || rows_.size() == 0 || columns_.size() == 0) return picksGuide ? lowest<V>() : V(0);
    V top = lowest<V>();
    if (picksGuide) {
      forEachTap([&](Long offset, int /*number*/) SD_LAMBDA {
        const V next = load(job_.guide, offset);
        top = select(next <= top || isNan(top), top, next);
      });
      return top;
    }
    const auto valueAt = [&](Long offset, int number)
                             SD_LAMBDA { return Kind == Locate ? V(number) : load(job_.input, offset); };
    V chosen = valueAt(offsetOfTap(planes_.first, rows_.first, columns_.first),
                       numberOfTap(planes_.first, rows_.first, columns_.first));
    forEachTap([&](Long offset, int number) SD_LAMBDA {
      const V next = load(job_.guide, offset);
      const auto stays = next <= top || isNan(top);
      top = select(stays, top, next);
      chosen = select(stays, chosen, valueAt(offset, number));
    });
    return chosen;
  }

  template <class Load>
  SD_LANES V spread(const Load& load) const {
    const Slide& deep = slides_.deep;
    const Slide& down = slides_.down;
    const Slide& across = slides_.across;
    Wide sum = 0;
    for (int z = planes_.first; z < planes_.end; ++z) {
      const int tapZ = deep.tapAt(place_.z, z);
      const int inDepth = countAlong(deep, z);
      for (int y = rows_.first; tapZ >= 0 && y < rows_.end; ++y) {
        const int tapY = down.tapAt(place_.y, y);
        const int lines = inDepth * countAlong(down, y);
        Long offset = ((Long{z} * down.windows + y) * across.windows + columns_.first) * job_.inner;
        for (int x = columns_.first; tapY >= 0 && x < columns_.end; ++x, offset += job_.inner) {
          const int tapX = across.tapAt(place_.x, x);
          if (tapX < 0) continue;
          const V g = load(job_.input, offset);
          if constexpr (Kind == SpreadMean) {
            sum = fma(wide(g), 1.0 / (lines * countAlong(across, x)), sum);
          } else {
            sum = sum + wide(select(load(job_.guide, offset) == numberOfTap(tapZ, tapY, tapX), g, 0));
          }
        }
      }
    }
    return roundedTo<V>(sum);
  }

  const Pooling& job_;
  const Slides& slides_;
  Pixel place_;
  Slide::Range planes_;
  Slide::Range rows_;
  Slide::Range columns_ = {};
  /// Of each tap in a mean.
  double share_ = 0;
};

SD_TARGET_END

#endif
