// The product kernel on a GPU, through cuBLAS.

#include <algorithm>
#include <deque>

#include "cuda/products/Blas.h"
#include "cuda/runtime/GpuKernel.h"
#include "cuda/runtime/Runtime.h"
#include "libnd4j/Memory.h"
#include "libnd4j/Mutex.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "loops/kernels/Product.h"

namespace sd::cuda {
namespace {

void require(Blas::Status status, const char* action) {
  if (status == 0) return;
  cudaGetLastError();
  refuseWith(ND4J_STATUS_KERNEL_FAILURE, "cuBLAS could not ", action, " (status ", status, ")");
}

/// A handle takes megabytes of the device's memory, so threads share one, and hold it while they queue their work.
struct SharedHandle {
  Mutex mutex;
  Blas::Handle handle = nullptr;
};

SharedHandle& handleOf(Device device) {
  // Never freed, since CUDA may be gone when the process exits.
  static auto& handles = *new std::deque<SharedHandle>(requireDevices());
  return handles[device.index()];
}

Blas::Handle newHandle() {
  Blas::Handle handle = nullptr;
  require(blas().create(&handle), "start");
  require(blas().setMathMode(handle, Blas::kFullPrecision), "set its math mode");
  return handle;
}

Blas::Type blasTypeOf(DataType type) {
  if (isNarrowFloat(type)) return type == DataType::HALF ? Blas::kFloat16 : Blas::kBfloat16;
  return type == DataType::FLOAT32 ? Blas::kFloat32 : Blas::kFloat64;
}

/// cuBLAS takes one stride for a batch: that of the last axes, as far as they continue one another in all three arrays.
struct StridedBatch {
  Long count = 1;
  int fastestAxis = -1;

  explicit StridedBatch(const Products& p) {
    for (int axis = p.batch.size() - 1; axis >= 0; --axis) {
      if (p.batch[axis] == 1) continue;
      const auto continues = [&](const Matrices& x) { return x.batchStrides[axis] == count * strideOf(x); };
      if (fastestAxis >= 0 && !(continues(p.a) && continues(p.b) && continues(p.c))) break;
      if (fastestAxis < 0) fastestAxis = axis;
      count *= p.batch[axis];
    }
  }

  Long strideOf(const Matrices& x) const { return fastestAxis < 0 ? 0 : x.batchStrides[fastestAxis]; }
};

class GpuProduct final : public GpuKernel {
 public:
  /// cuBLAS gives equal bits only if calls that may overlap have workspaces of their own, so it gets scratch memory:
  /// room for the partial sums of a split product, up to the size that NVIDIA recommends for Hopper.
  GpuProduct(const Product& kernel, const Operands& operands)
      : GpuKernel(operands),
        layout_(kernel, operands),
        factorType_(operands.inputs[0].dataType()),
        resultType_(operands.outputs[0].dataType()) {
    constexpr Long kMostSplits = 64;
    const Long partialSums = kMostSplits * operands.outputs[0].length() * sizeOf(kernel.computeType);
    workspaceBytes_ = roundUp(std::clamp(partialSums, Long{256} << 10, Long{32} << 20), Blas::kWorkspaceAlignment);
    scratchBytes = workspaceBytes_ + Long{Blas::kWorkspaceAlignment};
  }

 private:
  void queue(const Bindings& bindings) const override {
    // cuBLAS needs a context on this thread, and only this call is sure to make one current.
    check(cudaSetDevice(device().index()), "choose the device");
    SharedHandle& shared = handleOf(device());
    const std::scoped_lock lock(shared.mutex);
    if (shared.handle == nullptr) shared.handle = newHandle();
    require(blas().setStream(shared.handle, stream()), "take the stream");
    const auto skipped = -reinterpret_cast<uintptr_t>(bindings.scratch) % Blas::kWorkspaceAlignment;
    require(blas().setWorkspace(shared.handle, bindings.scratch + skipped, workspaceBytes_), "take its workspace");
    const Products products = layout_.bound(bindings);
    products.type == DataType::FLOAT32 ? queueGemms<float>(shared.handle, products)
                                       : queueGemms<double>(shared.handle, products);
  }

  /// A matrix with dense rows is its transpose to cuBLAS, so that works out c^T = b^T a^T.
  template <class T>
  void queueGemms(Blas::Handle handle, const Products& p) const {
    constexpr Long kMostInBatch = 65535;
    const StridedBatch batch(p);
    const auto operationOn = [](const Matrices& x) { return x.transposed ? Blas::kTransposed : Blas::kAsItIs; };
    const auto narrow = [](Long number) { return static_cast<int>(number); };
    const auto alpha = static_cast<T>(p.alpha);
    const auto beta = static_cast<T>(p.beta);
    const Blas::Type factors = blasTypeOf(factorType_);
    for (Long index = 0, count = 0; index < p.count(); index += count) {
      count = std::min(batch.count - index % batch.count, kMostInBatch);
      const auto start = [&](const Matrices& x, DataType type) { return x.data + p.offsetOf(x, index) * sizeOf(type); };
      require(blas().gemm(handle, operationOn(p.b), operationOn(p.a), narrow(p.n), narrow(p.m), narrow(p.k), &alpha,
                          start(p.b, factorType_), factors, narrow(p.b.leading), batch.strideOf(p.b),
                          start(p.a, factorType_), factors, narrow(p.a.leading), batch.strideOf(p.a), &beta,
                          start(p.c, resultType_), blasTypeOf(resultType_), narrow(p.c.leading), batch.strideOf(p.c),
                          narrow(count), sizeof(T) == 4 ? Blas::kInFloat32 : Blas::kInFloat64, Blas::kAnyAlgorithm),
              "multiply");
    }
  }

  ProductLayout layout_;
  DataType factorType_;
  DataType resultType_;
  Long workspaceBytes_;
};

const GpuRegistration<Product, GpuProduct> kProduct;

}  // namespace
}  // namespace sd::cuda
