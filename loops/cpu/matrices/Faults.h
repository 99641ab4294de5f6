// Why a matrix has no answer.
#pragma once

#include <array>
#include <atomic>
#include <limits>

#include "libnd4j/Refuse.h"

namespace sd::cpu {

enum class Fault { None, NotFinite, Singular, NotPositiveDefinite, NotConverged };

/// The fault of the first matrix in a batch that has one, whichever thread finds it.
class FirstFault {
 public:
  void note(Long index, Fault fault) {
    if (fault == Fault::None) return;
    const Long own = index * std::ssize(kWords) + static_cast<Long>(fault);
    Long seen = first_;
    while (own < seen && !first_.compare_exchange_weak(seen, own)) {
    }
  }

  void refuseAny(Long count) const {
    if (first_ == kNone) return;
    const std::string matrix =
        count == 1 ? "the matrix" : concatenate("matrix ", first_ / std::ssize(kWords), " of the batch");
    refuse(matrix, ' ', kWords[first_ % std::ssize(kWords)]);
  }

 private:
  static constexpr Long kNone = std::numeric_limits<Long>::max();
  static constexpr std::array kWords{"", "has a NaN or an infinity", "is singular", "is not positive definite",
                                     "makes the iteration fail to converge"};

  std::atomic<Long> first_ = kNone;
};

}  // namespace sd::cpu
