// The product kernel on a GPU, through cuBLAS.

#include <algorithm>
#include <deque>

#include "cuda/Blas.h"
#include "cuda/GpuKernel.h"
#include "cuda/Runtime.h"
#include "libnd4j/Mutex.h"
#include "libnd4j/Refuse.h"
#include "loops/kernels/Product.h"

namespace sd::cuda {
namespace {

void require(Blas::Status status, const char* action) {
  if (status == 0) return;
  cudaGetLastError();
  refuseWith(ND4J_STATUS_KERNEL_FAILURE, "cuBLAS could not ", action, " (status ", status, ")");
}

/// A handle takes megabytes of the device's memory, so threads share one, and hold it while they queue their work. Its
/// default mode does not use TF32.
struct SharedHandle {
  Mutex mutex;
  Blas::Handle handle = nullptr;
};

SharedHandle& handleOf(Device device) {
  // Never freed, since CUDA may be gone when the process exits.
  static auto& handles = *new std::deque<SharedHandle>(requireDevices());
  return handles[device.index()];
}

/// A matrix with dense rows is its transpose to cuBLAS, so that works out c^T = b^T a^T. It takes one stride for a
/// batch: that of the last axes, as far as they continue one another in all three arrays.
template <class T>
void queueGemm(Blas::Gemm<T> gemm, Blas::Handle handle, const Products& p) {
  constexpr Long kMostInBatch = 65535;
  Long run = 1;
  int fastest = -1;
  for (int axis = p.batch.size() - 1; axis >= 0; --axis) {
    if (p.batch[axis] == 1) continue;
    const auto continues = [&](const Matrices& x) { return x.batchStrides[axis] == run * x.batchStrides[fastest]; };
    if (fastest >= 0 && !(continues(p.a) && continues(p.b) && continues(p.c))) break;
    if (fastest < 0) fastest = axis;
    run *= p.batch[axis];
  }
  const auto strideOf = [&](const Matrices& x) { return fastest < 0 ? 0 : x.batchStrides[fastest]; };
  const auto operationOn = [](const Matrices& x) { return x.transposed ? Blas::kTransposed : Blas::kAsItIs; };
  const auto narrow = [](Long number) { return static_cast<int>(number); };
  const auto alpha = static_cast<T>(p.alpha);
  const auto beta = static_cast<T>(p.beta);
  for (Long index = 0, count = 0; index < p.count(); index += count) {
    count = std::min(run - index % run, kMostInBatch);
    const auto start = [&](const Matrices& x) { return reinterpret_cast<T*>(p.start(x, index)); };
    require(gemm(handle, operationOn(p.b), operationOn(p.a), narrow(p.n), narrow(p.m), narrow(p.k), &alpha, start(p.b),
                 narrow(p.b.leading), strideOf(p.b), start(p.a), narrow(p.a.leading), strideOf(p.a), &beta, start(p.c),
                 narrow(p.c.leading), strideOf(p.c), narrow(count)),
            "multiply");
  }
}

class GpuProduct final : public GpuKernel {
 public:
  GpuProduct(const Product& kernel, const Operands& operands) : GpuKernel(operands), layout_(kernel, operands) {}

 private:
  void queue(const Bindings& bindings) const override {
    const Products products = layout_.bound(bindings);
    const Blas& calls = blas();
    SharedHandle& shared = handleOf(device());
    const std::scoped_lock lock(shared.mutex);
    if (shared.handle == nullptr) require(calls.create(&shared.handle), "start");
    require(calls.setStream(shared.handle, stream()), "take the stream");
    products.type == DataType::FLOAT32 ? queueGemm(calls.floatGemm, shared.handle, products)
                                       : queueGemm(calls.doubleGemm, shared.handle, products);
  }

  ProductLayout layout_;
};

const GpuRegistration<Product, GpuProduct> kProduct;

}  // namespace
}  // namespace sd::cuda
