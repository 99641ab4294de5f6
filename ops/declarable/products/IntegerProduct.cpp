#include "ops/declarable/products/IntegerProduct.h"

#include <algorithm>
#include <bit>

#include "libnd4j/Refuse.h"
#include "ops/BuiltIns.h"
#include "ops/Eager.h"

namespace sd::ops {
namespace {

/// A factor, in which no magnitude is above 2^bits.
class IntegerFactor {
 public:
  /// A uint64 wraps to int64, which changes no product modulo 2^64.
  explicit IntegerFactor(const NDArray& given)
      : array_(given.dataType() == DataType::UINT64 ? given.cast(DataType::INT64) : given) {
    if (array_.isEmpty()) return;
    for (const Long end : {array_.min().e<Long>(0), array_.max().e<Long>(0)})
      bits = std::max(bits, static_cast<int>(std::bit_width(static_cast<uint64_t>(end < 0 ? ~end : end))));
  }

  int bits = 1;

  /// In float64, from the lowest digit. Only the highest can be negative.
  std::vector<NDArray> digits(int width) const {
    std::vector<NDArray> all;
    NDArray rest = bits > width ? array_.cast(DataType::INT64) : array_;
    for (int left = bits; left > width; left -= width) {
      all.push_back(rest.floorMod(Long{1} << width).cast(DataType::DOUBLE));
      rest = rest.floorDiv(Long{1} << width);
    }
    all.push_back(rest.cast(DataType::DOUBLE));
    return all;
  }

 private:
  NDArray array_;
};

/// At least the number of terms in each sum, whichever way the factor is transposed.
uint64_t mostTerms(const NDArray& factor) {
  return std::ranges::max(factor.extents().last(std::min(factor.rankOf(), 2)));
}

}  // namespace

void multiplyIntegers(const NDArray& x, const NDArray& y, ListView<Long> transposes, const NDArray& z) {
  if (z.isEmpty()) return;
  const IntegerFactor left(x);
  const IntegerFactor right(y);
  const int room = 53 - static_cast<int>(std::bit_width(std::min(mostTerms(x), mostTerms(y))));
  if (room < 2) refuse("an exact product has fewer than 2^51 terms in each sum");
  const int leftWidth = std::min(left.bits, std::max(room / 2, room - right.bits));
  const int rightWidth = room - leftWidth;
  const std::vector<NDArray> leftDigits = left.digits(leftWidth);
  const std::vector<NDArray> rightDigits = right.digits(rightWidth);
  std::optional<NDArray> sum;
  for (int i = 0; i < std::ssize(leftDigits); ++i) {
    for (int j = 0; j < std::ssize(rightDigits) && i * leftWidth + j * rightWidth < 64; ++j) {
      Results product;
      evaluate({builtIn(BuiltIn::matmul), {&leftDigits[i], &rightDigits[j]}, {.i = transposes}}, false, product);
      NDArray term = product[0]->cast(DataType::INT64);
      if (sum.has_value()) (term *= static_cast<Long>(uint64_t{1} << (i * leftWidth + j * rightWidth))) += *sum;
      sum = term;
    }
  }
  copyArray(sum->reshape(z.extents()), z);
}

}  // namespace sd::ops
