// Convolutions on a GPU. A depthwise one has kernels of its own. Any other gathers a block of patches at a time, and
// hands that to the product kernel.

#include "loops/kernels/Convolution.h"

#include <cmath>

#include "cuda/kernels/Divisor.h"
#include "cuda/kernels/ForEachIndex.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/runtime/GpuKernel.h"
#include "loops/kernels/Product.h"

namespace sd::cuda {
namespace {

/// The images of one launch.
struct Images {
  Images(const ConvolutionShape& shape, const Tensor& tensor)
      : slides(shape.slides),
        pixelStride(shape.pixelStrideOf(tensor)),
        windows{Digit(slides.deep.windows), Digit(slides.down.windows), Digit(slides.across.windows)},
        taps{Digit(slides.down.taps), Digit(slides.across.taps)} {}

  Slides slides;
  Long pixelStride;
  std::array<Digit, 3> windows;
  std::array<Digit, 2> taps;
  const std::byte* data = nullptr;

  SD_HOST_DEVICE Pixel windowAt(Long number) const {
    const auto x = static_cast<int>(windows[2].takeFrom(number));
    const auto y = static_cast<int>(windows[1].takeFrom(number));
    const auto z = static_cast<int>(windows[0].takeFrom(number));
    return {number, z, y, x};
  }

  SD_HOST_DEVICE Pixel tapAt(Long number) const {
    const auto x = static_cast<int>(taps[1].takeFrom(number));
    const auto y = static_cast<int>(taps[0].takeFrom(number));
    return {0, static_cast<int>(number), y, x};
  }

  /// 0 in the padding.
  template <class T>
  SD_HOST_DEVICE T at(const Pixel& window, const Pixel& tap, Long channel) const {
    const Pixel pixel{window.image, slides.deep.at(window.z, tap.z), slides.down.at(window.y, tap.y),
                      slides.across.at(window.x, tap.x)};
    const bool isInside =
        slides.deep.isInside(pixel.z) && slides.down.isInside(pixel.y) && slides.across.isInside(pixel.x);
    return isInside ? elementOf<T>(data, slides.numberOf(pixel) * pixelStride + channel) : 0;
  }
};

/// Launches `Function<T>` for the type, with these members.
template <template <class> class Function, class Members>
void launchFor(DataType type, Long count, const Members& members) {
  type == DataType::FLOAT32 ? launchForEachIndex(count, Function<float>{members})
                            : launchForEachIndex(count, Function<double>{members});
}

/// The patches are [windows, groups, taps, inputs].
struct PatchBlock {
  Images images;
  Digit inputs;
  Digit taps;
  Digit groups;
  Long firstWindow = 0;
  std::byte* patches = nullptr;
};

/// A thread for each element.
template <class T>
struct GatherPatches : PatchBlock {
  SD_HOST_DEVICE void operator()(Long index) const {
    Long rest = index;
    const Long input = inputs.takeFrom(rest);
    const Long tap = taps.takeFrom(rest);
    const Long group = groups.takeFrom(rest);
    elementOf<T>(patches, index) =
        images.at<T>(images.windowAt(firstWindow + rest), images.tapAt(tap), group * inputs.radix + input);
  }
};

struct DepthwiseArrays {
  Images images;
  Digit channels;
  Digit taps;
  Long resultStride;
  /// Of all windows, and of each part of a weight gradient.
  Long windows;
  Long partWindows;
  std::byte* weights = nullptr;
  std::byte* results = nullptr;
};

/// A thread for each result.
template <class T>
struct ConvolveChannel : DepthwiseArrays {
  SD_HOST_DEVICE void operator()(Long index) const {
    const Long channel = channels.takeFrom(index);
    const Pixel window = images.windowAt(index);
    T sum = 0;
    Long weight = channel;
    for (int z = 0; z < images.slides.deep.taps; ++z) {
      for (int y = 0; y < images.slides.down.taps; ++y) {
        for (int x = 0; x < images.slides.across.taps; ++x, weight += channels.radix)
          sum = std::fma(images.at<T>(window, {0, z, y, x}, channel), elementOf<T>(weights, weight), sum);
      }
    }
    elementOf<T>(results, index * resultStride + channel) = sum;
  }
};

/// A thread for each weight of each part.
template <class T>
struct CorrelateChannel : DepthwiseArrays {
  SD_HOST_DEVICE void operator()(Long index) const {
    Long part = index;
    const Long channel = channels.takeFrom(part);
    const Pixel tap = images.tapAt(taps.takeFrom(part));
    Pixel window = images.windowAt(part * partWindows);
    T sum = 0;
    for (Long number = part * partWindows; number < std::min((part + 1) * partWindows, windows);
         ++number, images.slides.advance(window, 1))
      sum = std::fma(images.at<T>(window, tap, channel), elementOf<T>(results, number * resultStride + channel), sum);
    elementOf<T>(weights, index) = sum;
  }
};

/// A convolution, or with `parts` its weight gradient.
class GpuConvolution final : public GpuKernel {
 public:
  GpuConvolution(const Convolution& kernel, const Operands& operands)
      : GpuConvolution(kernel.shape, operands, operands.outputs[0], 0) {}
  GpuConvolution(const WeightGradient& kernel, const Operands& operands)
      : GpuConvolution(kernel.shape, operands, operands.inputs[1], kernel.parts) {}

 private:
  GpuConvolution(const ConvolutionShape& shape, const Operands& operands, const Tensor& results, Long parts)
      : GpuKernel(operands),
        shape_(shape),
        images_(shape, operands.inputs[0]),
        resultStride_(shape.pixelStrideOf(results)),
        parts_(parts) {
    if (shape.isDepthwise()) return;
    // A block of patches is small enough to stay in the second-level cache of a large GPU.
    constexpr Long kBlockBytes = Long{32} << 20;
    const Long patchBytes = shape.groups * shape.terms() * sizeOf(shape.type);
    const Long most = gathers() ? std::max(kBlockBytes / patchBytes, Long{1}) : Long{1} << 30;
    blockWindows_ = divideUp(shape.windows(), divideUp(shape.windows(), most));
    patchBytes_ = gathers() ? roundUp(blockWindows_ * patchBytes, kCacheLine) : 0;
    const Long rest = shape.windows() - (divideUp(shape.windows(), blockWindows_) - 1) * blockWindows_;
    products_ = {productFor(blockWindows_, false), productFor(blockWindows_, true), productFor(rest, true)};
    for (const auto& product : products_) scratchBytes = std::max(scratchBytes, patchBytes_ + product->scratchBytes);
  }

  /// The patches of a pointwise convolution are its pixels, as they lie.
  bool gathers() const { return !shape_.slides.isPointwise(); }

  std::unique_ptr<PreparedKernel> productFor(Long windows, bool followsAnother) const {
    const Long terms = shape_.terms();
    const Long outputs = shape_.outputs;
    const auto matrices = [&](Long rows, Long columns, Long groupStride, Long rowStride) {
      return Tensor(kAddressSpace, 0, device(),
                    ShapeInfo(shape_.type, {shape_.groups, rows, columns}, {groupStride, rowStride, 1}));
    };
    const Tensor patches = matrices(windows, terms, terms, gathers() ? shape_.groups * terms : images_.pixelStride);
    const Tensor weights = matrices(terms, outputs, terms * outputs, outputs);
    const Tensor results = matrices(windows, outputs, outputs, resultStride_);
    if (parts_ == 0) return KernelOf(Product{shape_.type}).prepare({{patches, weights}, {results}, device()});
    return KernelOf(Product{shape_.type, 1, followsAnother ? 1.0 : 0.0})
        .prepare({{patches.transposedMatrices(), results}, {weights}, device()});
  }

  void queue(const Bindings& bindings) const override {
    Images images = images_;
    images.data = bindings.operands[0];
    std::byte* weights = bindings.operands[parts_ == 0 ? 1 : 2];
    std::byte* results = bindings.operands[parts_ == 0 ? 2 : 1];
    const Digit groups(shape_.groups);
    const Digit taps(shape_.slides.taps());
    const Long windows = shape_.windows();
    if (shape_.isDepthwise()) {
      const DepthwiseArrays arrays{
          images, groups, taps, resultStride_, windows, divideUp(windows, std::max(parts_, Long{1})), weights, results};
      if (parts_ == 0) return launchFor<ConvolveChannel>(shape_.type, windows * shape_.groups, arrays);
      return launchFor<CorrelateChannel>(shape_.type, parts_ * taps.radix * shape_.groups, arrays);
    }
    const Long size = sizeOf(shape_.type);
    for (Long first = 0; first < windows; first += blockWindows_) {
      const Long count = std::min(blockWindows_, windows - first);
      std::byte* patches = gathers() ? bindings.scratch : bindings.operands[0] + first * images.pixelStride * size;
      if (gathers()) {
        launchFor<GatherPatches>(shape_.type, count * shape_.groups * shape_.terms(),
                                 PatchBlock{images, Digit(shape_.inputs), taps, groups, first, patches});
      }
      std::byte* own = results + first * resultStride_ * size;
      const std::array operands{patches, parts_ == 0 ? weights : own, parts_ == 0 ? own : weights};
      products_[first == 0 ? 0 : count == blockWindows_ ? 1 : 2]->launch({operands, bindings.scratch + patchBytes_});
    }
  }

  ConvolutionShape shape_;
  Images images_;
  Long resultStride_;
  Long parts_;
  Long blockWindows_ = 0;
  Long patchBytes_ = 0;
  /// For the first block, for a later one, and for a last one that is shorter.
  std::array<std::unique_ptr<PreparedKernel>, 3> products_;
};

const GpuRegistration<Convolution, GpuConvolution> kConvolution;
const GpuRegistration<WeightGradient, GpuConvolution> kWeightGradient;

}  // namespace
}  // namespace sd::cuda
