#include "cuda/IndexProgram.h"
#include "cuda/ProductProgram.h"
#include "cuda/Program.h"
#include "cuda/RowProgram.h"
#include "cuda/Runtime.h"
#include "loops/kernels/Backend.h"

namespace sd::cuda {
namespace {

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
    launchIndexed(rows, device);
    finish();
  }

  void run(const Pooling& pooling, Device device) const override {
    const DeviceScope scope(device);
    launchPooling(pooling);
    finish();
  }

  void run(const Folding& folding, Device device) const override {
    const DeviceScope scope(device);
    launchFolding(folding);
    finish();
  }

  FusedCompiler fusedCompiler() const override { return nullptr; }

  void selectRank(const NDArray& rows, Long rank, const NDArray& selected) const override {
    const DeviceScope scope(rows.device());
    launchSelection(rows, rank, selected);
    finish();
  }
};

}  // namespace
}  // namespace sd::cuda

const sd::Backend* sd::linkedDeviceBackend() {
  static constinit const cuda::CudaBackend backend;
  return &backend;
}
