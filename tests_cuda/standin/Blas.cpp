// The twin of cuda/products/Blas.cpp. It refuses what cuBLAS documents as invalid, and what it leaves undefined: a
// thread without a context, and a call without a workspace of its own or without full precision.
#include "cuda/products/Blas.h"

#include <algorithm>
#include <cstdint>

#include "libnd4j/Cast.h"
#include "standin/Machine.h"

namespace sd::cuda {

struct Context {
  int device;
  int mathMode = 0;
  cudaStream_t stream = nullptr;
  void* workspace = nullptr;
  size_t workspaceBytes = 0;
};

namespace {

constexpr Blas::Status kNotInitialized = 1;
constexpr Blas::Status kInvalidValue = 7;
constexpr Blas::Status kExecutionFailed = 13;
constexpr Blas::Status kNotSupported = 15;

Blas::Status create(Blas::Handle* handle) {
  if (!standin::thisThread().hasContext || standin::call(standin::requireUnsafeCallsAllowed) != cudaSuccess)
    return kNotInitialized;
  *handle = new Context{standin::thisThread().device};
  return 0;
}

Blas::Status setMathMode(Blas::Handle handle, int mode) {
  handle->mathMode = mode;
  return 0;
}

Blas::Status setStream(Blas::Handle handle, cudaStream_t stream) {
  handle->stream = stream;
  handle->workspace = nullptr;
  return 0;
}

Blas::Status setWorkspace(Blas::Handle handle, void* workspace, size_t bytes) {
  if (reinterpret_cast<uintptr_t>(workspace) % Blas::kWorkspaceAlignment != 0) return kInvalidValue;
  handle->workspace = workspace;
  handle->workspaceBytes = bytes;
  return 0;
}

/// A batch of matrices, as they are stored.
template <class T>
struct Stored {
  const void* data;
  Long rows;
  Long columns;
  Long leading;
  Long stride;

  bool isValid() const {
    return leading >= std::max(rows, Long{1}) && stride >= 0 && reinterpret_cast<uintptr_t>(data) % sizeof(T) == 0;
  }
  T* resolve(Long index) const {
    const Long span = (columns - 1) * leading + rows;
    return reinterpret_cast<T*>(standin::resolveRange(static_cast<const T*>(data) + index * stride, span * sizeof(T)));
  }
};

template <class Factor, class Result>
struct Gemm {
  using T = std::conditional_t<std::is_same_v<Factor, double>, double, float>;

  Context context;
  bool transposesA;
  bool transposesB;
  Stored<Factor> a;
  Stored<Factor> b;
  Stored<Result> c;
  T alpha;
  T beta;
  Long count;

  void operator()() const {
    // cuBLAS may write anywhere in its workspace.
    std::byte* workspace = standin::resolveRange(context.workspace, context.workspaceBytes);
    workspace[0] = workspace[context.workspaceBytes - 1] = std::byte{0xfe};
    const Long k = transposesA ? a.rows : a.columns;
    for (Long index = 0; index < count; ++index) {
      const Factor* x = a.resolve(index);
      const Factor* y = b.resolve(index);
      Result* z = c.resolve(index);
      for (Long i = 0; i < c.rows * c.columns; ++i) {
        const Long row = i % c.rows;
        const Long column = i / c.rows;
        T sum = 0;
        for (Long step = 0; step < k; ++step)
          sum += static_cast<T>(x[transposesA ? row * a.leading + step : step * a.leading + row]) *
                 static_cast<T>(y[transposesB ? step * b.leading + column : column * b.leading + step]);
        Result& target = z[column * c.leading + row];
        target = castValue<Result>(alpha * sum + (beta == 0 ? 0 : beta * static_cast<T>(target)));
      }
    }
  }
};

Blas::Status gemm(Blas::Handle handle, Blas::Operation onA, Blas::Operation onB, int m, int n, int k, const void* alpha,
                  const void* a, Blas::Type aType, int aLeading, long long aStride, const void* b, Blas::Type bType,
                  int bLeading, long long bStride, const void* beta, void* c, Blas::Type cType, int cLeading,
                  long long cStride, int count, Blas::Arithmetic arithmetic, int algorithm) {
  if (!standin::thisThread().hasContext) return kNotInitialized;
  if (standin::thisThread().device != handle->device) return kExecutionFailed;
  if (handle->workspace == nullptr || handle->mathMode != Blas::kFullPrecision || algorithm != Blas::kAnyAlgorithm)
    return kInvalidValue;
  const bool isNarrow = aType == Blas::kFloat16 || aType == Blas::kBfloat16;
  if (bType != aType || (cType != aType && !(isNarrow && cType == Blas::kFloat32)) ||
      (arithmetic == Blas::kInFloat64) != (aType == Blas::kFloat64))
    return kNotSupported;

  const auto queue = [&]<class Factor, class Result>(Factor /*factor*/, Result /*result*/) {
    using T = typename Gemm<Factor, Result>::T;
    const bool turnsA = onA == Blas::kTransposed;
    const bool turnsB = onB == Blas::kTransposed;
    const Gemm<Factor, Result> work{*handle,
                                    turnsA,
                                    turnsB,
                                    {a, turnsA ? k : m, turnsA ? m : k, aLeading, aStride},
                                    {b, turnsB ? n : k, turnsB ? k : n, bLeading, bStride},
                                    {c, m, n, cLeading, cStride},
                                    *static_cast<const T*>(alpha),
                                    *static_cast<const T*>(beta),
                                    count};
    if (std::min({m, n, k, count}) < 1 || !work.a.isValid() || !work.b.isValid() || !work.c.isValid() ||
        (count > 1 && cStride == 0))
      return kInvalidValue;
    return standin::launchAlgorithm(handle->stream, work) == cudaSuccess ? 0 : kExecutionFailed;
  };
  const auto queueNarrow = [&](auto narrow) { return cType == aType ? queue(narrow, narrow) : queue(narrow, 0.0F); };
  if (isNarrow) return aType == Blas::kFloat16 ? queueNarrow(float16()) : queueNarrow(bfloat16());
  return aType == Blas::kFloat32 ? queue(0.0F, 0.0F) : queue(0.0, 0.0);
}

}  // namespace

const Blas& blas() {
  static constexpr Blas kCalls{&create, &setMathMode, &setStream, &setWorkspace, &gemm};
  return kCalls;
}

}  // namespace sd::cuda
