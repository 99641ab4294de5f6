#include "loops/cpu/convolution/WinogradKernels.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/convolution/WinogradKernels.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/convolution/WinogradTransforms-inl.h"

SD_TARGET_BEGIN

/// Calls `visit(column, lanes)` for each register of a row. `lanes` is a constant for the whole ones.
template <class Visit>
SD_LANES void forEachRegister(Long columns, Visit visit) {
  Long column = 0;
  for (; column + Floats::kLanes <= columns; column += Floats::kLanes)
    visit(column, std::integral_constant<Long, Floats::kLanes>());
  if (column < columns) visit(column, columns - column);
}

/// `Down` and `Across` are the transforms of the two axes.
template <class Down, class Across>
class TileKernels {
  static constexpr Long kWidth = kStripColumns<float>;
  static constexpr int kWindows = Down::kWindows * Across::kWindows;
  /// A tile's results for one strip.
  using Results = std::array<float, kWindows * kWidth>;

  /// Reads and writes the values of one register at each point.
  struct Points {
    float* first;
    Long stride;

    SD_LANES Points(const cpu::PointMatrices& matrices, Long row, Long column, Long pointStride)
        : first(matrices.data + row * matrices.rowStride + column), stride(pointStride) {}

    SD_LANES Floats operator()(int y, int x) const { return Floats::load(first + (y * Across::kPoints + x) * stride); }
    SD_LANES void operator()(int y, int x, Floats value) const {
      value.store(first + (y * Across::kPoints + x) * stride);
    }
  };

  /// Transforms the pixels from (top, left) on, of images of that height and width. Those outside count as 0.
  template <class First, class Second>
  SD_LANES static void transformTile(const cpu::Tiling& tiling, const float* image, Long stride, int height, int width,
                                     int top, int left, Long columns, const cpu::PointMatrices& points, Long row) {
    alignas(kCacheLine) static constexpr std::array<float, cpu::kMostTransformedChannels> kZeros{};
    std::array<std::array<const float*, Second::kInputs>, First::kInputs> pixels;
    SD_EACH(i, First::kInputs) SD_EACH(j, Second::kInputs) {
      const Long y = top + i * tiling.down.step;
      const Long x = left + j * tiling.across.step;
      pixels[i][j] = y >= 0 && y < height && x >= 0 && x < width ? image + (y * width + x) * stride : kZeros.data();
    }
    forEachRegister(columns, [&](Long column, auto lanes) SD_LAMBDA {
      transform<First, Second>([&](int i, int j) SD_LAMBDA { return loadUpTo(pixels[i][j] + column, lanes); },
                               Points(points, row, column, points.pointStride));
    });
  }

  static void transformImages(const cpu::Tiling& tiling, const cpu::ConvolutionArrays& arrays,
                              const cpu::PointBlock& block, const cpu::PointMatrices& points) {
    const auto& [deep, down, across] = tiling.slides;
    for (Long row = 0; row < block.rows; ++row) {
      const Pixel first = tiling.firstWindow(block.firstRow + row);
      const float* image = reinterpret_cast<const float*>(arrays.images) + block.firstColumn +
                           first.image * down.extent * across.extent * tiling.imageStride;
      transformTile<typename Down::OfPixels, typename Across::OfPixels>(
          tiling, image, tiling.imageStride, down.extent, across.extent, down.at(first.y, 0), across.at(first.x, 0),
          block.columns, points, row);
    }
  }

  static void transformResults(const cpu::Tiling& tiling, const cpu::ConvolutionArrays& arrays,
                               const cpu::PointBlock& block, const cpu::PointMatrices& points) {
    const auto& [deep, down, across] = tiling.slides;
    for (Long row = 0; row < block.rows; ++row) {
      const Pixel first = tiling.firstWindow(block.firstRow + row);
      const float* image = reinterpret_cast<const float*>(arrays.results) + block.firstColumn +
                           first.image * down.windows * across.windows * tiling.resultStride;
      transformTile<typename Down::OfResults, typename Across::OfResults>(tiling, image, tiling.resultStride,
                                                                          down.windows, across.windows, first.y,
                                                                          first.x, block.columns, points, row);
    }
  }

  static void transformWeights(const cpu::Tiling& tiling, const cpu::ConvolutionArrays& arrays,
                               const cpu::PointBlock& block, const cpu::PointMatrices& points) {
    const Long tapStride = tiling.inputs * kWidth;
    const float* strip = reinterpret_cast<const float*>(arrays.weights) + block.firstColumn * tiling.terms();
    for (Long row = 0; row < block.rows; ++row) {
      for (Long column = 0; column < block.columns; column += Floats::kLanes) {
        const float* first = strip + (block.firstRow + row) * kWidth + column;
        transform<typename Down::OfTaps, typename Across::OfTaps>(
            [&](int y, int x) SD_LAMBDA { return Floats::load(first + (y * Across::kTaps + x) * tapStride); },
            Points(points, row, column, points.pointStride));
      }
    }
  }

  static void addToWeights(const cpu::Tiling& tiling, const cpu::ConvolutionArrays& arrays,
                           const cpu::PointBlock& block, const cpu::PointMatrices& points) {
    const Long tapStride = tiling.inputs * tiling.outputs;
    for (Long row = 0; row < block.rows; ++row) {
      float* first =
          reinterpret_cast<float*>(arrays.weights) + (block.firstRow + row) * tiling.outputs + block.firstColumn;
      forEachRegister(block.columns, [&](Long column, auto lanes) SD_LAMBDA {
        transform<typename Down::ToTaps, typename Across::ToTaps>(
            Points(points, row, column, kWidth), [&](int y, int x, Floats sum) SD_LAMBDA {
              float* weights = first + (y * Across::kTaps + x) * tapStride + column;
              storeUpTo(loadUpTo(weights, lanes) + sum, weights, lanes);
            });
      });
    }
  }

  /// Transforms a tile's sums back, and tells whether its first `height` by `width` results can be trusted. Their
  /// rounding errors grow with the sums, so those must not be far larger than the results. A NaN fails the test too.
  SD_LANES static bool transformSums(const cpu::PointMatrices& points, Long row, Long columns, int height, int width,
                                     Results& results) {
    // Random numbers have a ratio of about 1, and errors of about a tenth of the bound.
    constexpr float kLargestRatio = 24;
    Floats excess = 0;
    for (Long column = 0; column < columns; column += Floats::kLanes) {
      const Points sums(points, row, column, kWidth);
      std::array<Floats, 2> ofSums{0, 0};
      transform<typename Down::ToResults, typename Across::ToResults>(
          [&](int y, int x) SD_LAMBDA {
            const Floats sum = sums(y, x);
            if (Down::isTypical(y) && Across::isTypical(x)) ofSums[y % 2] = plusProduct(ofSums[y % 2], sum, sum);
            return sum;
          },
          [&](int y, int x, Floats result)
              SD_LAMBDA { result.store(&results[(y * Across::kWindows + x) * kWidth + column]); });
      Floats ofResults = 0;
      for (int y = 0; y < height; ++y) {
        Floats ofLine = 0;
        for (int x = 0; x < width; ++x) {
          const Floats result = Floats::load(&results[(y * Across::kWindows + x) * kWidth + column]);
          ofLine = plusProduct(ofLine, result, result);
        }
        ofResults = ofResults + ofLine;
      }
      excess = excess +
               (ofResults * (kLargestRatio * kWindows / static_cast<float>(height * width)) - (ofSums[0] + ofSums[1]));
    }
    const float total = sumOfLanes(excess);
    // Below this, squares may have vanished.
    constexpr float kSmallest = 1e-30F;
    return total >= kSmallest ? total < HUGE_VALF : total == 0 && areAllZero(points, row, columns);
  }

  SD_OUTLINED static bool areAllZero(const cpu::PointMatrices& points, Long row, Long columns) {
    Floats sizes = 0;
    for (Long column = 0; column < columns; column += Floats::kLanes) {
      const Points sums(points, row, column, kWidth);
      SD_EACH(y, Down::kPoints) SD_EACH(x, Across::kPoints) sizes = sizes + abs(sums(y, x));
    }
    return sumOfLanes(sizes) == 0;
  }

  /// A strip's results for one line of a tile, which has `width` windows, from the taps inside the image.
  SD_OUTLINED static void convolveDirectly(const cpu::Tiling& tiling, const cpu::ConvolutionArrays& arrays,
                                           const Pixel& first, int width, const cpu::PointBlock& block,
                                           float* results) {
    constexpr Long kMostDepth = 256;
    const auto& [deep, down, across] = tiling.slides;
    const int step = tiling.across.step;
    const float* strip = reinterpret_cast<const float*>(arrays.weights) + block.firstColumn * tiling.terms();
    const auto multiply = cpu::productKernelsFor(DataType::FLOAT32).strip;
    std::fill_n(results, width * kWidth, 0);
    for (int x = 0; x < Across::kTaps; ++x) {
      Slide::Range inside{0, width};
      while (inside.size() > 0 && across.at(first.x + inside.first * step, x) < 0) ++inside.first;
      while (inside.size() > 0 && across.at(first.x + (inside.end - 1) * step, x) >= across.extent) --inside.end;
      for (int y = down.tapsOf(first.y).first; inside.size() > 0 && y < down.tapsOf(first.y).end; ++y) {
        const Long pixel = (first.image * down.extent + down.at(first.y, y)) * across.extent +
                           across.at(first.x + inside.first * step, x);
        for (Long channel = 0; channel < tiling.inputs; channel += kMostDepth) {
          multiply({.a = reinterpret_cast<const float*>(arrays.images) + pixel * tiling.imageStride + channel,
                    .aRowStride = step * tiling.imageStride,
                    .aStep = 1,
                    .b = strip + ((y * Across::kTaps + x) * tiling.inputs + channel) * kWidth,
                    .bStep = kWidth,
                    .c = {.data = results + inside.first * kWidth, .rowStride = kWidth, .beta = 1},
                    .rows = inside.size(),
                    .columns = block.columns,
                    .depth = std::min(kMostDepth, tiling.inputs - channel)});
        }
      }
    }
  }

  static void finishResults(const cpu::Tiling& tiling, const cpu::ConvolutionArrays& arrays,
                            const cpu::PointBlock& block, const cpu::PointMatrices& points) {
    const auto& [deep, down, across] = tiling.slides;
    const cpu::TileTarget target{.data = reinterpret_cast<float*>(arrays.results) + block.firstColumn,
                                 .rowStride = tiling.resultStride,
                                 .postOps = arrays.postOps,
                                 .firstColumn = block.firstColumn};
    alignas(kCacheLine) Results results;
    for (Long row = 0; row < block.rows; ++row) {
      const Pixel first = tiling.firstWindow(block.firstRow + row);
      int height = Down::kWindows;
      int width = Across::kWindows;
      while (height > 0 && first.y + (height - 1) * tiling.down.step >= down.windows) --height;
      while (width > 0 && first.x + (width - 1) * tiling.across.step >= across.windows) --width;
      if (height == 0 || width == 0) continue;
      const bool isWhole = height * width == kWindows && block.columns == kWidth;
      const bool isSound = isWhole ? transformSums(points, row, kWidth, Down::kWindows, Across::kWindows, results)
                                   : transformSums(points, row, block.columns, height, width, results);
      for (int y = 0; !isSound && y < height; ++y) {
        convolveDirectly(tiling, arrays, {first.image, 0, first.y + y * tiling.down.step, first.x}, width, block,
                         &results[y * Across::kWindows * kWidth]);
      }
      const Long firstRow = (first.image * down.windows + first.y) * across.windows + first.x;
      const Long lineStep = Long{tiling.down.step} * across.windows;
      if (Across::kWindows == 1) {
        storeRun(results.data(), target, firstRow, lineStep, height, block.columns);
        continue;
      }
      for (int y = 0; y < height; ++y)
        storeRun(&results[y * Across::kWindows * kWidth], target, firstRow + y * lineStep, tiling.across.step, width,
                 block.columns);
    }
  }

  /// Up to four windows that lie `step` apart.
  SD_LANES static void storeRun(const float* results, const cpu::TileTarget& target, Long firstRow, Long step, int rows,
                                Long columns) {
    if (rows < 4 || columns < kWidth)
      return finishRegisters(results, kWidth, target, {firstRow, rows, 0, columns}, step);
    Tile<float, 4, kTileRegisters> tile;
    tile.forEach([&](Floats& sum, int row, int column)
                     SD_LAMBDA { sum = Floats::load(results + row * kWidth + column); });
    tile.finishWith(target, firstRow, step, 0, Floats::kLanes);
  }

 public:
  static constexpr cpu::WinogradKernels kAll{&transformImages, &finishResults, &transformResults, &transformWeights,
                                             &addToWeights};
};

const cpu::WinogradKernels* findWinogradKernels(int tapsDown, int tapsAcross) {
  if (tapsDown == 1) return &TileKernels<OneTap, ThreeTaps>::kAll;
  return tapsAcross == 1 ? &TileKernels<ThreeTaps, OneTap>::kAll : &TileKernels<ThreeTaps, ThreeTaps>::kAll;
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findWinogradKernels);

const cpu::WinogradKernels& cpu::winogradKernelsFor(const Tiling& tiling) {
  return *HWY_DYNAMIC_DISPATCH(findWinogradKernels)(tiling.slides.down.taps, tiling.slides.across.taps);
}

}  // namespace sd
#endif
