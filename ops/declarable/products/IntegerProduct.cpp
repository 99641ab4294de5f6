#include "ops/declarable/products/IntegerProduct.h"

#include <bit>

namespace sd::ops {
namespace {

/// A factor, in which no magnitude is above 2^bits. Where its elements are not known, its type bounds them.
class IntegerFactor {
 public:
  /// A uint64 wraps to int64, which changes no product modulo 2^64.
  explicit IntegerFactor(const Expression& given) : factor_(given) {
    const DataType type = given.dataType();
    const NDArray* known = given.shape().elements();
    if (known == nullptr) {
      bits = std::min(8 * sizeOf(type) - static_cast<int>(isSigned(type)), 63);
    } else if (!known->isEmpty()) {
      const NDArray all = type == DataType::UINT64 ? known->cast(DataType::INT64) : *known;
      for (const Long end : {all.min().e<Long>(0), all.max().e<Long>(0)})
        bits = std::max(bits, static_cast<int>(std::bit_width(static_cast<uint64_t>(end < 0 ? ~end : end))));
    }
  }

  int bits = 1;

  /// In float64, from the lowest digit. Only the highest can be negative.
  std::vector<Expression> digits(int width) const {
    std::vector<Expression> all;
    Expression rest = bits > width || factor_.dataType() == DataType::UINT64 ? factor_.as(DataType::INT64) : factor_;
    for (int left = bits; left > width; left -= width) {
      const Expression base = integerBeside(rest, Long{1} << width);
      all.push_back(rest.floorMod(base).cast(DataType::DOUBLE));
      rest = rest.floorDiv(base);
    }
    all.push_back(rest.cast(DataType::DOUBLE));
    return all;
  }

 private:
  Expression factor_;
};

/// At least the number of terms in each sum, whichever way the factor is transposed.
uint64_t mostTerms(const PartialShape& factor) {
  return std::ranges::max(ListView<Long>(factor.extents).last(std::min(factor.rank(), 2)));
}

}  // namespace

Expression integerProduct(const Expression& x, const Expression& y, schema::MatMul parameters) {
  const IntegerFactor left(x);
  const IntegerFactor right(y);
  const int room = 53 - static_cast<int>(std::bit_width(std::min(mostTerms(x.shape()), mostTerms(y.shape()))));
  if (room < 2) refuse("an exact product has fewer than 2^51 terms in each sum");
  const int leftWidth = std::min(left.bits, std::max(room / 2, room - right.bits));
  const int rightWidth = room - leftWidth;
  const std::vector<Expression> leftDigits = left.digits(leftWidth);
  const std::vector<Expression> rightDigits = right.digits(rightWidth);

  parameters.resultType = DataType::INHERIT;
  std::optional<Expression> sum;
  for (int i = 0; i < std::ssize(leftDigits); ++i) {
    for (int j = 0; j < std::ssize(rightDigits) && i * leftWidth + j * rightWidth < 64; ++j) {
      const Expression term = call(BuiltIn::matmul, {leftDigits[i], rightDigits[j]}, parameters).cast(DataType::INT64);
      const Long weight = Long{1} << (i * leftWidth + j * rightWidth);
      sum = sum.has_value() ? *sum + term * integerBeside(term, weight) : term;
    }
  }
  return sum.value();
}

}  // namespace sd::ops
