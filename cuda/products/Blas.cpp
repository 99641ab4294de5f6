#include "cuda/products/Blas.h"

#include <dlfcn.h>

#include <string>

#include "libnd4j/Refuse.h"

namespace sd::cuda {
namespace {

Blas load() {
  // Its major version is the toolkit's.
  const std::string name = concatenate("libcublas.so.", SD_CUDA_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = library == nullptr ? nullptr : reinterpret_cast<Function>(dlsym(library, symbol));
    if (function == nullptr)
      refuseWith(ND4J_STATUS_KERNEL_FAILURE, "a matrix product on a GPU needs ", name, ": ", dlerror());
  };
  Blas calls{};
  find(calls.create, "cublasCreate_v2");
  find(calls.setMathMode, "cublasSetMathMode");
  find(calls.setStream, "cublasSetStream_v2");
  find(calls.setWorkspace, "cublasSetWorkspace_v2");
  find(calls.gemm, "cublasGemmStridedBatchedEx");
  return calls;
}

}  // namespace

const Blas& blas() {
  static const Blas kCalls = load();
  return kCalls;
}

}  // namespace sd::cuda
