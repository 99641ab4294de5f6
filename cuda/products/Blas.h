// The calls of cuBLAS that sdops makes. They are declared here, so that a build needs none of its headers.
#pragma once

#include <cuda_runtime_api.h>

namespace sd::cuda {

struct Blas {
  using Handle = struct Context*;
  /// 0 is success.
  using Status = int;
  enum Operation : int { kAsItIs = 0, kTransposed = 1 };
  enum Type : int { kFloat32 = 0, kFloat64 = 1, kFloat16 = 2, kBfloat16 = 14 };
  enum Arithmetic : int { kInFloat32 = 68, kInFloat64 = 70 };
  /// The math mode without TF32, in which partial sums are never rounded to 16 bits.
  static constexpr int kFullPrecision = 16;
  static constexpr int kAnyAlgorithm = -1;
  static constexpr size_t kWorkspaceAlignment = 256;

  Status (*create)(Handle* handle);
  Status (*setMathMode)(Handle handle, int mode);
  /// Setting the stream also drops the workspace.
  Status (*setStream)(Handle handle, cudaStream_t stream);
  Status (*setWorkspace)(Handle handle, void* workspace, size_t bytes);
  /// cublasGemmStridedBatchedEx. Its matrices have dense columns, and alpha and beta the type of the arithmetic.
  Status (*gemm)(Handle handle, Operation onA, Operation onB, int m, int n, int k, const void* alpha, const void* a,
                 Type aType, int aLeading, long long aStride, const void* b, Type bType, int bLeading,
                 long long bStride, const void* beta, void* c, Type cType, int cLeading, long long cStride, int count,
                 Arithmetic arithmetic, int algorithm);
};

/// Loads the library at the first call. Refuses if there is none.
const Blas& blas();

}  // namespace sd::cuda
