// Convolutions of three taps by Winograd's algorithm, and their weight gradients. Weights are transformed in each
// launch, which costs less than reading four times their bytes from memory would. So they take no further memory, and
// a step of training is as fast as inference.

#include <algorithm>
#include <cmath>

#include "loops/cpu/convolution/WinogradKernels.h"
#include "loops/cpu/products/ProductPass.h"

namespace sd::cpu {
namespace {

/// The sizes of the blocks keep the transformed values in the second-level cache. A chunk has at most this many
/// channels.
constexpr Long kChunkChannels = 64;
/// Of a block that one thread takes through all the steps: its tiles times their points.
constexpr Long kOwnBlockPoints = 864;
/// Of a block that the threads transform together.
constexpr Long kSharedBlockTiles = 132;

/// What the algorithms share: a block of tiles, whose pixels are transformed a chunk of channels at a time.
class WinogradAlgorithm : public Algorithm {
 protected:
  explicit WinogradAlgorithm(const ConvolutionLayout& layout)
      : tiling_(layout),
        kernels_(winogradKernelsFor(tiling_)),
        multiply_(productKernelsFor(layout.type).strip),
        width_(productKernelsFor(layout.type).stripColumns),
        strips_(divideUp(layout.outputs, width_)) {}

  Long chunks() const { return divideUp(tiling_.inputs, depth_); }
  Long channelsOf(Long chunk) const { return std::min(depth_, tiling_.inputs - chunk * depth_); }
  Long columnsOf(Long strip) const { return std::min(width_, tiling_.outputs - strip * width_); }

  TeamSize teamFor(Long tasks) const {
    constexpr Long kTermsPerAddition = 8;
    return {tiling_.tiles() * tiling_.points() * tiling_.inputs / kTermsPerAddition * tiling_.outputs, 1, tasks};
  }

  /// The tiles from `first` on are the rows from `row` on of each chunk's matrices, which follow one another.
  void transformImages(const ConvolutionArrays& arrays, Long first, Long count, Long row, float* chunksMemory) const {
    for (Long chunk = 0; chunk < chunks(); ++chunk) {
      kernels_.transformImages(tiling_, arrays, {first, count, chunk * depth_, channelsOf(chunk)},
                               pixels_.at(chunksMemory + chunk * pixels_.length + row * pixels_.rowStride));
    }
  }

  Tiling tiling_;
  const WinogradKernels& kernels_;
  void (*multiply_)(const Strip& strip);
  /// Of a strip.
  Long width_;
  Long strips_;
  /// The channels of a chunk, and the tiles of a block.
  Long depth_ = 0;
  Long blockTiles_ = 0;
  PointMatrices pixels_;
};

/// With many tiles and few weights, the weights are transformed first, and each thread takes blocks of tiles through
/// all the steps. Otherwise the threads transform a block's pixels together, and then each takes strips of outputs,
/// whose weights it transforms as it goes.
class WinogradConvolution final : public WinogradAlgorithm {
 public:
  explicit WinogradConvolution(const ConvolutionLayout& layout)
      : WinogradAlgorithm(layout),
        sharesTiles_(tiling_.tiles() >= kManyTiles && tiling_.points() * layout.inputs * layout.outputs <= kFewWeights),
        team_(teamFor(sharesTiles_ ? divideUp(tiling_.tiles(), kTileRows) : strips_)) {
    // With wider strips, the weights and the sums of a block take more room.
    const Long narrowing = width_ > 16 ? 2 : 1;
    depth_ = evenPiece(layout.inputs, sharesTiles_ ? kMostTransformedChannels : kChunkChannels / narrowing, 16);
    const Long mostTiles = sharesTiles_
                               ? std::min(kOwnBlockPoints / tiling_.points(), divideUp(tiling_.tiles(), 2 * team_.size))
                               : kSharedBlockTiles / narrowing;
    blockTiles_ = evenPiece(tiling_.tiles(), mostTiles, kTileRows);
    pixels_ = PointMatrices::apart(tiling_.points(), blockTiles_, depth_);
    weights_ = PointMatrices::apart(tiling_.points(), depth_, width_);
    sums_ = PointMatrices::interleaved(tiling_.points(), blockTiles_, width_);
    const Long allPixels = chunks() * pixels_.length;
    sharedLength_ = sharesTiles_ ? strips_ * chunks() * weights_.length : allPixels;
    ownLength_ = sums_.length + (sharesTiles_ ? allPixels : weights_.length);
    scratchBytes = (sharedLength_ + team_.size * ownLength_) * Long{sizeof(float)};
  }

  void run(const ConvolutionArrays& arrays) const override {
    Team team(team_);
    auto* shared = reinterpret_cast<float*>(arrays.scratch);
    sharesTiles_ ? runByTiles(team, arrays, shared) : runByStrips(team, arrays, shared);
  }

 private:
  static constexpr Long kManyTiles = 96;
  static constexpr Long kFewWeights = 1 << 21;

  float* memoryOf(int member, float* shared) const { return shared + sharedLength_ + member * ownLength_; }

  void transformWeights(const ConvolutionArrays& arrays, Long strip, Long chunk, float* target) const {
    kernels_.transformWeights(tiling_, arrays, {chunk * depth_, channelsOf(chunk), strip * width_, columnsOf(strip)},
                              weights_.at(target));
  }

  /// Adds a chunk's products to the sums at each point. Meanwhile it prefetches `bytes` from `nextFor(point)`.
  template <class Next>
  void addProducts(const float* pixels, const float* weights, float* sums, Long tiles, Long strip, Long chunk,
                   Long bytes, Next nextFor) const {
    Strip product{.aRowStride = pixels_.rowStride,
                  .aStep = 1,
                  .aTileStride = kTileRows * pixels_.rowStride,
                  .bStep = weights_.rowStride,
                  .c = {.data = nullptr, .rowStride = sums_.rowStride, .beta = chunk == 0 ? 0.0 : 1.0},
                  .rows = tiles,
                  .columns = roundUp(columnsOf(strip), productKernelsFor(tiling_.type).lanes),
                  .depth = channelsOf(chunk)};
    const Long step = std::min(divideUp(bytes * kTileRows, tiles * product.depth), width_ * Long{sizeof(float)});
    for (Long point = 0; point < tiling_.points(); ++point) {
      product.a = pixels + chunk * pixels_.length + point * pixels_.pointStride;
      product.b = weights + point * weights_.pointStride;
      product.c.data = sums + point * sums_.pointStride;
      product.next = {nextFor(point), step, step, step * product.depth, divideUp(tiles, kTileRows)};
      multiply_(product);
    }
  }

  void runByTiles(Team& team, const ConvolutionArrays& arrays, float* weights) const {
    shareTasks(team, strips_ * chunks(), [&](Long task, int /*member*/) {
      transformWeights(arrays, task / chunks(), task % chunks(), weights + task * weights_.length);
    });
    shareTasks(team, divideUp(tiling_.tiles(), blockTiles_), [&](Long block, int member) {
      float* sums = memoryOf(member, weights);
      float* pixels = sums + sums_.length;
      const Long first = block * blockTiles_;
      const Long tiles = std::min(blockTiles_, tiling_.tiles() - first);
      transformImages(arrays, first, tiles, 0, pixels);
      const float* next = weights;
      for (Long strip = 0; strip < strips_; ++strip) {
        for (Long chunk = 0; chunk < chunks(); ++chunk, next += weights_.length) {
          addProducts(pixels, next, sums, tiles, strip, chunk, depth_ * width_ * Long{sizeof(float)}, [&](Long point) {
            return reinterpret_cast<uintptr_t>(next) + (point + 1) * weights_.pointStride * sizeof(float);
          });
        }
        kernels_.finishResults(tiling_, arrays, {first, tiles, strip * width_, columnsOf(strip)}, sums_.at(sums));
      }
    });
  }

  void runByStrips(Team& team, const ConvolutionArrays& arrays, float* pixels) const {
    for (Long first = 0; first < tiling_.tiles(); first += blockTiles_) {
      const Long tiles = std::min(blockTiles_, tiling_.tiles() - first);
      shareTasks(team, tiles, [&](Long row, int /*member*/) { transformImages(arrays, first + row, 1, row, pixels); });
      shareTasks(team, strips_, [&](Long strip, int member) {
        float* sums = memoryOf(member, pixels);
        float* weights = sums + sums_.length;
        for (Long chunk = 0; chunk < chunks(); ++chunk) {
          transformWeights(arrays, strip, chunk, weights);
          // Each point fetches its share of the next chunk's plain weights, which have a run for each tap.
          const Long shares = tiling_.points() / tiling_.slides.taps();
          const Long rowBytes = width_ * Long{sizeof(float)};
          const Long bytes = depth_ * rowBytes / shares;
          const Long firstRow =
              strip * tiling_.terms() + (chunk + 1 < chunks() ? (chunk + 1) * depth_ : tiling_.terms());
          addProducts(pixels, weights, sums, tiles, strip, chunk, bytes, [&](Long point) {
            return reinterpret_cast<uintptr_t>(arrays.weights) +
                   (firstRow + point / shares * tiling_.inputs) * rowBytes + point % shares * bytes;
          });
        }
        kernels_.finishResults(tiling_, arrays, {first, tiles, strip * width_, columnsOf(strip)}, sums_.at(sums));
      });
    }
  }

  bool sharesTiles_;
  TeamSize team_;
  PointMatrices weights_;
  PointMatrices sums_;
  /// Of the scratch memory, in floats.
  Long sharedLength_;
  Long ownLength_;
};

/// The threads transform a block's pixels and results together. Then each takes a chunk of inputs and a strip of
/// outputs, and sums their products over the block's tiles.
class WinogradWeightGradient final : public WinogradAlgorithm {
 public:
  explicit WinogradWeightGradient(const ConvolutionLayout& layout)
      : WinogradAlgorithm(layout), direct_(directWeightGradient(layout, 1)) {
    depth_ = evenPiece(layout.inputs, kChunkChannels, 16);
    blockTiles_ = evenPiece(tiling_.tiles(), kSharedBlockTiles, 1);
    pixels_ = PointMatrices::apart(tiling_.points(), blockTiles_, (depth_ / 16 | 1) * 16);
    results_ = PointMatrices::apart(tiling_.points(), blockTiles_, width_);
    sums_ = PointMatrices::interleaved(tiling_.points(), depth_, width_);
    team_ = teamFor(chunks() * strips_);
    const Long length = chunks() * pixels_.length + strips_ * results_.length + team_.size * sums_.length;
    scratchBytes = std::max(length * Long{sizeof(float)}, direct_->scratchBytes);
  }

  void run(const ConvolutionArrays& arrays) const override {
    const std::span weights(reinterpret_cast<float*>(arrays.weights), tiling_.terms() * tiling_.outputs);
    std::ranges::fill(weights, 0);
    Team team(team_);
    for (Long first = 0; first < tiling_.tiles(); first += blockTiles_)
      addBlock(team, arrays, first, std::min(blockTiles_, tiling_.tiles() - first));
    // The transforms spread a NaN or an infinity to all taps.
    int notFinite = 0;
    for (const float weight : weights) notFinite |= static_cast<int>(!(std::abs(weight) < HUGE_VALF));
    if (notFinite != 0) direct_->run(arrays);
  }

 private:
  void addBlock(Team& team, const ConvolutionArrays& arrays, Long first, Long tiles) const {
    auto* pixels = reinterpret_cast<float*>(arrays.scratch);
    float* results = pixels + chunks() * pixels_.length;
    shareTasks(team, tiles, [&](Long row, int /*member*/) {
      transformImages(arrays, first + row, 1, row, pixels);
      for (Long strip = 0; strip < strips_; ++strip) {
        kernels_.transformResults(tiling_, arrays, {first + row, 1, strip * width_, columnsOf(strip)},
                                  results_.at(results + strip * results_.length + row * width_));
      }
    });
    shareTasks(team, chunks() * strips_, [&](Long task, int member) {
      const Long chunk = task / strips_;
      const Long strip = task % strips_;
      float* sums = results + strips_ * results_.length + member * sums_.length;
      const Long step =
          divideUp(pixels_.rowStride * Long{sizeof(float)} * kTileRows, std::max(channelsOf(chunk), 4 * kTileRows));
      for (Long point = 0; point < tiling_.points(); ++point) {
        const float* a = pixels + chunk * pixels_.length + point * pixels_.pointStride;
        multiply_({.a = a,
                   .aRowStride = 1,
                   .aStep = pixels_.rowStride,
                   .aTileStride = kTileRows,
                   .b = results + strip * results_.length + point * results_.pointStride,
                   .bStep = width_,
                   .c = {sums + point * sums_.pointStride, sums_.rowStride},
                   .rows = channelsOf(chunk),
                   .columns = columnsOf(strip),
                   .depth = tiles,
                   .next = {reinterpret_cast<uintptr_t>(a + pixels_.pointStride), step, step, step * tiles, depth_}});
      }
      kernels_.addToWeights(tiling_, arrays, {chunk * depth_, channelsOf(chunk), strip * width_, columnsOf(strip)},
                            sums_.at(sums));
    });
  }

  AlgorithmPointer direct_;
  PointMatrices results_;
  PointMatrices sums_;
  TeamSize team_{0, 1, 1};
};

}  // namespace

bool suitsWinograd(const ConvolutionShape& shape) {
  const auto& [deep, down, across] = shape.slides;
  const auto suits = [](const Slide& slide) { return slide.stride == 1 && (slide.taps == 1 || slide.taps == 3); };
  if (shape.type != DataType::FLOAT32 || shape.groups != 1 || !deep.isPointwise() || !suits(down) || !suits(across) ||
      shape.slides.taps() == 1 || std::min(shape.inputs, shape.outputs) < 16)
    return false;
  // In the time of a multiply-add, for each pair of channels. A point's value takes about 12 of those to transform
  // along an axis.
  const TiledAxis lines(down);
  const TiledAxis columns(across);
  const auto tiles = static_cast<double>(shape.batch * deep.extent * lines.tiles * columns.tiles);
  const double transforms = (shape.slides.taps() == 3 ? 12 : 24) *
                            (1.0 / static_cast<double>(shape.inputs) + 1.0 / static_cast<double>(shape.outputs));
  constexpr double kOfWeights = 4;
  return lines.points * columns.points * (tiles * (1 + transforms) + kOfWeights) <
         static_cast<double>(shape.windows() * shape.slides.taps());
}

AlgorithmPointer winogradConvolution(const ConvolutionLayout& layout) {
  return std::make_unique<WinogradConvolution>(layout);
}

AlgorithmPointer winogradWeightGradient(const ConvolutionLayout& layout) {
  return std::make_unique<WinogradWeightGradient>(layout);
}

}  // namespace sd::cpu
