// The twin of cuda/Blas.cpp. It refuses what cuBLAS documents as invalid, and what it leaves undefined.
#include "cuda/Blas.h"

#include <algorithm>
#include <cstdint>

#include "standin/StandIn.h"

namespace sd::cuda {

struct Context {
  int device;
  cudaStream_t stream = nullptr;
};

namespace {

constexpr Blas::Status kInvalidValue = 7;
constexpr Blas::Status kExecutionFailed = 13;

Blas::Status create(Blas::Handle* handle) {
  int device = 0;
  if (cudaGetDevice(&device) != cudaSuccess) return kExecutionFailed;
  *handle = new Context{device};
  return 0;
}

Blas::Status setStream(Blas::Handle handle, cudaStream_t stream) {
  handle->stream = stream;
  return 0;
}

/// As it is stored.
template <class T>
struct Stored {
  const T* data;
  Long rows;
  Long columns;
  Long leading;
  Long stride;

  Long span() const { return (columns - 1) * leading + rows; }
  bool isValid() const {
    return leading >= std::max(rows, Long{1}) && stride >= 0 && reinterpret_cast<uintptr_t>(data) % sizeof(T) == 0;
  }
  T* resolve(Long index) const {
    return reinterpret_cast<T*>(standin::resolveRange(data + index * stride, span() * sizeof(T)));
  }
};

template <class T>
Blas::Status gemm(Blas::Handle handle, Blas::Operation onA, Blas::Operation onB, int m, int n, int k, const T* alpha,
                  const T* a, int aLeading, long long aStride, const T* b, int bLeading, long long bStride,
                  const T* beta, T* c, int cLeading, long long cStride, int count) {
  const bool turnsA = onA == Blas::kTransposed;
  const bool turnsB = onB == Blas::kTransposed;
  const Stored<T> left{a, turnsA ? k : m, turnsA ? m : k, aLeading, aStride};
  const Stored<T> right{b, turnsB ? n : k, turnsB ? k : n, bLeading, bStride};
  const Stored<T> result{c, m, n, cLeading, cStride};
  int device = 0;
  if (cudaGetDevice(&device) != cudaSuccess || device != handle->device) return kExecutionFailed;
  if (std::min({m, n, k, count}) < 1 || !left.isValid() || !right.isValid() || !result.isValid() ||
      (count > 1 && cStride == 0))
    return kInvalidValue;
  const auto multiply = [=, scale = *alpha, kept = *beta] {
    for (Long index = 0; index < count; ++index) {
      const T* x = left.resolve(index);
      const T* y = right.resolve(index);
      T* z = result.resolve(index);
      for (Long i = 0; i < Long{m} * n; ++i) {
        const Long row = i % m;
        const Long column = i / m;
        T sum = 0;
        for (Long step = 0; step < k; ++step)
          sum += x[turnsA ? row * aLeading + step : step * aLeading + row] *
                 y[turnsB ? step * bLeading + column : column * bLeading + step];
        T& target = z[column * cLeading + row];
        target = scale * sum + (kept == 0 ? 0 : kept * target);
      }
    }
  };
  return standin::launchAlgorithm(handle->stream, multiply) == cudaSuccess ? 0 : kExecutionFailed;
}

}  // namespace

const Blas& blas() {
  static constexpr Blas kCalls{&create, &setStream, &gemm<float>, &gemm<double>};
  return kCalls;
}

}  // namespace sd::cuda
