#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "loops/kernels/Tensor.h"
#include "loops/kernels/WeightFormat.h"

namespace sd {

class Lowering;

/// The right factors of a batch of products, in the order in which the CPU's kernel reads them. Each has strips of
/// columns, with all of a strip's rows side by side. Its last strip is filled up with zeros.
///
/// The plain form is [batch, rows..., columns], on the host, in any type and with any strides.
struct PackedFactor {
  PackedFactor(const NDArray& matrices, WeightFormat format);

  /// The same strips in a temporary, for factors that may change.
  static Tensor packed(Lowering& lowering, const Tensor& matrices, WeightFormat format);

  /// Not for a format with words.
  void unpackInto(const NDArray& matrices) const;
  const std::byte* strips() const { return strips_.get(); }

  /// Notes that `next` was used after this, so that a product on this can end by fetching the start of that.
  void isFollowedBy(const PackedFactor& next) const;
  /// Where one of `count` threads will start in it, or 0. It may be stale, and serves only to prefetch.
  uintptr_t startInNext(int thread, int count) const;

 private:
  Tensor tensor() const;

  /// [batch, strips, rows..., columns of a strip]; or with words, [batch, strips, bytes].
  PackedShape shape_;
  std::shared_ptr<std::byte> strips_;
  mutable std::atomic<uintptr_t> nextStrips_ = 0;
  mutable std::atomic<Long> nextStripBytes_ = 0;
  mutable std::atomic<Long> nextStripCount_ = 0;
};

}  // namespace sd
