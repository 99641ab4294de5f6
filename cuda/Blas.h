// The calls of cuBLAS that sdops makes. They are declared here, so that a build needs none of its headers.
#pragma once

#include <cuda_runtime_api.h>

namespace sd::cuda {

struct Blas {
  using Handle = struct Context*;
  /// 0 is success.
  using Status = int;
  enum Operation : int { kAsItIs = 0, kTransposed = 1 };

  /// cublas<t>gemmStridedBatched. Its matrices have dense columns.
  template <class T>
  using Gemm = Status (*)(Handle handle, Operation onA, Operation onB, int m, int n, int k, const T* alpha, const T* a,
                          int aLeading, long long aStride, const T* b, int bLeading, long long bStride, const T* beta,
                          T* c, int cLeading, long long cStride, int count);

  Status (*create)(Handle* handle);
  Status (*setStream)(Handle handle, cudaStream_t stream);
  Gemm<float> floatGemm;
  Gemm<double> doubleGemm;
};

/// Loads the library at the first call. Refuses if there is none.
const Blas& blas();

}  // namespace sd::cuda
