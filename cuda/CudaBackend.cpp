#include <bit>

#include "cuda/ProductProgram.h"
#include "cuda/Program.h"
#include "cuda/RowProgram.h"
#include "cuda/Runtime.h"
#include "cuda/kernels/IndexKernels.h"
#include "cuda/kernels/RankKernels.h"
#include "libnd4j/DeviceMemory.h"
#include "loops/Backend.h"

namespace sd::cuda {
namespace {

template <class Key>
void selectBySorting(const NDArray& rows, Long rank, const NDArray& selected, int keyBits) {
  const Long length = rows.lengthOf();
  const auto memory = deviceMemory().allocate(rows.device(), 2 * length * Long{sizeof(Key)});
  Key* keys = reinterpret_cast<Key*>(memory.get());
  size_t workBytes = 0;
  RankSteps<Key>::sort(nullptr, workBytes, keys, keys + length, length, keyBits);
  const auto work = deviceMemory().allocate(rows.device(), static_cast<Long>(workBytes));

  RankLaunch<Key> launch{.threads = length,
                         .values = static_cast<std::byte*>(rows.buffer()),
                         .keys = keys,
                         .type = rows.dataType(),
                         .rowLength = rows.sizeAt(1),
                         .rowLengthDivisor = Divisor(rows.sizeAt(1)),
                         .rank = rank};
  RankSteps<Key>::makeKeys(launch);
  launch.keys = RankSteps<Key>::sort(work.get(), workBytes, keys, keys + length, length, keyBits);
  launch.threads = rows.sizeAt(0);
  launch.values = static_cast<std::byte*>(selected.buffer());
  RankSteps<Key>::pickRank(launch);
}

class CudaBackend final : public Backend {
 public:
  void run(const Job& job, Device device) const override {
    const DeviceScope scope(device);
    Program(device, job).launch();
    finish();
  }

  void run(FunctorId functor, DataType computeType, DenseRows rows, Device device) const override {
    const DeviceScope scope(device);
    launchOnRows(functor, computeType, rows, device);
    finish();
  }

  void run(const Products& products, Device device) const override {
    const DeviceScope scope(device);
    launchProducts(products, device);
    finish();
  }

  void run(const IndexedRows& rows, Device device) const override {
    const DeviceScope scope(device);
    launchIndexed(rows);
    finish();
  }

  FusedCompiler fusedCompiler() const override { return nullptr; }

  void selectRank(const NDArray& rows, Long rank, const NDArray& selected) const override {
    const DeviceScope scope(rows.device());
    const auto rowBits = static_cast<int>(std::bit_width(static_cast<uint64_t>(rows.sizeAt(0) - 1)));
    const int keyBits = 8 * sizeOf(rows.dataType()) + rowBits;
    const bool fits = keyBits <= 64 && sizeOf(rows.dataType()) == 4;
    (fits ? selectBySorting<uint64_t> : selectBySorting<__uint128_t>)(rows, rank, selected, keyBits);
    finish();
  }
};

}  // namespace
}  // namespace sd::cuda

const sd::Backend* sd::linkedDeviceBackend() {
  static constinit const cuda::CudaBackend backend;
  return &backend;
}
