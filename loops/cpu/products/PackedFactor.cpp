#include "loops/kernels/PackedFactor.h"

#include "libnd4j/Memory.h"
#include "loops/cpu/products/WeightFormats.h"
#include "loops/cpu/threads/Team.h"
#include "loops/kernels/EagerLowering.h"
#include "sd/NDArray.h"

namespace sd {
namespace {

/// The kernel that packs dense matrices [batch, rows, columns] into a format with words.
struct Interleaving {
  static constexpr std::string_view kName = "interleave";

  WeightFormat format;

  static Need needOf(int /*operand*/) { return {}; }
};

class PreparedInterleaving final : public PreparedKernel {
 public:
  PreparedInterleaving(const Interleaving& kernel, const Operands& operands)
      : format_(cpu::kernelsFor(kernel.format)), matrices_(operands.inputs[0]), strips_(operands.outputs[0]) {}

  void launch(const Bindings& bindings) const override {
    const Long columns = matrices_.extent(2);
    const Long count = strips_.extent(1);
    cpu::shareTasks(matrices_.extent(0) * count, matrices_.length(), 1, [&](Long strip) {
      const Long column = strip % count * format_.stripColumns;
      const Long first = strip / count * matrices_.extent(1) * columns + column;
      format_.interleave({bindings.operands[0] + first * sizeOf(matrices_.dataType()), matrices_.dataType(), columns,
                          matrices_.extent(1), std::min(format_.stripColumns, columns - column)},
                         bindings.operands[1] + strip * strips_.extent(2));
    });
  }

 private:
  const cpu::FormatKernels& format_;
  Tensor matrices_;
  Tensor strips_;
};

const Registration<Interleaving, PreparedInterleaving> kInterleaving;

Long rowsIn(const ShapeInfo& matrices) { return matrices.length() / matrices.extents()[0] / matrices.extents().back(); }

ShapeInfo shapeOfStrips(const ShapeInfo& matrices, WeightFormat format) {
  const cpu::FormatKernels& kernels = cpu::kernelsFor(format);
  std::vector<Long> extents(matrices.extents().begin(), matrices.extents().end());
  const Long count = divideUp(std::exchange(extents.back(), kernels.stripColumns), kernels.stripColumns);
  if (hasWords(format))
    return {DataType::UINT8, {extents[0], count, kernels.stripBytes(kernels.stepsFor(rowsIn(matrices)))}};
  extents.insert(extents.begin() + 1, count);
  return {kernels.stored, extents};
}

/// Calls `visit(plain, packed)` on the whole strips, and then on the rest.
template <class Visit>
void forEachPart(const Tensor& matrices, const Tensor& strips, Visit visit) {
  const Long width = strips.extent(-1);
  const auto visitStrips = [&](Long first, Long count, Long columns) {
    if (count == 0 || columns == 0) return;
    const Tensor packed = strips.sliced(1, first, count).sliced(-1, 0, columns);
    std::vector<Long> strides(matrices.strides().begin(), matrices.strides().end());
    strides.insert(strides.begin() + 1, width * strides.back());
    visit(matrices.view({first * strides[1], ShapeInfo(matrices.dataType(), packed.extents(), strides)}), packed);
  };
  visitStrips(0, matrices.extent(-1) / width, width);
  visitStrips(matrices.extent(-1) / width, 1, matrices.extent(-1) % width);
}

void packInto(Lowering& lowering, const Tensor& matrices, const Tensor& strips, WeightFormat format) {
  if (hasWords(format)) {
    const Tensor dense =
        lowering.suited(matrices, {format == WeightFormat::ByteQuads ? DataType::INHERIT : DataType::BFLOAT16});
    return lowering.run(Interleaving{format},
                        {dense.reshaped({dense.extent(0), rowsIn(dense.shape), dense.extent(-1)})}, {strips});
  }
  const Long width = strips.extent(-1);
  if (const Long rest = matrices.extent(-1) % width; rest > 0)
    lowering.fill(strips.sliced(1, strips.extent(1) - 1, 1).sliced(-1, rest, width - rest), 0);
  forEachPart(matrices, strips, [&](const Tensor& plain, const Tensor& packed) { lowering.copy(plain, packed); });
}

}  // namespace

PackedFactor::PackedFactor(const NDArray& matrices, WeightFormat format)
    : shape_(shapeOfStrips(matrices.shape(), format)),
      strips_(allocateHost(shape_.unpacked().length() * sizeOf(shape_.dataType()))) {
  EagerLowering lowering(Device::host());
  packInto(lowering, Tensor(matrices), tensor(), format);
}

Tensor PackedFactor::packed(Lowering& lowering, const Tensor& matrices, WeightFormat format) {
  Tensor strips = lowering.temporary(shapeOfStrips(matrices.shape, format));
  packInto(lowering, matrices, strips, format);
  return strips;
}

void PackedFactor::unpackInto(const NDArray& matrices) const {
  EagerLowering lowering(Device::host());
  forEachPart(Tensor(matrices), tensor(), [&](const Tensor& plain, const Tensor& part) { lowering.copy(part, plain); });
}

Tensor PackedFactor::tensor() const {
  return {kAddressSpace, reinterpret_cast<intptr_t>(strips_.get()), Device::host(), shape_.unpacked()};
}

void PackedFactor::isFollowedBy(const PackedFactor& next) const {
  const auto address = reinterpret_cast<uintptr_t>(next.strips());
  if (nextStrips_ == address) return;
  nextStripBytes_ = next.shape_.strides()[1] * sizeOf(next.shape_.dataType());
  nextStripCount_ = next.shape_.extents()[1];
  nextStrips_ = address;
}

uintptr_t PackedFactor::startInNext(int thread, int count) const {
  const uintptr_t first = nextStrips_;
  return first == 0 ? 0 : first + nextStripCount_ * thread / count * nextStripBytes_;
}

}  // namespace sd
